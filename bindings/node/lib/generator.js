// Making IDs, and the state behind them.
"use strict";

const { addon, call, errorOf } = require("./addon.js");
const check = require("./check.js");
const { Layout, layoutText } = require("./layout.js");

// In the order of idmint_scope.
const SCOPES = ["named", "machine", "user", "process", "private", "temporary"];

const OPTIONS = {
  hostCode: check.text,
  hostname: check.text,
  privateMark: check.flag,
  largestLeadMs: check.positive,
  coarseClock: check.flag,
};

let warned = false;

function warnIfAtRisk({ atRisk, fallbackCause }) {
  if (!atRisk || warned) return;
  warned = true;
  process.emitWarning(
    `idmint has no state directory, so other processes may make the same IDs: ${fallbackCause}`,
    { code: "IDMINT_NO_STATE", detail: "Set IDMINT_STATE to a directory that they can write to." },
  );
}

class IdGenerator {
  #handle = addon.newHandle();
  #next;

  /** @param {string | Layout} [layout] */
  constructor(layout, options = undefined) {
    this.layout = layout instanceof Layout ? layout : new Layout(layout);
    const given = { layout: this.layout.text, ...check.stateOptions(options, OPTIONS) };
    call("openGenerator", given, this.#handle);
    this.#next = addon.quickCall(this.#handle);
    Object.freeze(this);
    warnIfAtRisk(this.state());
  }

  newId() {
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
    const [{ bytes }] = call("newMany", { count: check.count(count, "count"), time }, this.#handle);
    const { length } = this.layout;
    // Slices of one string would be faster to make, but each would keep all the others in memory.
    const id = (_, i) => bytes.toString("latin1", i * length, (i + 1) * length);
    return Array.from({ length: Number(count) }, id);
  }

  state() {
    const [state] = call("state", {}, this.#handle);
    return {
      ...state,
      scope: SCOPES[state.scope],
      leadMicroseconds: Number(state.leadMicroseconds),
    };
  }
}

const shared = new Map();
let usual;

function sharedGenerator(layout) {
  if (layout === undefined) return (usual ??= new IdGenerator());
  const text = layout instanceof Layout ? layout.text : layout;
  let generator = shared.get(text);
  if (!generator) shared.set(text, (generator = new IdGenerator(layout)));
  return generator;
}

function newId(layout) {
  return sharedGenerator(layout).newId();
}

function newIds(count, layout) {
  return sharedGenerator(layout).newIds(count);
}

function resetState(options) {
  return Number(call("resetState", check.stateOptions(options, { layout: layoutText }))[0].count);
}

module.exports = { IdGenerator, newId, newIds, resetState };
