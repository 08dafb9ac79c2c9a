/** Something that works, but probably not as the user meant it to. */
export interface Warning {
  code: string;
  message: string;
}

export function emitWarning({ code, message }: Warning): void {
  process.emitWarning(message, { type: "FairlotWarning", code });
}
