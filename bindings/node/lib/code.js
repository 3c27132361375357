// Code formats and hiding.
"use strict";

const { addon, call, errorOf } = require("./addon.js");
const check = require("./check.js");
const { Integers } = require("./integers.js");

const BAD_CODE = 13;

/** @returns {any} */
function unlessFailure(outcome) {
  if (typeof outcome === "object") throw errorOf(outcome);
  return outcome;
}

const codeOf = (handle, number) =>
  unlessFailure(addon.codeOfNumber(handle, check.signed(number, "number")));
const numberOf = (handle, code) =>
  unlessFailure(addon.numberOfCode(handle, check.string(code, "code")));

// For a pool: a code's number as a bigint, or undefined if the text is no code.
let tryRead;

class CodeFormat {
  #handle = addon.newHandle();
  #integers;

  constructor(text, options) {
    const { bigint } = check.options(options, { bigint: check.flag });
    const [found] = call("openCodeFormat", { format: check.text(text, "format") }, this.#handle);
    this.#integers = new Integers(bigint, `the format '${text}'`);
    this.text = text;
    this.alphabet = found.alphabet;
    this.length = Number(found.length);
    this.capacity = found.capacity;
    this.variants = found.variants;
    Object.freeze(this);
  }

  static {
    tryRead = (format, code) => {
      const outcome = addon.numberOfCode(format.#handle, code);
      if (typeof outcome === "bigint") return outcome;
      if (outcome.status !== BAD_CODE) throw errorOf(outcome);
    };
  }

  toString() {
    return this.text;
  }

  write(number) {
    return codeOf(this.#handle, number);
  }

  read(code) {
    // For every code, or a program would pass its tests and then fail on some.
    this.#integers.admit(this.capacity - 1n);
    return this.#integers.one(numberOf(this.#handle, code));
  }

  normalize(code) {
    return unlessFailure(addon.normalCode(this.#handle, check.string(code, "code")));
  }
}

function formatText(value, name) {
  return value instanceof CodeFormat ? value.text : check.text(value, name);
}

class Hider {
  #handle = addon.newHandle();
  #integers;

  constructor(format, key, options) {
    const { bigint } = check.options(options, { bigint: check.flag });
    const given = { format: formatText(format, "format"), key: check.key(key, "key") };
    this.format = new CodeFormat(given.format, { bigint });
    this.#integers = new Integers(bigint, `a hider of '${given.format}'`);
    call("openHider", given, this.#handle);
    this.#integers.admit(this.format.capacity - 1n);
    Object.freeze(this);
  }

  hide(number) {
    return codeOf(this.#handle, number);
  }

  reveal(code) {
    return this.#integers.one(numberOf(this.#handle, code));
  }
}

// Reads the codes that are given to a pool. A number is refused, because 40712846 could be a code
// with a check digit or a code's number, and excluding the wrong one would protect nothing.
class CodeReader {
  misfits = 0;
  #format;
  #skips;
  #places;

  constructor(format, skipsMisfits = false) {
    this.#format = format;
    this.#skips = skipsMisfits;
    this.#places = format.write(0).replace(/[^0-9a-z]/gi, "").length;
  }

  // A check, as in check.js. It gives undefined for a misfit that is skipped.
  check = (code, name) => {
    if (typeof code !== "string") {
      throw check.wrongType(code, name, "a string, since the pool issues codes");
    }
    const number = tryRead(this.#format, this.#skips ? this.#restored(code) : code);
    if (number === undefined) {
      // This throws the library's account of what is wrong.
      if (!this.#skips) this.#format.normalize(code);
      this.misfits++;
    }
    return number;
  };

  // A column of numbers drops leading zeros and may add ".0". Such a code must not be skipped.
  #restored(code) {
    const digits = this.#format.text.includes(".") ? code : code.replace(/\.0$/, "");
    return /^\d+$/.test(digits) ? digits.padStart(this.#places, "0") : code;
  }
}

module.exports = { CodeFormat, CodeReader, formatText, Hider };
