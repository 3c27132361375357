// Code formats and hiding.
"use strict";

const { addon, call, unlessFailure } = require("./addon.js");
const check = require("./check.js");
const { Integers } = require("./integers.js");
const { Reopenable } = require("./reopenable.js");

class CodeFormat {
  #opened;
  #integers;

  constructor(text, options) {
    const { bigint } = check.options(options, { bigint: check.flag });
    this.#opened = new Reopenable("code_format.open", { format: check.text(text, "format") });
    const found = this.#opened.reply;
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

  write(number, options) {
    const value = check.signed(number, "number");
    // As in `numbers.map(format.write, format)`, where the second argument is an index.
    const isBare = options === undefined || typeof options === "number";
    const date = isBare ? undefined : check.options(options, { date: check.day }).date;
    if (date === undefined) return unlessFailure(addon.writeCode(this.#opened.handle, value));
    return call("code_format.write", { value, date }, this.#opened.handle).text;
  }

  readDate(code) {
    const given = { code: check.string(code, "code") };
    return call("code_format.date", given, this.#opened.handle).date ?? undefined;
  }

  read(code) {
    // For every code, or a program would pass its tests and then fail on some.
    this.#integers.admit(this.capacity - 1n);
    const number = addon.readCode(this.#opened.handle, check.string(code, "code"));
    return this.#integers.one(unlessFailure(number));
  }

  normalize(code) {
    return unlessFailure(addon.normalizeCode(this.#opened.handle, check.string(code, "code")));
  }
}

function formatText(value, name) {
  return value instanceof CodeFormat ? value.text : check.text(value, name);
}

class Hider {
  #opened;
  #integers;

  constructor(format, key, options) {
    const { bigint } = check.options(options, { bigint: check.flag });
    const given = { format: formatText(format, "format"), key: check.key(key, "key") };
    this.format = new CodeFormat(given.format, { bigint });
    this.#integers = new Integers(bigint, `a hider of '${given.format}'`);
    this.#opened = new Reopenable("hider.open", given);
    this.#integers.admit(this.format.capacity - 1n);
    Object.freeze(this);
  }

  hide(number) {
    return unlessFailure(addon.hide(this.#opened.handle, check.signed(number, "number")));
  }

  reveal(code) {
    const number = addon.reveal(this.#opened.handle, check.string(code, "code"));
    return this.#integers.one(unlessFailure(number));
  }
}

module.exports = { CodeFormat, formatText, Hider };
