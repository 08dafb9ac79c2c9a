// npm run pack:core [-- --pack-destination FOLDER]
import { parseArgs } from "node:util";
import { packCore } from "./packing.mjs";

const { values } = parseArgs({ options: { "pack-destination": { type: "string", default: "." } } });
console.log(await packCore(values["pack-destination"]));
