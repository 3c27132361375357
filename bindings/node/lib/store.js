// A store: its pools as wholes, and its host claims.
"use strict";

const path = require("node:path");
const { types } = require("node:util");
const check = require("./check.js");
const { CodeFormat, formatText } = require("./code.js");
const { layoutText } = require("./layout.js");
const { Opening, SETTINGS } = require("./pool.js");
const { Resource } = require("./resource.js");

const NEW_POOL = { ...SETTINGS, key: check.key, ifNotExists: check.flag };

// The library sees the location only at the first call, when the working directory may be another.
// What has ':' or '=' before any slash is a URL, a drive or a mistake, and is the library's to judge.
function settled(location) {
  if (!location || path.isAbsolute(location) || /^[^/]*[:=]/.test(location)) return location;
  return process.cwd() + path.sep + location;
}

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
  const { text, capacity } = new CodeFormat(formatText(format, "format"));
  const checks = { ...NEW_POOL, min: check.signed, max: check.signed };
  const whole = { min: 0n, max: capacity - 1n };
  return {
    name: check.text(name, "name"),
    format: text,
    ...whole,
    ...check.options(settings, checks),
  };
}

function claimOptions(options, more = {}) {
  return check.stateOptions(options, { layout: layoutText, ...more });
}

class Store {
  #resource;

  constructor(location = process.env.IDMINT_STORE || undefined, options = undefined) {
    const given = {
      location: location === undefined ? location : settled(locationText(location)),
      ...check.options(options, { timeLimitMs: check.positive }),
    };
    this.#resource = new Resource("the store");
    this.#resource.closeWhenCollected(this);
    this.#resource.callSync("nameStore", given);
  }

  async #row(operation, given) {
    return (await this.#resource.call(operation, given))[0];
  }

  async createPool(name, min, max, settings) {
    await this.#resource.call("createPool", newPool(name, min, max, settings));
  }

  createPoolSync(name, min, max, settings) {
    this.#resource.callSync("createPool", newPool(name, min, max, settings));
  }

  async createCodePool(name, format, settings) {
    await this.#resource.call("createPool", newCodePool(name, format, settings));
  }

  createCodePoolSync(name, format, settings) {
    this.#resource.callSync("createPool", newCodePool(name, format, settings));
  }

  async openPool(name, options) {
    return new Opening(this, this.#resource, name, options).open();
  }

  openPoolSync(name, options) {
    return new Opening(this, this.#resource, name, options).openSync();
  }

  async dropPool(name) {
    await this.#resource.call("dropPool", { name: check.text(name, "name") });
  }

  async listPools() {
    return (await this.#resource.call("listPools")).map((row) => row.name);
  }

  async dumpPool(name, options) {
    const given = {
      name: check.text(name, "name"),
      ...check.options(options, { retire: check.flag }),
    };
    return (await this.#row("dumpPool", given)).bytes;
  }

  async restorePool(dump) {
    if (typeof dump !== "string" && !types.isUint8Array(dump)) {
      throw check.wrongType(dump, "dump", "a string or a Uint8Array");
    }
    // A copy, because the caller may reuse its buffer before this has its turn.
    return this.#row("restorePool", { dump: Buffer.from(dump) });
  }

  async upgrade(options) {
    return this.#row("upgrade", check.options(options, { dryRun: check.flag }));
  }

  async claimHost(options) {
    return this.#row("claimHost", claimOptions(options, { durationMs: check.positive }));
  }

  async releaseHost(options) {
    await this.#resource.call("releaseHost", claimOptions(options));
  }

  async revokeHost(hostCode, options) {
    const given = { hostCode: check.text(hostCode, "hostCode"), ...claimOptions(options) };
    return this.#row("revokeHost", given);
  }

  async listHosts(options) {
    return this.#resource.call("listHosts", claimOptions(options));
  }

  close() {
    return this.#resource.close();
  }
}

if (Symbol.asyncDispose) Store.prototype[Symbol.asyncDispose] = Store.prototype.close;

module.exports = { Store };
