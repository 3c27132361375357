// Calling the addon. An operation takes named arguments, and gives a list of rows or a failure.
"use strict";

const addon = require("./platform.js").loadAddon();

// In the order of idmint_status, from 1.
const CODES = [
  "IDMINT_INVALID",
  "IDMINT_BAD_ID",
  "IDMINT_OUT_OF_RANGE",
  "IDMINT_EXHAUSTED",
  "IDMINT_NOT_FOUND",
  "IDMINT_EXISTS",
  "IDMINT_REFUSED",
  "IDMINT_DAMAGED",
  "IDMINT_TOO_NEW",
  "IDMINT_UNAVAILABLE",
  "IDMINT_SYSTEM",
  "IDMINT_NO_MEMORY",
  "IDMINT_BAD_CODE",
];

class IdmintError extends Error {
  constructor(code, message) {
    super(message);
    this.code = code;
    this.status = CODES.indexOf(code) + 1;
  }
}
IdmintError.prototype.name = "IdmintError";

function errorOf(failure) {
  return new IdmintError(CODES[failure.status - 1], failure.message);
}

/** @returns {any} */
function rowsOf(outcome) {
  if (Array.isArray(outcome)) return outcome;
  throw errorOf(outcome);
}

const NO_HANDLE = addon.newHandle();

function call(operation, given = {}, handle = NO_HANDLE) {
  return rowsOf(addon.call(operation, handle, given, false));
}

async function callOnThread(operation, given, handle) {
  return rowsOf(await addon.call(operation, handle, given, true));
}

module.exports = { addon, call, callOnThread, errorOf, IdmintError };
