// Keys, and the permutation by itself.
"use strict";

const { addon, call, unlessFailure } = require("./addon.js");
const check = require("./check.js");
const { Integers } = require("./integers.js");
const { Reopenable } = require("./reopenable.js");

function newKey() {
  return call("key.new").key;
}

class Permutation {
  #opened;
  #integers;

  constructor(key, min, max, options) {
    const range = { min: check.signed(min, "min"), max: check.signed(max, "max") };
    const { bigint } = check.options(options, { bigint: check.flag });
    this.#integers = new Integers(bigint, "the permutation");
    this.#opened = new Reopenable("permutation.open", { key: check.key(key, "key"), ...range });
    this.#integers.admit(range.min, range.max, range.max - range.min);
  }

  valueAt(index) {
    return this.valuesAt([check.unsigned(index, "index")])[0];
  }

  indexOf(value) {
    return this.indicesOf([check.signed(value, "value")])[0];
  }

  valuesAt(indices) {
    const list = check.list(indices, "indices", check.unsigned);
    return this.#integers.array(unlessFailure(addon.permute(this.#opened.handle, list, false)));
  }

  indicesOf(values) {
    const list = check.list(values, "values");
    const indices = unlessFailure(addon.permute(this.#opened.handle, list, true));
    return this.#integers.array(indices, BigUint64Array);
  }
}

module.exports = { newKey, Permutation };
