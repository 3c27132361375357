// The checks of codes. docs/internals/formulas.md has the definitions.
import { DIGITS } from "./text.js";

/** idmint's own, over the characters of the places that vary. */
export function ownCheck(varying: string, alphabet: string): string {
  const size = alphabet.length;
  const top = size & -size;
  const odd = size / top;
  const missing = [...DIGITS].filter((digit) => !alphabet.includes(digit));
  const letters = alphabet.replace(/\d/g, "");
  const twist = (value: number, place: number) =>
    place % 2 && value < odd ? (odd + 1 - value) % odd : value;
  let bits = 0;
  let rest = 0;
  [...varying].forEach((one, place) => {
    const value = alphabet.indexOf(letters[missing.indexOf(one)] ?? one);
    if (top === 2) {
      rest = (rest + size + (bits ? -1 : 1) * twist(value, place)) % odd;
      bits ^= value / odd;
    } else {
      bits = (bits ^ (value / odd)) * 2;
      if (bits >= top) bits ^= top | 3;
      rest = ((rest + value) * 2) % odd;
    }
  });
  const inverse = (odd - rest) % odd;
  return alphabet[
    top !== 2 ? bits * odd + inverse : bits ? odd + rest : twist(inverse, varying.length)
  ];
}

const DAMM =
  "0317598642709215486342068713591750983426612304597836742095815869720134894536201794386172052581436790";

/** Luhn's, Damm's, Verhoeff's or ISO 7064's MOD 97-10. */
export function standardCheck(scheme: string, digits: string): string {
  if (scheme === "mod97") return `${198n - ((BigInt(digits) * 100n) % 97n)}`.slice(1);
  let state = 0;
  [...digits].map(Number).forEach((digit, place) => {
    const fromEnd = digits.length - place;
    if (scheme === "damm") state = +DAMM[state * 10 + digit];
    else if (scheme === "luhn")
      state = (state + 10 - (fromEnd % 2 ? +"0246813579"[digit] : digit)) % 10;
    else {
      for (let i = fromEnd % 8; i--;) digit = +"1576283094"[digit];
      state =
        ((digit / 5) ^ (state / 5)) * 5 + ((digit < 5 ? digit + state : digit + 10 - state) % 5);
    }
  });
  return `${scheme === "verhoeff" && state < 5 ? (5 - state) % 5 : state}`;
}
