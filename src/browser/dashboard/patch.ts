// A refresh changes only what differs, so that focus, selected text, tooltips and scrolling stay as they are.

/** A keyed element is matched by its key, and any other by its place. Listeners are not carried over. */
export function keyed<Made extends HTMLElement>(key: string | number, made: Made): Made {
  made.dataset.key = String(key);
  return made;
}

/** Makes the children of `parent` look like `wanted`. */
export function patch(parent: Element, wanted: readonly (Node | string)[]): void {
  const nodes = wanted.map((each) => (typeof each === "string" ? new Text(each) : each));
  const present = new Map([...parent.childNodes].map((node, index) => [identityOf(node, index), node]));
  const next = nodes.map((node, index) => {
    const identity = identityOf(node, index);
    const old = present.get(identity);
    if (!old) return node;
    present.delete(identity);
    update(old, node);
    return old;
  });
  // Removing comes first, so that what stays need not move, which would take its focus.
  for (const gone of present.values()) gone.remove();
  next.forEach((node, index) => {
    const occupant = parent.childNodes[index] ?? null;
    if (occupant !== node) parent.insertBefore(node, occupant);
  });
}

function identityOf(node: Node, index: number): string {
  const key = node instanceof HTMLElement ? node.dataset.key : undefined;
  return key === undefined ? `${node.nodeName} at ${index}` : `${node.nodeName} for ${key}`;
}

function update(old: Node, fresh: Node): void {
  if (old.isEqualNode(fresh)) return;
  if (!(old instanceof HTMLElement && fresh instanceof HTMLElement)) {
    old.nodeValue = fresh.nodeValue;
    return;
  }
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) {
    // The page's policy forbids the attribute, but not the property.
    if (name === "style") old.style.cssText = value;
    else if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  patch(old, [...fresh.childNodes]);
}
