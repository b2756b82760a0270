/** Where pip should take PyTorch from, so that it is a build for the GPU. */

export interface Machine {
  platform: NodeJS.Platform;
  /** What `pip config list` prints, if there is a pip to ask. */
  pipConfiguration: string | undefined;
}

const CUDA_INDEX = "https://download.pytorch.org/whl/cu128";

/** The arguments of each `pip install`. */
export function installs(requirements: string[], { platform, pipConfiguration }: Machine): string[][] {
  const torch = requirements.filter((requirement) => /^torch\b/.test(requirement));
  // PyPI has the CUDA build for Linux alone. For Windows we go to PyTorch's own index, but never past an
  // index that the user has chosen, or may have.
  const ownIndex = pipConfiguration === undefined || /\.(index-url|no-index)=/.test(pipConfiguration);
  const special = torch.length > 0 && platform === "win32" && !ownIndex;
  return special ? [["--index-url", CUDA_INDEX, ...torch], requirements] : [requirements];
}
