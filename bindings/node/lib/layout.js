// Reading, writing and searching IDs.
"use strict";

const { addon, call, unlessFailure } = require("./addon.js");
const check = require("./check.js");
const { Reopenable } = require("./reopenable.js");

class Layout {
  #opened;
  #hasTail;

  constructor(text = "24") {
    this.#opened = new Reopenable("layout.open", { layout: check.text(text, "layout") });
    const found = this.#opened.reply;
    this.text = text;
    this.length = Number(found.length);
    this.fitsUuid = found.fits_uuid;
    this.#hasTail = Number(found.tail_width) > 0;
    Object.freeze(this);
  }

  toString() {
    return this.text;
  }

  #text(operation, given) {
    return call(operation, given, this.#opened.handle).text;
  }

  parse(id) {
    const found = unlessFailure(addon.parse(this.#opened.handle, check.string(id, "id")));
    const [time, exactTime, host, random, era, tail] = found;
    // The addon's own Date would be a stranger in a sandbox, such as that of Jest.
    const fields = { time: new Date(time), exactTime, host, random, era };
    if (this.#hasTail && tail !== undefined) fields.tail = tail;
    return fields;
  }

  compose(time, host, random, tail) {
    return this.#text("layout.compose", {
      time: check.time(time, "time"),
      host: check.unsigned(host, "host"),
      random: check.unsigned(random, "random"),
      ...check.options({ tail }, { tail: check.unsigned }),
    });
  }

  format(id, delimiter = "-") {
    const given = check.string(id, "id");
    return unlessFailure(
      addon.format(this.#opened.handle, given, check.text(delimiter, "delimiter")),
    );
  }

  toWords(id) {
    return this.#text("layout.to_words", { id: check.string(id, "id") });
  }

  toUuid(id) {
    return this.#text("layout.to_uuid", { id: check.string(id, "id") });
  }

  fromUuid(uuid) {
    return this.#text("layout.from_uuid", { uuid: check.string(uuid, "uuid") });
  }

  hostCode(hostname) {
    return this.#text("layout.host_code", check.options({ hostname }, { hostname: check.text }));
  }

  floor(time) {
    return this.#text("layout.floor", { time: check.time(time, "time") });
  }

  bounds(from, to) {
    const span = { from: check.time(from, "from"), to: check.time(to, "to") };
    const { low, high } = call("layout.bounds", span, this.#opened.handle);
    return { low, high };
  }

  backfill(time, key) {
    return this.#text("layout.backfill", {
      time: check.time(time, "time"),
      rowKey: check.unsigned(key, "key"),
    });
  }

  candidates(text, options) {
    const given = {
      id: check.string(text, "text"),
      ...check.options(options, { most: check.count, latest: check.time }),
    };
    return call("layout.candidates", given, this.#opened.handle).ids;
  }
}

function layoutText(value, name) {
  return value instanceof Layout ? value.text : check.text(value, name);
}

module.exports = { Layout, layoutText };
