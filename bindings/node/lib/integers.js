// The addon's integers are bigints. A pool or a permutation shows them as such, or as numbers.
"use strict";

const { IdmintError, memberName } = require("./addon.js");

function isSafe(value) {
  return value >= Number.MIN_SAFE_INTEGER && value <= Number.MAX_SAFE_INTEGER;
}

class Integers {
  // `owner` is for messages, such as "pool 'orders'".
  constructor(bigint, owner) {
    this.bigint = bigint === true;
    this.owner = owner;
  }

  tooLarge(value) {
    const message = `${this.owner} reaches ${value}, which a number cannot hold safely; open it with { bigint: true }`;
    return new IdmintError("IDMINT_OUT_OF_RANGE", message);
  }

  // Refuses what could not be drawn as a number. A value may be undefined.
  admit(...values) {
    const unsafe = values.find((value) => value !== undefined && !isSafe(value));
    if (unsafe !== undefined && !this.bigint) throw this.tooLarge(unsafe);
  }

  // A count may be 2^53 itself, as in a pool of all safe integers from 0.
  one(value) {
    if (this.bigint) return value;
    if (BigInt(Number(value)) !== value) throw this.tooLarge(value);
    return Number(value);
  }

  // These members of a reply, whose integers are text, less those that it lacks.
  pick(reply, ...names) {
    const shown = {};
    for (const name of names) {
      const text = reply[memberName(name)];
      if (text) shown[name] = this.one(BigInt(text));
    }
    return shown;
  }

  /** @param {BigInt64ArrayConstructor | BigUint64ArrayConstructor} kind */
  array(bytes, kind = BigInt64Array) {
    const values = new kind(bytes.buffer, bytes.byteOffset, bytes.length / 8);
    const shown = new Array(values.length);
    for (let i = 0; i < values.length; i++) {
      shown[i] = this.bigint ? values[i] : Number(values[i]);
      if (!this.bigint && !Number.isSafeInteger(shown[i])) throw this.tooLarge(values[i]);
    }
    return shown;
  }
}

module.exports = { Integers };
