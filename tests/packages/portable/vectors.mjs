// Runs the vector files through idmint/portable, in Node and in a browser.

function rows(table) {
  const lines = table.trimEnd().split("\n").slice(1);
  return lines.map((line) => line.split("\t"));
}

export function outcome(call) {
  try {
    return call();
  } catch (error) {
    return `${error.code} ${error.message}`;
  }
}

/** Gives the number of rows that were tried, and those that failed. */
export function tryVectors({ normalizeCode, parseId }, ids, ...codes) {
  const results = [];
  for (const [call, layout, text, , result] of rows(ids)) {
    if (layout !== "24" || !["time", "format"].includes(call)) continue;
    const found = outcome(() => parseId(text)[call === "time" ? "exactTime" : "id"]);
    const expected = call === "time" ? result : result.replaceAll("-", "");
    results.push([text, found, result === "-" ? /^IDMINT_BAD_ID/.test(found) : found === expected]);
  }
  for (const [kind, format, , , text, result] of codes.flatMap(rows)) {
    if (kind === "range") continue;
    const found = outcome(() => normalizeCode(text, format));
    // It recovers nothing, so it has no hint of lost zeros.
    const cause = ["bad_code", "secret"].includes(kind) && !/zeros/.test(result) ? result : "";
    const code = { write: text, hide: text, read: result }[kind];
    const refusal = kind === "bad_format" ? "IDMINT_INVALID" : "IDMINT_BAD_CODE";
    const isQuoted = kind === "secret" && found.includes(text.slice(-6, -1));
    const isRefused = found.startsWith(refusal) && found.includes(cause) && !isQuoted;
    results.push([`${text} in ${format}`, found, code ? found === code : isRefused]);
  }
  return { tried: results.length, failed: results.filter(([, , passed]) => !passed) };
}
