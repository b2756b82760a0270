/** To one place and rounded down, as in the panel's ring: 100% means all. */
export function percentage(percent: number): string {
  return `${Math.floor(percent * 10) / 10}%`;
}
