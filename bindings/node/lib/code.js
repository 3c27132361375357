// Code formats and hiding.
"use strict";

const { addon, call, newHandle, unlessFailure } = require("./addon.js");
const check = require("./check.js");
const { Integers } = require("./integers.js");

class CodeFormat {
  #handle = newHandle();
  #integers;

  constructor(text, options) {
    const { bigint } = check.options(options, { bigint: check.flag });
    const found = call("code_format.open", { format: check.text(text, "format") }, this.#handle);
    this.#integers = new Integers(bigint, `the format '${text}'`);
    this.text = text;
    this.alphabet = found.alphabet;
    this.length = Number(found.length);
    this.capacity = BigInt(found.capacity);
    this.variants = found.variants;
    Object.freeze(this);
  }

  toString() {
    return this.text;
  }

  write(number) {
    return unlessFailure(addon.writeCode(this.#handle, check.signed(number, "number")));
  }

  read(code) {
    // For every code, or a program would pass its tests and then fail on some.
    this.#integers.admit(this.capacity - 1n);
    const number = addon.readCode(this.#handle, check.string(code, "code"));
    return this.#integers.one(unlessFailure(number));
  }

  normalize(code) {
    return unlessFailure(addon.normalizeCode(this.#handle, check.string(code, "code")));
  }
}

function formatText(value, name) {
  return value instanceof CodeFormat ? value.text : check.text(value, name);
}

class Hider {
  #handle = newHandle();
  #integers;

  constructor(format, key, options) {
    const { bigint } = check.options(options, { bigint: check.flag });
    const given = { format: formatText(format, "format"), key: check.key(key, "key") };
    this.format = new CodeFormat(given.format, { bigint });
    this.#integers = new Integers(bigint, `a hider of '${given.format}'`);
    call("hider.open", given, this.#handle);
    this.#integers.admit(this.format.capacity - 1n);
    Object.freeze(this);
  }

  hide(number) {
    return unlessFailure(addon.hide(this.#handle, check.signed(number, "number")));
  }

  reveal(code) {
    const number = addon.reveal(this.#handle, check.string(code, "code"));
    return this.#integers.one(unlessFailure(number));
  }
}

module.exports = { CodeFormat, formatText, Hider };
