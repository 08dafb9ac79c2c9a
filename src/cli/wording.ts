export { formatDuration, formatQuantities, formatSize, plural } from "../browser/common/wording.js";
