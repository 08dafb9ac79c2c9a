import { element } from "../common/elements.js";
import { printable } from "../../wording/text.js";

export const TAIL_BYTES = 16 * 1024;
const TERMINAL_ORDERS = /\p{Cc}\[[\d;?]*[A-Za-z]/gu;

/** The end of a task's output. It follows new lines, unless the reader has scrolled up or selected some. */
export class OutputView {
  readonly #text = new Text();
  readonly root = Object.assign(element("pre", "output", this.#text), { tabIndex: 0, ariaLabel: "Output" });

  /** The remark is shown in the place of the text. */
  clear(remark: string): void {
    this.#text.data = "";
    this.root.dataset.remark = printable(remark);
    this.root.classList.add("blank");
  }

  show(bytes: Uint8Array): void {
    const { root } = this;
    const text = plainTextOf(bytes);
    if (text === "") {
      this.clear("Nothing has been written here.");
      return;
    }
    const isAtEnd = root.scrollHeight - root.scrollTop - root.clientHeight < 4;
    const selection = getSelection();
    const isBeingRead = !isAtEnd || (selection?.isCollapsed === false && root.contains(selection.anchorNode));
    if (text.startsWith(this.#text.data)) this.#text.appendData(text.slice(this.#text.length));
    else if (!isBeingRead) this.#text.data = text;
    root.classList.remove("blank");
    if (!isBeingRead) root.scrollTop = root.scrollHeight;
  }
}

/** Without colours, and with only the last state of a line that is redrawn, such as a progress bar. */
function plainTextOf(bytes: Uint8Array): string {
  const text = new TextDecoder().decode(bytes, { stream: true });
  const lines = text.replace(TERMINAL_ORDERS, (order) => (order.startsWith("\u001b") ? "" : order)).split("\n");
  // A tail may start within a line.
  if (bytes.length >= TAIL_BYTES && lines.length > 2) lines.shift();
  const shown = lines.map((line) => line.split("\r").findLast(Boolean) ?? "");
  return shown.map((line) => line.split("\t").map(printable).join("\t")).join("\n");
}
