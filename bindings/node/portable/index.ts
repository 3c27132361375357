// What works with no addon and no store: in browsers, edge runtimes and React Native.
export { normalizeCode } from "./code.js";
export { IdmintError } from "./error.js";
export { newId, parseId, type ParsedId } from "./id.js";
