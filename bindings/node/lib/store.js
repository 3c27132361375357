// A store: its pools as wholes, and its host claims.
"use strict";

const { types } = process.getBuiltinModule("node:util");
const { dateOf } = require("./addon.js");
const check = require("./check.js");
const { formatText } = require("./code.js");
const { layoutText } = require("./layout.js");
const { Opening, SETTINGS } = require("./pool.js");
const { Resource } = require("./resource.js");

const NEW_POOL = { ...SETTINGS, key: check.key, ifNotExists: check.flag, scoped: check.flag };

function locationText(location) {
  const isServer = location instanceof URL && location.protocol !== "file:";
  return isServer ? location.href : check.path(location, "location");
}

function newPool(name, min, max, settings) {
  return {
    name: check.text(name, "name"),
    min: check.signed(min, "min"),
    max: check.signed(max, "max"),
    ...check.options(settings, NEW_POOL),
  };
}

function newCodePool(name, format, settings) {
  return {
    format: formatText(format, "format"),
    name: check.text(name, "name"),
    ...check.options(settings, { ...NEW_POOL, min: check.signed, max: check.signed }),
  };
}

function claimOf({ host, hostname, from, until, expired, own }) {
  const end = until && { until: dateOf(until) };
  return { hostCode: host, hostname, from: dateOf(from), ...end, expired, own };
}

function claimOptions(options, more = {}) {
  return check.stateOptions(options, { layout: layoutText, ...more });
}

class Store {
  #resource;

  constructor(location = undefined, options = undefined) {
    // Not from the environment, where a setting meant for tests could reach a real program.
    const inMemory = location === ":memory:";
    if (location === undefined) location = process.env.IDMINT_STORE || undefined;
    const given = {
      location: location === undefined ? location : check.settled(locationText(location)),
      ...check.options(options, { timeLimitMs: check.positive }),
    };
    this.#resource = new Resource("the store");
    this.#resource.closeWhenCollected(this);
    this.#resource.callSync("store.open", { ...given, lazy: true, inMemory });
  }

  async createPool(name, min, max, settings) {
    await this.#resource.call("pool.create", newPool(name, min, max, settings));
  }

  createPoolSync(name, min, max, settings) {
    this.#resource.callSync("pool.create", newPool(name, min, max, settings));
  }

  async createCodePool(name, format, settings) {
    await this.#resource.call("pool.create", newCodePool(name, format, settings));
  }

  createCodePoolSync(name, format, settings) {
    this.#resource.callSync("pool.create", newCodePool(name, format, settings));
  }

  async openPool(name, options) {
    return new Opening(this, this.#resource, name, options).open();
  }

  openPoolSync(name, options) {
    return new Opening(this, this.#resource, name, options).openSync();
  }

  async dropPool(name, options) {
    const given = check.options(options, { forget: check.flag });
    await this.#resource.call("pool.drop", { name: check.text(name, "name"), ...given });
  }

  async listPools() {
    return (await this.#resource.call("pool.list")).names;
  }

  async dumpPool(name, options) {
    const given = {
      name: check.text(name, "name"),
      ...check.options(options, { retire: check.flag }),
    };
    return (await this.#resource.call("pool.dump", given)).output;
  }

  async restorePool(dump) {
    if (typeof dump !== "string" && !types.isUint8Array(dump)) {
      throw check.wrongType(dump, "dump", "a string or a Uint8Array");
    }
    // A copy, because the caller may reuse its buffer before this has its turn.
    const reply = await this.#resource.call("pool.restore", {}, Buffer.from(dump));
    return { name: reply.name, originalRetired: reply.original_retired };
  }

  async upgrade(options) {
    const given = check.options(options, { dryRun: check.flag });
    const reply = await this.#resource.call("store.upgrade", given);
    return { storeDue: reply.store_due, editionDue: reply.edition_due };
  }

  async claimHost(options) {
    const given = claimOptions(options, { durationMs: check.positive });
    return claimOf(await this.#resource.call("hosts.claim", given));
  }

  async releaseHost(options) {
    await this.#resource.call("hosts.release", claimOptions(options));
  }

  async revokeHost(hostCode, options) {
    const given = { hostCode: check.text(hostCode, "hostCode"), ...claimOptions(options) };
    return claimOf(await this.#resource.call("hosts.revoke", given));
  }

  async listHosts(options) {
    return (await this.#resource.call("hosts.list", claimOptions(options))).claims.map(claimOf);
  }

  close() {
    return this.#resource.close();
  }
}

if (Symbol.asyncDispose) Store.prototype[Symbol.asyncDispose] = Store.prototype.close;

module.exports = { Store };
