// Typed text, as in src/text/characters.c.
import type { Refuse } from "./error.js";

export const DIGITS = "0123456789";
export const BASE36 = DIGITS + "ABCDEFGHIJKLMNOPQRSTUVWXYZ";

const DASHES = /[\u2010-\u2015\u2212\ufe63\u30fc]/g;
const IGNORED =
  /[-./:_ \t-\r\x85\xa0\xad\u2000-\u200b\u2028\u2029\u202f\u205f\u2060\u2e3a\u2e3b\u3000\ufe58\ufeff]/;
const OPENERS = "{\"'`\u2018\u201c\u201e\xab";
const CLOSERS = "}\"'`\u2019\u201d\u201c\xbb";

/** With full-width characters as ASCII, the usual dashes as "-", and ASCII in upper case. */
export function narrowed(text: string): string {
  if (typeof text !== "string") throw new TypeError("the text must be a string");
  return text
    .replace(/[\uff01-\uff5e]/g, (one) => String.fromCharCode(one.charCodeAt(0) - 0xfee0))
    .replace(DASHES, "-")
    .replace(/[a-z]/g, (one) => one.toUpperCase());
}

/** The letters and digits of narrowed text. */
export function characters(text: string, refuse: Refuse): string {
  const open: string[] = [];
  let found = "";
  let ended = false;
  for (let at = 0; at < text.length; at++) {
    const one = text[at];
    if (!ended && BASE36.includes(one)) found += one;
    else if (one === open[0]) ended = !!open.shift();
    else if (!found && !ended && open.length < 4 && OPENERS.includes(one))
      open.unshift(CLOSERS[OPENERS.indexOf(one)]);
    else if (!IGNORED.test(one)) refuse(`the character at position ${at + 1} cannot stand there`);
  }
  return open[0] ? refuse("a quote or brace is not closed") : found;
}
