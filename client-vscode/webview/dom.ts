/** Building and patching the page. Whatever comes from the workspace goes in as a text node. */
import morphdom from "morphdom";

export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function part(id: string): HTMLElement {
  const element = document.getElementById(id);
  if (!element) throw new Error(`The page has no ${id}`);
  return element;
}

/** Changes only what differs, so scroll, focus and what the user typed or unfolded all stay. */
export function patch(target: HTMLElement, next: HTMLElement): void {
  const focused = document.activeElement;
  morphdom(target, next, {
    childrenOnly: true,
    onBeforeElUpdated(old, fresh) {
      if (old instanceof HTMLDetailsElement) fresh.toggleAttribute("open", old.open);
      return old.id !== "search" && !old.isEqualNode(fresh);
    },
  });
  // A rule that moves in the list loses the focus on the way.
  if (document.hasFocus() && focused instanceof HTMLElement && focused !== document.activeElement) {
    focused.focus({ preventScroll: true });
  }
}
