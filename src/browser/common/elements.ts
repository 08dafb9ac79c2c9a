/** Strings among the children become text, whatever is in them. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

export function swatch(color: string, isDashed = false): HTMLElement {
  const made = element("i", isDashed ? "swatch dashed" : "swatch");
  made.style.color = color;
  return made;
}

export function legendEntry(label: string, color: string, isDashed = false): HTMLElement {
  return element("span", "", swatch(color, isDashed), label);
}

export function heading(title: string, note: string): HTMLElement[] {
  return [element("h2", "", title), element("p", "note", note)];
}
