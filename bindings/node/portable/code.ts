// From typed text to a code, as in src/code/read.c.
import { ownCheck, standardCheck } from "./check.js";
import { refusal, type Refuse } from "./error.js";
import { DATE_FIELD, DELIMITERS, readFormat, type Format } from "./format.js";
import { otherMeaning, outline, sureInteger } from "./mangled.js";
import { characters, DIGITS, narrowed } from "./text.js";

// Prints the date that the code shows again, so that two fields which disagree are noticed too.
function hasRealDate(pattern: string, code: string): boolean {
  const shown: Record<string, string> = {};
  const places = pattern.replace(DATE_FIELD, (_, field: string, at: number) => {
    const start = pattern.slice(0, at).replace(/[{}]/g, "").length;
    const digits = code.slice(start, start + field.length);
    return (shown[field] ??= digits) === digits ? "" : "!";
  });
  const { yy = "00", yyyy = "20" + yy, mm = "01", dd = "01" } = shown;
  // Years 400 apart have one calendar, and Date takes those below 100 for others.
  const date = new Date(Date.UTC(+yyyy + 400, +mm - 1, +dd));
  return (
    !places.includes("!") &&
    +yyyy > 0 &&
    yyyy.endsWith(shown.yy ?? "") &&
    date.getUTCMonth() === +mm - 1 &&
    date.getUTCDate() === +dd
  );
}

function readPlaces(format: Format, typed: string, refuse: Refuse): string {
  const { model, alphabet, checkAlphabet, scheme } = format;
  let at = 0;
  let varying = "";
  let check = "";
  const body = model.replace(/[#*?=\dA-Z]/gi, (place) => {
    const symbols = { "#": DIGITS, "*": alphabet, "?": alphabet, "=": checkAlphabet }[place];
    let one = typed[at++];
    if (format.hasLookalikes && symbols === alphabet)
      one = one.replace("O", "0").replace(/[IL]/, "1");
    const printed =
      (symbols ?? place)[(symbols ?? place).toUpperCase().indexOf(one)] ??
      refuse(
        `it has a slip at character ${at}, ` +
          (symbols ? `which takes one of ${symbols}` : `where the format has '${place}'`),
      );
    if (place === "=") check += printed;
    else if (symbols) varying += printed;
    return place === "=" ? "" : printed;
  });
  if (
    scheme &&
    check !==
      (scheme === "own"
        ? ownCheck(varying, checkAlphabet)
        : standardCheck(scheme, body.replace(/\D/g, "")))
  )
    refuse("its check does not match, so a character is wrong or two are swapped");
  return hasRealDate(format.pattern, body) ? body + check : refuse("its date does not exist");
}

/**
 * The code as it was written, whatever the case and delimiters in which it was typed. Throws
 * IDMINT_BAD_CODE for text that is no code of the format, and IDMINT_INVALID for a bad format.
 */
export function normalizeCode(text: string, format: string): string {
  const parts = readFormat(format);
  const refuse = refusal("IDMINT_BAD_CODE", `the text is not a code of the format '${format}'`);
  const narrow = narrowed(text);
  const typed = characters(narrow, refuse);
  const plain = outline(narrow);
  const { length } = parts.model.replace(DELIMITERS, "");
  if (typed.length !== length) {
    const digits = sureInteger(parts, plain);
    return digits.length === length
      ? readPlaces(parts, digits, refuse)
      : refuse(`it has ${typed.length} letters and digits, and the format has ${length}`);
  }
  const code = readPlaces(parts, typed, refuse);
  const meaning = plain !== outline(narrowed(code)) && otherMeaning(parts, plain);
  return meaning ? refuse(`it looks like ${meaning}`) : code;
}
