// Checks of arguments. Each takes a value and its name, and gives the value as the addon takes it.
"use strict";

const { fileURLToPath } = require("node:url");
const { types } = require("node:util");
const { call } = require("./addon.js");

// For a call whose result is an array or a Buffer.
const MOST_AT_ONCE = 10_000_000;
const MOST_LISTED = 100_000_000; // IDMINT_MOST_LISTED

// It names only the type, because the value may be a key or a password.
function wrongType(value, name, wanted) {
  return new TypeError(`${name} must be ${wanted}, not ${value === null ? "null" : typeof value}`);
}

function string(value, name) {
  if (typeof value !== "string") throw wrongType(value, name, "a string");
  return value;
}

// C would stop at a NUL, and UTF-8 would turn half a character into another: both name other files.
function text(value, name) {
  if (/[\0\p{Surrogate}]/u.test(string(value, name))) {
    throw new RangeError(`${name} holds a NUL or half a surrogate pair`);
  }
  return value;
}

function path(value, name) {
  return text(value instanceof URL ? fileURLToPath(value) : value, name);
}

function flag(value, name) {
  if (typeof value !== "boolean") throw wrongType(value, name, "true or false");
  return value;
}

function callback(value, name) {
  if (typeof value !== "function") throw wrongType(value, name, "a function");
  return value;
}

function between(min, max) {
  return (value, name) => {
    if (typeof value !== "number" && typeof value !== "bigint") {
      throw wrongType(value, name, "a number or a bigint");
    }
    if (typeof value === "number" && !Number.isSafeInteger(value)) {
      const cause = Number.isInteger(value)
        ? "may have been rounded; pass a bigint"
        : "is no integer";
      throw new RangeError(`${name} is ${value}, which ${cause}`);
    }
    if (value < min || value > max) {
      throw new RangeError(`${name} is ${value}, and must be from ${min} to ${max}`);
    }
    return BigInt(value);
  };
}

const signed = between(-(2n ** 63n), 2n ** 63n - 1n);
const unsigned = between(0, 2n ** 64n - 1n);
// For options, where the library would take zero for its default.
const positive = between(1, 2n ** 64n - 1n);
const count = between(0, MOST_AT_ONCE);

function bytesOf(array) {
  return new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
}

// Any iterable, as the integers that `check` gives, less those for which it gives undefined. It is
// copied, so the caller may go on to change it.
/** @param {(value: any, name: string) => bigint | undefined} check */
function list(values, name, check = signed) {
  if (typeof values !== "object" || !values?.[Symbol.iterator] || Buffer.isBuffer(values)) {
    throw wrongType(values, name, "an array or another iterable");
  }
  const each = `one of ${name}`;
  let array = new BigInt64Array(8);
  let length = 0;
  for (const value of values) {
    if (length === array.length) {
      if (length === MOST_LISTED) throw new RangeError(`${name} holds over ${MOST_LISTED} values`);
      const full = array;
      array = new BigInt64Array(Math.min(2 * length, MOST_LISTED));
      array.set(full);
    }
    const checked = check(value, each);
    if (checked !== undefined) array[length++] = checked;
  }
  return bytesOf(array.subarray(0, length));
}

// The bytes of an idmint_instant.
function time(value, name) {
  if (typeof value === "string") return call("parseTime", { text: value })[0].bytes;
  if (!types.isDate(value)) throw wrongType(value, name, "a Date or a string");
  const milliseconds = value.getTime();
  if (Number.isNaN(milliseconds)) throw new RangeError(`${name} is an invalid Date`);
  const seconds = Math.floor(milliseconds / 1000);
  return bytesOf(BigInt64Array.of(BigInt(seconds), BigInt((milliseconds - seconds * 1000) * 1e6)));
}

function key(value, name) {
  if (typeof value === "string") return value;
  if (!types.isUint8Array(value)) throw wrongType(value, name, "a string or a Uint8Array");
  if (value.length !== 16) throw new RangeError(`${name} has ${value.length} bytes, not 16`);
  return Buffer.from(value).toString("hex");
}

// It gives the place of the choice, which is its value in the library's enum.
function oneOf(...choices) {
  return (value, name) => {
    const place = choices.indexOf(string(value, name));
    if (place < 0) throw new RangeError(`${name} must be one of ${choices.join(", ")}`);
    return BigInt(place);
  };
}

// An unknown option is refused: a mistyped `dryRun` must not change a pool.
/** @returns {Record<string, any>} */
function options(given, checks) {
  if (given === undefined) return {};
  if (typeof given !== "object" || given === null) throw wrongType(given, "options", "an object");
  for (const name of Object.keys(given)) {
    if (!Object.hasOwn(checks, name)) {
      throw new TypeError(
        `there is no option '${name}'; there are ${Object.keys(checks).join(", ")}`,
      );
    }
  }
  const checked = {};
  for (const [name, check] of Object.entries(checks)) {
    if (given[name] !== undefined) checked[name] = check(given[name], name);
  }
  return checked;
}

// A worker's process.env is a copy, which the library cannot see.
function stateOptions(given, checks) {
  return {
    stateDirectory: process.env.IDMINT_STATE || undefined,
    ...options(given, { ...checks, stateDirectory: path }),
  };
}

module.exports = {
  callback,
  count,
  flag,
  key,
  list,
  oneOf,
  options,
  path,
  positive,
  signed,
  stateOptions,
  string,
  text,
  time,
  unsigned,
  wrongType,
};
