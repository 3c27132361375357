// The package's error. It needs no addon, so that idmint/pg can throw it too.
"use strict";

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
  constructor(code, message, options) {
    super(message, options);
    this.code = code;
    this.status = CODES.indexOf(code) + 1;
  }
}
IdmintError.prototype.name = "IdmintError";

module.exports = { CODES, IdmintError };
