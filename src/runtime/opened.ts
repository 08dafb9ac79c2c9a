/** What has been opened so far. It closes that in the reverse order. */
export class Opened {
  readonly #closers: (() => unknown)[] = [];

  /** If the opening fails midway, it closes what there is. */
  static async guard<T>(open: (opened: Opened) => Promise<T>): Promise<T> {
    const opened = new Opened();
    return open(opened).catch(async (error: unknown) => {
      await opened.close();
      throw error;
    });
  }

  keep<Part extends { close(): unknown }>(part: Part): Part {
    this.#closers.push(() => part.close());
    return part;
  }

  readonly close = async (): Promise<void> => {
    for (const close of this.#closers.splice(0).reverse()) await close();
  };
}
