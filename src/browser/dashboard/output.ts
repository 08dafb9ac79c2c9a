import { element } from "../common/elements.js";
import { printable } from "../../wording/text.js";
import { patch } from "./patch.js";
import { type Run, Terminal } from "./terminal.js";
import { PLAIN, styleOf } from "./terminal-look.js";

/** A tail may start within a line, and there within a colour code. */
const BROKEN_START = /^[^\r\n]{0,4096}[\r\n]|^[[\d;:]*m/;

/** The pane of a task's output. It stays at the last line, unless the reader has scrolled up or selected some. */
export class OutputView {
  readonly #lastLine = element("div", "");
  #terminal = new Terminal();
  #decoder = new TextDecoder();
  #startsBroken = false;
  #isScrolledUp = false;
  /** How far down it was when last seen at the end. */
  #endTop = 0;
  readonly root = Object.assign(element("pre", "output", this.#lastLine), { tabIndex: 0, ariaLabel: "Output" });
  readonly followButton = Object.assign(element("button", "follow", "Follow"), { hidden: true });

  constructor() {
    this.root.addEventListener("scroll", () => this.#notePlace());
    new ResizeObserver(() => this.#follow()).observe(this.root);
    document.addEventListener("selectionchange", () => this.#follow());
    this.followButton.addEventListener("click", () => {
      getSelection()?.removeAllRanges();
      this.#goToEnd();
    });
  }

  get isBeingRead(): boolean {
    const selection = getSelection();
    return this.#isScrolledUp || (selection?.isCollapsed === false && this.root.contains(selection.anchorNode));
  }

  /** The remark stands above the text. `isCut` says that this will not begin at the output's start. */
  clear(remark: string, isCut = false): void {
    this.#terminal = new Terminal();
    this.#decoder = new TextDecoder();
    this.#startsBroken = isCut;
    this.#lastLine.replaceChildren();
    this.root.replaceChildren(this.#lastLine);
    this.root.dataset.remark = printable(remark);
    this.root.dataset.problem = "";
    this.#goToEnd();
  }

  /** Says why the text does not go on, and keeps it. */
  warn(problem: string): void {
    this.root.dataset.problem = printable(problem);
    this.#follow();
  }

  write(bytes: Uint8Array): void {
    // The event of a scroll comes only with the next frame.
    this.#notePlace();
    const text = this.#decoder.decode(bytes, { stream: true });
    const ended = this.#terminal.write(this.#startsBroken ? text.replace(BROKEN_START, "") : text);
    this.#startsBroken = false;
    // Each block is laid out once.
    if (ended.length > 0) {
      const block = element("div", "");
      for (const run of ended) block.append(nodeOf(run));
      this.#lastLine.before(block);
    }
    patch(this.#lastLine, this.#terminal.line.map(nodeOf));
    this.#follow();
  }

  /** Only a move upwards is the reader's. The end also leaves the view when the pane shrinks, or its lines wrap. */
  #notePlace(): void {
    const { scrollTop, scrollHeight, clientHeight } = this.root;
    const isAtEnd = scrollHeight - scrollTop - clientHeight < 4;
    if (isAtEnd) this.#endTop = scrollTop;
    this.#isScrolledUp = !isAtEnd && (this.#isScrolledUp || scrollTop < this.#endTop - 1);
    this.followButton.hidden = !this.isBeingRead;
  }

  #follow(): void {
    if (this.isBeingRead) this.followButton.hidden = false;
    else this.#goToEnd();
  }

  #goToEnd(): void {
    this.root.scrollTop = this.root.scrollHeight;
    this.#notePlace();
  }
}

function nodeOf({ text, look }: Run): Node | string {
  if (look === PLAIN) return text;
  const span = element("span", "", text);
  Object.assign(span.style, styleOf(look));
  return span;
}
