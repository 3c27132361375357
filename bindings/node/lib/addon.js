// Calling the addon. The tables in src/ops list the operations and their members.
"use strict";

const addon = require("./platform.js").load().addon;
const { CODES, IdmintError } = require("./error.js");

function errorOf(failure) {
  return new IdmintError(CODES[failure.status - 1], failure.message);
}

/** @returns {any} */
function unlessFailure(outcome) {
  if (typeof outcome !== "object") return outcome;
  // Listeners run later, so an exception in one loses no value.
  if (outcome.setback) process.emitWarning(outcome.setback, { code: "IDMINT_SETBACK" });
  if (outcome.status) throw errorOf(outcome);
  return outcome;
}

const memberNames = new Map();

// The library's name for a member: "dry_run" for "dryRun".
function memberName(name) {
  if (!memberNames.has(name)) memberNames.set(name, name.replace(/[A-Z]/g, "_$&").toLowerCase());
  return memberNames.get(name);
}

function requestOf(given = {}) {
  const request = {};
  for (const name of Object.keys(given)) {
    const value = given[name];
    request[memberName(name)] = typeof value === "bigint" ? String(value) : value;
  }
  return JSON.stringify(request);
}

// The reply's members, with any bytes as `output`, and `left` if the call found its pool low.
function replyOf(outcome) {
  if (typeof outcome === "string") return JSON.parse(outcome);
  const [json, output, left] = unlessFailure(outcome);
  return { ...(json && JSON.parse(json)), output, left };
}

// ISO 8601, which Date reads, wants a sign and six digits for a year past 9999.
function dateOf(time) {
  return new Date(time.replace(/^\d{5,}/, (year) => `+${year.padStart(6, "0")}`));
}

function newHandle(store) {
  return unlessFailure(addon.newHandle(store));
}

function call(operation, given, handle) {
  return replyOf(addon.call(handle, undefined, operation, requestOf(given)));
}

async function callOnThread(operation, given, handle, ticket, input) {
  return replyOf(await addon.call(handle, ticket, operation, requestOf(given), input));
}

module.exports = {
  addon,
  call,
  callOnThread,
  dateOf,
  errorOf,
  IdmintError,
  memberName,
  newHandle,
  replyOf,
  requestOf,
  unlessFailure,
};
