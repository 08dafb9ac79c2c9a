import base64 from "#built/kernel";
import { fromBase64 } from "#platform";

export const readKernel = (): Uint8Array<ArrayBuffer> => fromBase64(base64);
