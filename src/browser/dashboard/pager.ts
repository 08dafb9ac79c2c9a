import { element } from "../common/elements.js";
import { patch } from "./patch.js";

/** Steps through a long list. It is hidden while one page holds all. */
export class Pager {
  offset = 0;
  readonly #previous = element("button", "", "Previous");
  readonly #next = element("button", "", "Next");
  readonly #position = element("span", "note");
  readonly root = element("nav", "pager", this.#position, this.#previous, this.#next);

  constructor(
    name: string,
    readonly size: number,
    private readonly onTurn: () => void,
  ) {
    Object.assign(this.root, { hidden: true, ariaLabel: `Pages of ${name}` });
    const turn = (pages: number): void => {
      this.offset = Math.max(0, this.offset + pages * size);
      onTurn();
    };
    this.#previous.addEventListener("click", () => turn(-1));
    this.#next.addEventListener("click", () => turn(1));
  }

  /** For a list that has been filtered anew. */
  rewind(): void {
    this.offset = 0;
    this.onTurn();
  }

  /** Goes back to the last page if the list no longer reaches this one. */
  setTotal(total: number): void {
    const { size } = this;
    this.offset = Math.min(this.offset, Math.max(0, Math.ceil(total / size) - 1) * size);
    const figures = [this.offset + 1, Math.min(total, this.offset + size), total];
    const [first = "", last = "", all = ""] = figures.map((figure) => figure.toLocaleString("en"));
    patch(this.#position, [`${first}–${last} of ${all}`]);
    this.#previous.disabled = this.offset === 0;
    this.#next.disabled = this.offset + size >= total;
    this.root.hidden = total <= size;
  }

  pageOf<Item>(items: readonly Item[]): Item[] {
    this.setTotal(items.length);
    return items.slice(this.offset, this.offset + this.size);
  }
}
