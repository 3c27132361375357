// Checks of arguments. Each takes a value and its name, and gives the value as the addon takes it.
"use strict";

const { isAbsolute, sep } = process.getBuiltinModule("node:path");
const { fileURLToPath } = process.getBuiltinModule("node:url");
const { types } = process.getBuiltinModule("node:util");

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

// The library may see a path later, when the working directory may be another.
// What has ':' or '=' before any slash is a URL, a drive or a mistake, and is the library's to judge.
function settled(location) {
  if (!location || isAbsolute(location) || /^[^/]*[:=]/.test(location)) return location;
  return process.cwd() + sep + location;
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
const atOnce = between(0, MOST_AT_ONCE);
const count = (value, name) => Number(atOnce(value, name));

// Visits the items of any iterable, and counts them. Lists are copied, so the caller may go on to
// change its own.
function each(values, name, visit) {
  if (typeof values !== "object" || !values?.[Symbol.iterator] || Buffer.isBuffer(values)) {
    throw wrongType(values, name, "an array or another iterable");
  }
  const itemName = `one of ${name}`;
  let length = 0;
  for (const value of values) {
    if (length === MOST_LISTED) throw new RangeError(`${name} holds over ${MOST_LISTED} values`);
    visit(value, itemName, length++);
  }
  return length;
}

// The bytes of 64-bit integers.
function list(values, name, check = signed) {
  let array = new BigInt64Array(8);
  const length = each(values, name, (value, itemName, place) => {
    if (place === array.length) {
      const full = array;
      array = new BigInt64Array(Math.min(2 * place, MOST_LISTED));
      array.set(full);
    }
    array[place] = check(value, itemName);
  });
  return new Uint8Array(array.buffer, 0, 8 * length);
}

// A number is refused, because 40712846 could be a code with a check digit or a code's number, and
// excluding the wrong one would protect nothing.
function code(value, name) {
  if (typeof value === "string") return value;
  throw wrongType(value, name, "a string, since the pool issues codes");
}

// The bytes of a JSON array, made in pieces because it may be longer than a string can be.
function codeList(values, name) {
  const pieces = [];
  let json = "[";
  each(values, name, (value, itemName, place) => {
    json += (place ? "," : "") + JSON.stringify(code(value, itemName));
    if (json.length < 65536) return;
    pieces.push(Buffer.from(json));
    json = "";
  });
  return Buffer.concat([...pieces, Buffer.from(`${json}]`)]);
}

function time(value, name) {
  if (typeof value === "string") return value;
  if (!types.isDate(value)) throw wrongType(value, name, "a Date or a string");
  const year = value.getUTCFullYear();
  if (Number.isNaN(year)) throw new RangeError(`${name} is an invalid Date`);
  // The library reads no sign before a year.
  const digits = String(year < 0 ? 1 - year : year).padStart(4, "0");
  return value.toISOString().replace(/^[+-]?\d+/, digits) + (year < 0 ? " BC" : "");
}

// An integer is the scope that its column gives in PostgreSQL.
function scope(value, name) {
  if (typeof value === "string") return text(value, name);
  if (typeof value === "number" || typeof value === "bigint") return String(signed(value, name));
  throw wrongType(value, name, "a string or an integer");
}

// A Date is a moment, and which day it falls on depends on a time zone that only the caller knows.
function day(value, name) {
  const isPlain = value?.[Symbol.toStringTag] === "Temporal.PlainDate";
  if (isPlain) return value.toString({ calendarName: "never" });
  if (typeof value === "string") return value;
  const wanted = "text such as '2026-03-07' or a Temporal.PlainDate";
  if (!types.isDate(value)) throw wrongType(value, name, wanted);
  throw new TypeError(`${name} must be ${wanted}: a Date's day depends on the time zone`);
}

function where(given) {
  return options(given, { scope, date: day });
}

function key(value, name) {
  if (typeof value === "string") return value;
  if (!types.isUint8Array(value)) throw wrongType(value, name, "a string or a Uint8Array");
  if (value.length !== 16) throw new RangeError(`${name} has ${value.length} bytes, not 16`);
  return Buffer.from(value).toString("hex");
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
  code,
  codeList,
  count,
  day,
  flag,
  key,
  list,
  options,
  path,
  positive,
  scope,
  settled,
  signed,
  stateOptions,
  string,
  text,
  time,
  unsigned,
  where,
  wrongType,
};
