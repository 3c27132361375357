import { IdmintError, newId, normalizeCode, parseId, type ParsedId } from "idmint/portable";

const parsed: ParsedId = parseId(newId());
export const time: Date = parsed.time;
export const isSlip = (error: unknown) =>
  error instanceof IdmintError && error.code === "IDMINT_BAD_CODE";
// @ts-expect-error: a code needs its format.
normalizeCode("gift 7kwm q9xd");
