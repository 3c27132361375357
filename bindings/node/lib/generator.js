// Making IDs, and the state behind them.
"use strict";

const { addon, call, dateOf, errorOf, unlessFailure } = require("./addon.js");
const check = require("./check.js");
const { Layout, layoutText } = require("./layout.js");
const { Reopenable } = require("./reopenable.js");

const OPTIONS = {
  hostCode: check.text,
  hostname: check.text,
  largestLeadMs: check.positive,
  coarseClock: check.flag,
};

function timeMember(time) {
  return time === null ? {} : { time: check.time(time, "time") };
}

class IdGenerator {
  #opened;
  #bound;
  #next;

  /** @param {string | Layout} [layout] */
  constructor(layout, options = undefined) {
    this.layout = layout instanceof Layout ? layout : new Layout(layout);
    const given = { layout: this.layout.text, ...check.stateOptions(options, OPTIONS) };
    given.stateDirectory = check.settled(given.stateDirectory);
    this.#opened = new Reopenable("generator.open", given);
    const { warning } = this.#opened.reply;
    Object.freeze(this);
    if (warning) process.emitWarning(warning, { code: "IDMINT_NO_STATE" });
  }

  newId() {
    const { handle } = this.#opened;
    if (handle !== this.#bound) this.#next = addon.bindNewId((this.#bound = handle));
    const id = this.#next();
    if (typeof id === "string") return id;
    throw errorOf(id);
  }

  newIds(count) {
    return this.#many(count);
  }

  newIdAt(time) {
    return this.newIdsAt(time, 1)[0];
  }

  newIdsAt(time, count) {
    return this.#many(count, check.time(time, "time"));
  }

  #many(count, time) {
    const { handle } = this.#opened;
    const bytes = unlessFailure(addon.newIds(handle, check.count(count, "count"), time));
    const { length } = this.layout;
    // Slices of one string would be faster to make, but each would keep all the others in memory.
    const id = (_, i) => bytes.toString("latin1", i * length, (i + 1) * length);
    return Array.from({ length: Number(count) }, id);
  }

  setClock(time) {
    call("generator.set_clock", timeMember(time), this.#opened.handle);
    if (time !== null) this.#opened.keepOpen();
  }

  state() {
    const state = call("generator.state", {}, this.#opened.handle);
    return {
      scope: state.scope,
      directory: state.directory,
      markName: state.mark,
      fallbackCause: state.fallback_cause,
      atRisk: state.at_risk,
      leadMicroseconds: Number(state.lead_microseconds),
      hostCode: state.host,
      claimed: state.claimed,
      ...(state.claimed_until && { claimedUntil: dateOf(state.claimed_until) }),
    };
  }
}

const shared = new Map();
let usual;
let setTime = null;

function openShared(layout) {
  const generator = new IdGenerator(layout);
  generator.setClock(setTime);
  return generator;
}

function sharedGenerator(layout) {
  if (layout === undefined) return (usual ??= openShared());
  const text = layout instanceof Layout ? layout.text : layout;
  let generator = shared.get(text);
  if (!generator) shared.set(text, (generator = openShared(layout)));
  return generator;
}

function newId(layout) {
  return sharedGenerator(layout).newId();
}

function newIds(count, layout) {
  return sharedGenerator(layout).newIds(count);
}

function setClock(time) {
  for (const generator of [sharedGenerator(), ...shared.values()]) generator.setClock(time);
  call("code.set_today", timeMember(time));
  setTime = time;
}

function resetState(options) {
  return Number(call("state.reset", check.stateOptions(options, { layout: layoutText })).reset);
}

module.exports = { IdGenerator, newId, newIds, resetState, setClock };
