import { RE2JS } from "re2js";

export const loadRe2 = (): { RE2JS: typeof RE2JS } => ({ RE2JS });
