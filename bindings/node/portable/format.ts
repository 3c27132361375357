// Reading the string that describes a code format, as src/code/format.c does.
import { refusal } from "./error.js";
import { BASE36, DIGITS } from "./text.js";

export interface Format {
  pattern: string;
  /** The pattern with # for each digit of a date, and then = for each place of the check. */
  model: string;
  /** As it is printed. */
  alphabet: string;
  /** The same for the check. */
  checkAlphabet: string;
  hasLookalikes: boolean;
  /** "own", a standard one's name, or "" for no check. */
  scheme: string;
}

const SAFE = "2456789BCDFGHJKLMNPQRSTVWXZ";
const SETTING =
  /^ *(?:(lower)|(check)(?: *= *(luhn|damm|verhoeff|mod97))?|alphabet *= *(safe|crockford|base36)|chars *= *([\dA-Za-z]{2,})) *$/;
export const DATE_FIELD = /\{(yyyy|yy|mm|dd)\}/g;
export const DELIMITERS = /[-_.:/ ]/g;

export function readFormat(text: string): Format {
  if (typeof text !== "string") throw new TypeError("the format must be a string");
  const refuse = refusal("IDMINT_INVALID", `bad code format '${text}'`);
  const [pattern, ...settings] = text.split(",");
  let alphabet = "";
  let scheme = "";
  let isLower = false;
  let hasLookalikes = false;
  for (const setting of settings) {
    const [, lower, check, standard, name, own] =
      SETTING.exec(setting) ?? refuse(`'${setting}' is no setting`);
    if (check ? scheme : !lower && alphabet) refuse(`'${setting}' repeats a setting`);
    if (name === "crockford") hasLookalikes = true;
    if (lower) isLower = true;
    else if (check) scheme = standard ?? "own";
    else
      alphabet =
        own ?? (name === "safe" ? SAFE : hasLookalikes ? BASE36.replace(/[ILOU]/g, "") : BASE36);
  }
  alphabet ||= SAFE;
  if (isLower) alphabet = alphabet.toLowerCase();
  if (/(.).*\1/i.test(alphabet)) refuse("chars= has a character twice");

  let model = pattern.replace(DATE_FIELD, (_, field: string) => "#".repeat(field.length));
  if (/[^-#*?\w.:/ ]/.test(model)) refuse("the pattern has a stray character");
  if (scheme) model += scheme === "mod97" ? "==" : "=";
  let capacity = 1n;
  for (const one of pattern)
    capacity *= BigInt(one === "#" ? 10 : one === "*" ? alphabet.length : 1);
  if (capacity < 2) refuse("the pattern has no # or *");
  if (capacity >> 63n || text[255] || model[128] || model.replace(DELIMITERS, "")[64])
    refuse("it is too long");
  const isLettered = /[*?]/.test(pattern);
  if (
    scheme &&
    isLettered &&
    (scheme !== "own" || alphabet.length < (model.includes("#") ? 10 : 3))
  )
    refuse("the check does not go with the alphabet");
  return {
    pattern,
    model,
    alphabet,
    checkAlphabet: isLettered ? alphabet : DIGITS,
    hasLookalikes,
    scheme,
  };
}
