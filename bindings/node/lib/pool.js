// Drawing from a pool, and looking after it.
"use strict";

const { addon, IdmintError } = require("./addon.js");
const check = require("./check.js");
const { CodeFormat, readCode, readCodes } = require("./code.js");
const { Integers } = require("./integers.js");
const { Resource } = require("./resource.js");

// In the order of idmint_value_state.
const STATES = ["outside", "fresh", "used", "excluded", "returned", "released"];
const SETTINGS = { warnBelow: check.unsigned, growTo: check.signed };
const OPTIONS = { bigint: check.flag, largestBlock: check.positive, onLow: check.callback };
const EXCLUDE_OPTIONS = {
  advance: check.flag,
  force: check.flag,
  dryRun: check.flag,
  skipMisfits: check.flag,
};
const EXPORT_OPTIONS = {
  format: check.oneOf("csv", "postgres", "sqlite", "mysql", "sqlserver", "spreadsheet"),
  table: check.text,
  firstRow: check.positive,
  defaultFor: check.text,
  topUp: check.flag,
  takeOver: check.flag,
};

// A pool on its way to being open.
class Opening {
  constructor(store, storeResource, name, options) {
    storeResource.checkOpen();
    this.store = store;
    this.name = check.text(name, "name");
    const { bigint, largestBlock, onLow } = check.options(options, OPTIONS);
    this.given = { name, largestBlock };
    this.onLow = onLow;
    this.integers = new Integers(bigint, `pool '${name}'`);
    this.resource = new Resource(`pool '${name}'`, storeResource);
  }

  #finish([{ growTo, format }, ...ranges]) {
    this.integers.admit(growTo, ...ranges.flatMap(({ min, max }) => [min, max]));
    this.resource.checkOpen();
    this.format = format && new CodeFormat(format, { bigint: this.integers.bigint });
    return new Pool(this);
  }

  #abandon(error) {
    this.resource.close().catch(() => {});
    return error;
  }

  async open() {
    try {
      return this.#finish(await this.resource.call("openPool", this.given));
    } catch (error) {
      throw this.#abandon(error);
    }
  }

  openSync() {
    try {
      return this.#finish(this.resource.callSync("openPool", this.given));
    } catch (error) {
      throw this.#abandon(error);
    }
  }
}

class Pool {
  #resource;
  // It keeps the Store from being collected, and so closed.
  // eslint-disable-next-line no-unused-private-class-members
  #store;
  #integers;
  #onLow;
  #tryDraw;
  #waitingDraws = 0;
  // A value that could not be a number. It is lost, and so would the next ones be.
  #refusal;

  constructor(opening) {
    if (!(opening instanceof Opening)) throw new TypeError("a Pool comes from store.openPool()");
    this.name = opening.name;
    this.format = opening.format;
    this.#resource = opening.resource;
    this.#store = opening.store;
    this.#integers = opening.integers;
    this.#onLow = opening.onLow;
    this.#tryDraw = addon.quickCall(this.#resource.handle);
    this.#resource.closeWhenCollected(this);
  }

  #checkDrawable() {
    this.#resource.checkOpen();
    if (this.#refusal) throw this.#refusal;
  }

  // A value that needs no wait, or undefined.
  #inHand() {
    const value = this.#tryDraw();
    if (value === undefined) return value;
    if (this.#integers.bigint) return BigInt(value);
    if (typeof value === "number") return value;
    throw (this.#refusal = this.#integers.tooLarge(value));
  }

  // Apart from the draw, whose values an exception in the callback would lose.
  #tellIfLow({ left }) {
    if (left === undefined || !this.#onLow) return;
    queueMicrotask(() => this.#onLow(this.#integers.one(left)));
  }

  #drawn([row]) {
    this.#tellIfLow(row);
    try {
      return this.#integers.array(row.bytes);
    } catch (error) {
      throw (this.#refusal = error);
    }
  }

  async #drawInTurn(count) {
    this.#waitingDraws++;
    try {
      return await this.#resource.inTurn(async (callStore) => {
        if (this.#refusal) throw this.#refusal;
        // A draw before this one may have brought a block.
        const value = count === 1n ? this.#inHand() : undefined;
        return value === undefined ? this.#drawn(await callStore("draw", { count })) : [value];
      });
    } finally {
      this.#waitingDraws--;
    }
  }

  async draw() {
    this.#checkDrawable();
    // A new draw does not take the block from those that waited for it.
    const value = this.#waitingDraws === 0 ? this.#inHand() : undefined;
    return value ?? this.#drawInTurn(1n).then((values) => values[0]);
  }

  drawSync() {
    this.#checkDrawable();
    return this.#inHand() ?? this.drawManySync(1)[0];
  }

  async drawMany(count) {
    return this.#drawInTurn(check.count(count, "count"));
  }

  drawManySync(count) {
    this.#checkDrawable();
    return this.#drawn(this.#resource.callSync("draw", { count: check.count(count, "count") }));
  }

  // It comes before the draw, so that a pool of numbers loses none.
  #writer() {
    const { format, name } = this;
    if (format) return (value) => format.write(value);
    throw new IdmintError("IDMINT_INVALID", `pool '${name}' has no code format: it issues numbers`);
  }

  async drawCode() {
    const write = this.#writer();
    return write(await this.draw());
  }

  drawCodeSync() {
    const write = this.#writer();
    return write(this.drawSync());
  }

  async drawCodes(count) {
    const write = this.#writer();
    return (await this.drawMany(count)).map(write);
  }

  drawCodesSync(count) {
    const write = this.#writer();
    return this.drawManySync(count).map(write);
  }

  async giveBack() {
    await this.#resource.call("giveBack");
  }

  async status() {
    const [status, ...ranges] = await this.#rows("status");
    return { ...status, ranges };
  }

  async #rows(operation, given) {
    return (await this.#resource.call(operation, given)).map((row) => this.#integers.row(row));
  }

  async configure(settings) {
    if (settings === undefined) throw check.wrongType(settings, "settings", "an object");
    const given = check.options(settings, { ...SETTINGS, neverGrows: check.flag });
    this.#integers.admit(given.growTo);
    await this.#resource.call("configure", given);
  }

  async extend(max, options) {
    const { min } = check.options(options, { min: check.signed });
    const range = { min, max: check.signed(max, "max") };
    this.#integers.admit(range.min, range.max);
    await this.#resource.call("extend", range);
  }

  async exclude(values, options) {
    const { skipMisfits, ...given } = check.options(options, EXCLUDE_OPTIONS);
    const { list, misfits } = this.#list(values, skipMisfits);
    const [report, ...strays] = await this.#rows("exclude", { ...given, list });
    report.strayValues = strays.map((row) => row.value);
    if (!this.format) return report;
    const strayCodes = strays.map((row) => row.code);
    return { ...report, misfits: this.#integers.one(misfits), strayCodes };
  }

  #list(values, skipMisfits) {
    if (this.format) return readCodes(this.format, values, skipMisfits);
    return { list: check.list(values, "values"), misfits: 0n };
  }

  async release(values) {
    await this.#resource.call("release", { list: this.#list(values).list });
  }

  async locate(value) {
    const { format } = this;
    const given = { value: format ? readCode(format, value) : check.signed(value, "value") };
    const [found, range] = await this.#rows("locate", given);
    return { ...found, state: STATES[found.state], ...(range && { range }) };
  }

  async export(count, options) {
    const given = { count: check.count(count, "count"), ...check.options(options, EXPORT_OPTIONS) };
    const [row] = await this.#resource.call("export", given);
    this.#tellIfLow(row);
    return row.bytes;
  }

  close() {
    return this.#resource.close();
  }
}

if (Symbol.asyncDispose) Pool.prototype[Symbol.asyncDispose] = Pool.prototype.close;

module.exports = { Opening, Pool, SETTINGS };
