// Code formats and hiding.
"use strict";

const { addon, call, errorOf } = require("./addon.js");
const check = require("./check.js");
const { Integers } = require("./integers.js");

/** @returns {any} */
function unlessFailure(outcome) {
  if (typeof outcome === "object") throw errorOf(outcome);
  return outcome;
}

const codeOf = (handle, number) =>
  unlessFailure(addon.codeOfNumber(handle, check.signed(number, "number")));
const numberOf = (handle, code) =>
  unlessFailure(addon.numberOfCode(handle, check.string(code, "code")));

let handleOf;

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
    handleOf = (format) => format.#handle;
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

// A number is refused, because 40712846 could be a code with a check digit or a code's number, and
// excluding the wrong one would protect nothing.
function poolCode(code, name) {
  if (typeof code === "string") return code;
  throw check.wrongType(code, name, "a string, since the pool issues codes");
}

// The number of a code that is given to a pool, as a bigint.
function readCode(format, code) {
  return numberOf(handleOf(format), poolCode(code, "value"));
}

// The same for a list, as check.list gives it. A failure gives its place, since the library does
// not quote a secret code.
function readCodes(format, codes, skipsMisfits = false) {
  const read = skipsMisfits ? addon.recoverCode : addon.numberOfCode;
  let place = 0;
  let misfits = 0n;
  const list = check.list(codes, "values", (code, name) => {
    const outcome = read(handleOf(format), poolCode(code, name));
    place++;
    if (outcome === undefined) misfits++;
    if (typeof outcome !== "object") return outcome;
    throw errorOf({ ...outcome, message: `item ${place}: ${outcome.message}` });
  });
  return { list, misfits };
}

module.exports = { CodeFormat, formatText, Hider, readCode, readCodes };
