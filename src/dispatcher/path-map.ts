class Branch<Value> {
  value: Value | undefined;
  children: Map<unknown, Branch<Value>> | undefined;
}

/** A map whose keys are lists. Joining each into a text would cost more than the rest of a request. */
export class PathMap<Value> {
  readonly #root = new Branch<Value>();

  get(path: readonly unknown[]): Value | undefined {
    let branch: Branch<Value> | undefined = this.#root;
    for (let i = 0; branch && i < path.length; i++) branch = branch.children?.get(path[i]);
    return branch?.value;
  }

  set(path: readonly unknown[], value: Value): void {
    let branch = this.#root;
    for (const step of path) {
      const children = (branch.children ??= new Map<unknown, Branch<Value>>());
      branch = children.get(step) ?? new Branch();
      children.set(step, branch);
    }
    branch.value = value;
  }

  delete(path: readonly unknown[]): void {
    prune(this.#root, path, 0);
  }
}

/** Returns whether the branch is left empty. */
function prune<Value>(branch: Branch<Value>, path: readonly unknown[], depth: number): boolean {
  if (depth === path.length) {
    branch.value = undefined;
  } else {
    const child = branch.children?.get(path[depth]);
    if (child && prune(child, path, depth + 1)) branch.children?.delete(path[depth]);
  }
  return branch.value === undefined && !branch.children?.size;
}
