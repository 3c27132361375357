// Reading, writing and searching IDs.
"use strict";

const { addon, call } = require("./addon.js");
const check = require("./check.js");

const DAY = 86_400_000;

class Layout {
  #handle = addon.newHandle();

  constructor(text = "24") {
    const [found] = call("openLayout", { layout: check.text(text, "layout") }, this.#handle);
    this.text = text;
    this.length = Number(found.length);
    this.fitsUuid = found.fitsUuid;
    Object.freeze(this);
  }

  toString() {
    return this.text;
  }

  #text(operation, given) {
    return call(operation, given, this.#handle)[0].text;
  }

  parse(id) {
    const [fields] = call("parse", { id: check.string(id, "id") }, this.#handle);
    fields.era = Number(fields.era);
    return fields;
  }

  compose(time, host, random, tail) {
    return this.#text("compose", {
      time: check.time(time, "time"),
      host: check.unsigned(host, "host"),
      random: check.unsigned(random, "random"),
      ...check.options({ tail }, { tail: check.unsigned }),
    });
  }

  format(id, delimiter = "-") {
    return this.#text("format", {
      id: check.string(id, "id"),
      delimiter: check.text(delimiter, "delimiter"),
    });
  }

  toWords(id) {
    return this.#text("toWords", { id: check.string(id, "id") });
  }

  toUuid(id) {
    return this.#text("toUuid", { id: check.string(id, "id") });
  }

  fromUuid(uuid) {
    return this.#text("fromUuid", { id: check.string(uuid, "uuid") });
  }

  hostCode(hostname) {
    return this.#text("hostCode", check.options({ hostname }, { hostname: check.text }));
  }

  floor(time) {
    return this.#text("floor", { time: check.time(time, "time") });
  }

  bounds(from, to) {
    const span = { from: check.time(from, "from"), to: check.time(to, "to") };
    return call("bounds", span, this.#handle)[0];
  }

  backfill(time, key) {
    return this.#text("backfill", {
      time: check.time(time, "time"),
      key: check.unsigned(key, "key"),
    });
  }

  candidates(text, options) {
    const given = {
      id: check.string(text, "text"),
      most: 200n,
      latest: check.time(new Date(Date.now() + DAY), "latest"),
      ...check.options(options, { most: check.count, latest: check.time }),
    };
    return call("candidates", given, this.#handle).map((row) => row.text);
  }
}

function layoutText(value, name) {
  return value instanceof Layout ? value.text : check.text(value, name);
}

module.exports = { Layout, layoutText };
