// Drawing from a pool, and looking after it.
"use strict";

const { addon, callOnThread, dateOf, IdmintError, unlessFailure } = require("./addon.js");
const check = require("./check.js");
const { CodeFormat } = require("./code.js");
const { Integers } = require("./integers.js");
const { Resource } = require("./resource.js");

const SETTINGS = { warnBelow: check.unsigned, growTo: check.signed };
const OPTIONS = { bigint: check.flag, largestBlock: check.positive, onLow: check.callback };
const EXCLUDE_OPTIONS = { dryRun: check.flag, skipMisfits: check.flag };
const EXPORT_OPTIONS = {
  format: check.text,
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

  #finish({ grow_to: growTo, format, ranges }) {
    const ends = [growTo ?? 0, ...ranges.flatMap(({ min, max }) => [min, max])];
    this.integers.admit(...ends.map(BigInt));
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
      const status = await this.resource.inTurn(async (ticket) => {
        await callOnThread("pool.open", this.given, this.resource.handle, ticket);
        return callOnThread("pool.status", {}, this.resource.handle, ticket);
      });
      return this.#finish(status);
    } catch (error) {
      throw this.#abandon(error);
    }
  }

  openSync() {
    try {
      this.resource.callSync("pool.open", this.given);
      return this.#finish(this.resource.callSync("pool.status"));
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
    this.#tryDraw = addon.bindTryDraw(this.#resource.handle);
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
  #tellIfLow(left) {
    if (left === undefined || !this.#onLow) return;
    queueMicrotask(() => this.#onLow(this.#integers.one(left)));
  }

  #drawn(outcome) {
    const [, values, left] = unlessFailure(outcome);
    this.#tellIfLow(left);
    try {
      return this.#integers.array(values);
    } catch (error) {
      throw (this.#refusal = error);
    }
  }

  async #drawInTurn(count) {
    this.#waitingDraws++;
    try {
      return await this.#resource.inTurn(async (ticket) => {
        if (this.#refusal) throw this.#refusal;
        // A draw before this one may have brought a block.
        const value = count === 1 ? this.#inHand() : undefined;
        if (value !== undefined) return [value];
        return this.#drawn(await addon.draw(this.#resource.handle, ticket, count));
      });
    } finally {
      this.#waitingDraws--;
    }
  }

  async draw() {
    this.#checkDrawable();
    // A new draw does not take the block from those that waited for it.
    const value = this.#waitingDraws === 0 ? this.#inHand() : undefined;
    return value ?? this.#drawInTurn(1).then((values) => values[0]);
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
    return this.#drawn(addon.draw(this.#resource.handle, undefined, check.count(count, "count")));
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
    await this.#resource.call("pool.give_back");
  }

  async status() {
    const status = await this.#resource.call("pool.status");
    const { name, low, retired, format, setback_cause: setbackCause } = status;
    return {
      name,
      values: this.#integers.one(BigInt(status.size)),
      ...this.#integers.pick(status, "used", "excluded", "remaining", "returned", "released"),
      ...this.#integers.pick(status, "outside", "room", "warnBelow", "growTo"),
      low,
      retired,
      setbacks: Number(status.setbacks),
      ...(setbackCause && { setbackCause, setbackTime: dateOf(status.setback_time) }),
      ...(format && { format, guessChance: status.guess_chance }),
      ranges: status.ranges.map((range) => this.#integers.pick(range, "min", "max")),
    };
  }

  async declareSetback() {
    await this.#resource.call("pool.setback");
  }

  async configure(settings) {
    if (settings === undefined) throw check.wrongType(settings, "settings", "an object");
    const given = check.options(settings, { ...SETTINGS, neverGrows: check.flag });
    this.#integers.admit(given.growTo);
    await this.#resource.call("pool.configure", given);
  }

  async extend(max, options) {
    const { min } = check.options(options, { min: check.signed });
    const range = { min, max: check.signed(max, "max") };
    this.#integers.admit(range.min, range.max);
    await this.#resource.call("pool.extend", range);
  }

  #callWithList(operation, values, given) {
    const list = (this.format ? check.codeList : check.list)(values, "values");
    return this.#resource.call(operation, { ...given, codes: Boolean(this.format) }, list);
  }

  async exclude(values, options) {
    const given = check.options(options, EXCLUDE_OPTIONS);
    const reply = await this.#callWithList("pool.exclude", values, given);
    const counts = ["added", "known", "outside", "issued", "repeated"];
    return this.#integers.pick(reply, ...counts, ...(this.format ? ["misfits"] : []));
  }

  async release(values) {
    await this.#callWithList("pool.release", values);
  }

  async locate(value) {
    const given = this.format
      ? { code: check.code(value, "value") }
      : { value: check.signed(value, "value") };
    const found = await this.#resource.call("pool.locate", given);
    return {
      state: found.state,
      reached: found.reached,
      ...this.#integers.pick(found, "position"),
      ...(found.range && { range: this.#integers.pick(found.range, "min", "max") }),
    };
  }

  async export(count, options) {
    const given = { count: check.count(count, "count"), ...check.options(options, EXPORT_OPTIONS) };
    const reply = await this.#resource.call("pool.export", given);
    this.#tellIfLow(reply.left);
    return reply.output ?? Buffer.alloc(0);
  }

  close() {
    return this.#resource.close();
  }
}

if (Symbol.asyncDispose) Pool.prototype[Symbol.asyncDispose] = Pool.prototype.close;

module.exports = { Opening, Pool, SETTINGS };
