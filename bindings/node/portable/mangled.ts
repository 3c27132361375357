// Telling a code that was typed from one that a program took for a number or a date, as
// src/code/mangled.c does. docs/internals/mangled-codes.md has the rules.
import { DELIMITERS, type Format } from "./format.js";

/** Of narrowed text. It is empty if the text is far longer than any code. */
export function outline(text: string): string {
  const spaced = text.replace(/[^-+.,/:#\dA-Z]/g, " ").trimStart();
  return /[#\dA-Z]/.test(spaced.slice(257)) ? "" : spaced.slice(0, 257).replace(/[^#\dA-Z]+$/, "");
}

/** The digits of a sure integer, without its zero fraction. Any other outline gives none. */
export function sureInteger({ model, alphabet }: Format, plain: string): string {
  const digits = /^(\d+)(\.0+)?$/.exec(plain)?.[1] ?? "";
  const places = model.replace(DELIMITERS, "");
  const mayBeExponent =
    /^[^A-Z][^A-DF-Z]*$/i.test(places) && /e/i.test(places.replace(/[*?]/, alphabet));
  const isDoubtful =
    /^\d{1,3}\.000$/.test(plain) ||
    (/^0*[1-9]\d{15}/.test(digits) && (mayBeExponent || digits !== plain)) ||
    (mayBeExponent && digits.replace(/^0+|0+$/g, "").length + 2 <= places.length);
  return isDoubtful ? "" : digits;
}

function isFraction(model: string, plain: string): boolean {
  const isNumber = /^[\d ]*\.\d+$/.test(plain);
  const after = plain.length - plain.indexOf(".") - 1;
  const fitsPoint = RegExp(`[^-]-+([^-]-*){${after}}$`).test(model.replace(DELIMITERS, "-"));
  if (/^[^.]*\d\.0+$/.test(plain)) return isNumber || !fitsPoint;
  return (
    isNumber &&
    !fitsPoint &&
    (!/^(\d{3}|[1-9]\d?)\.\d{3}$/.test(plain) || /^[^.]*\.[^.]*$/.test(model))
  );
}

function isDate({ pattern, model }: Format, plain: string): boolean {
  return (
    /^[\d#]+[-./][-./\d#]+=*$/.test(model) &&
    (/^((\d\d?[-./]){2}\d{4}|[12]\d{3}-\d\d-\d\d)$/.test(plain) ||
      (pattern.includes("{") &&
        /^((\d\d?[-./]){2}\d{2,4}|[12]\d{3}([-./]\d\d?){2}|[-./\d]+ \d\d?:\d\d[-.: \d]*)$/.test(
          plain,
        )))
  );
}

/** For an outline whose letters and digits make a code that is printed otherwise. */
export function otherMeaning(format: Format, plain: string): string | false {
  if (/^-([\d.][\d. ]*|[\d.]+E-?\d+)$/.test(plain)) return "a number with a minus sign";
  if (/^(\d*\.\d+E-?|\dE-)\d+$/.test(plain)) return "a number in scientific notation";
  if (isFraction(format.model, plain)) return "a number with a fraction";
  return isDate(format, plain) && "a date";
}
