// Drawing from a pool, and looking after it.
"use strict";

const { addon, callOnThread, dateOf, IdmintError, replyOf, requestOf } = require("./addon.js");
const check = require("./check.js");
const { CodeFormat } = require("./code.js");
const { Integers } = require("./integers.js");
const { Resource } = require("./resource.js");

const timers = process.getBuiltinModule("node:timers/promises");

const SETTINGS = { warnBelow: check.unsigned, growTo: check.signed };
const OPTIONS = { bigint: check.flag, largestBlock: check.positive, onLow: check.callback };
const SCOPE = { scope: check.scope };
const EXCLUDE_OPTIONS = { ...SCOPE, dryRun: check.flag, skipMisfits: check.flag };
const EXPORT_OPTIONS = {
  format: check.text,
  table: check.text,
  firstRow: check.positive,
  defaultFor: check.text,
  topUp: check.flag,
  takeOver: check.flag,
};

// So many values are made between two turns of the event loop.
const SLICE = 8192;

// `slice(from, to)` gives a part of the result.
async function inSlices(count, slice) {
  if (count <= SLICE) return slice(0, count);
  const values = new Array(count);
  for (let from = 0; from < count;) {
    await timers.setImmediate();
    for (const value of slice(from, Math.min(from + SLICE, count))) values[from++] = value;
  }
  return values;
}

// The scope and the date of a reply, less what it lacks.
function whereOf({ scope, date }) {
  return { ...(scope && { scope }), ...(date && { date }) };
}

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

  #finish({ grow_to: growTo, format, ranges, scopes }) {
    this.hasScopes = scopes !== undefined;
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
  #hasScopes;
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
    this.#hasScopes = opening.hasScopes;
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
  #tellIfLow(reply) {
    if (reply.left === undefined || !this.#onLow) return;
    queueMicrotask(() => this.#onLow(this.#integers.one(reply.left), whereOf(reply)));
  }

  // What pool.draw is asked, or undefined for a draw that a block may meet.
  #request(count, codes, options) {
    // It comes before the draw, so that a pool of numbers loses none.
    if (codes && !this.format) {
      const message = `pool '${this.name}' has no code format: it issues numbers`;
      throw new IdmintError("IDMINT_INVALID", message);
    }
    if (!this.#hasScopes && options === undefined) return undefined;
    const where = check.where(options);
    const isPlain = !this.#hasScopes && where.scope === undefined && where.date === undefined;
    return isPlain ? undefined : { count, codes, ...where, packed: true };
  }

  // Gives a function for the slices of what was drawn.
  #drawn(outcome, codes, request) {
    const reply = replyOf(outcome);
    const { output = Buffer.alloc(0) } = reply;
    this.#tellIfLow(reply);
    return (from, to) => {
      if (codes && request) {
        const { length } = this.format;
        const code = (_, i) =>
          output.toString("latin1", (from + i) * length, (from + i + 1) * length);
        return Array.from({ length: to - from }, code);
      }
      try {
        const values = this.#integers.array(output.subarray(8 * from, 8 * to));
        return codes ? values.map(this.format.write, this.format) : values;
      } catch (error) {
        throw (this.#refusal = error);
      }
    };
  }

  // Without a ticket it blocks.
  #reserve(count, request, ticket) {
    const { handle } = this.#resource;
    if (request) return addon.call(handle, ticket, "pool.draw", requestOf(request));
    return addon.draw(handle, ticket, count);
  }

  async #drawInTurn(count, codes, options) {
    const request = this.#request(count, codes, options);
    const turn = this.#resource.inTurn(async (ticket) => {
      if (this.#refusal) throw this.#refusal;
      // A draw before this one may have brought a block.
      const value = count === 1 && !request ? this.#inHand() : undefined;
      if (value !== undefined) return () => [codes ? this.format.write(value) : value];
      return this.#drawn(await this.#reserve(count, request, ticket), codes, request);
    });
    this.#waitingDraws++;
    return inSlices(count, await turn.finally(() => this.#waitingDraws--));
  }

  #drawNow(count, codes, options) {
    this.#checkDrawable();
    const request = this.#request(count, codes, options);
    return this.#drawn(this.#reserve(count, request), codes, request)(0, count);
  }

  // A value for a draw with these options, if the block has one.
  #ready(options) {
    this.#checkDrawable();
    return options === undefined ? this.#inHand() : undefined;
  }

  async draw(options) {
    // A new draw does not take the block from those that waited for it.
    const value = this.#waitingDraws === 0 ? this.#ready(options) : undefined;
    return value ?? this.#drawInTurn(1, false, options).then((values) => values[0]);
  }

  drawSync(options) {
    return this.#ready(options) ?? this.#drawNow(1, false, options)[0];
  }

  async drawMany(count, options) {
    return this.#drawInTurn(check.count(count, "count"), false, options);
  }

  drawManySync(count, options) {
    return this.#drawNow(check.count(count, "count"), false, options);
  }

  async drawCode(options) {
    if (!this.#request(1, true, options)) return this.format.write(await this.draw());
    return (await this.#drawInTurn(1, true, options))[0];
  }

  drawCodeSync(options) {
    if (!this.#request(1, true, options)) return this.format.write(this.drawSync());
    return this.#drawNow(1, true, options)[0];
  }

  async drawCodes(count, options) {
    return this.#drawInTurn(check.count(count, "count"), true, options);
  }

  drawCodesSync(count, options) {
    return this.#drawNow(check.count(count, "count"), true, options);
  }

  async giveBack() {
    await this.#resource.call("pool.give_back");
  }

  #scopeOf(reply) {
    return { ...whereOf(reply), ...this.#integers.pick(reply, "remaining"), low: reply.low };
  }

  async scopes(options) {
    const given = check.options(options, { lowOnly: check.flag });
    return (await this.#resource.call("scope.list", given)).scopes.map(this.#scopeOf, this);
  }

  async dropScope(scope, options) {
    const given = check.options(options, { date: check.day, forget: check.flag });
    await this.#resource.call("scope.drop", { ...check.where({ scope }), ...given });
  }

  async status(options) {
    const status = await this.#resource.call("pool.status", check.where(options));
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
      ...(status.scopes && { scoped: status.scoped, scopes: Number(status.scopes) }),
      ...whereOf(status),
      ...(status.low_scopes && { lowScopes: status.low_scopes.map(this.#scopeOf, this) }),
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

  async release(values, options) {
    await this.#callWithList("pool.release", values, check.options(options, SCOPE));
  }

  async locate(value, options) {
    const given = this.format
      ? { code: check.code(value, "value") }
      : { value: check.signed(value, "value") };
    const where = check.options(options, SCOPE);
    const found = await this.#resource.call("pool.locate", { ...given, ...where });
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
    this.#tellIfLow(reply);
    return reply.output ?? Buffer.alloc(0);
  }

  close() {
    return this.#resource.close();
  }
}

if (Symbol.asyncDispose) Pool.prototype[Symbol.asyncDispose] = Pool.prototype.close;

module.exports = { Opening, Pool, SETTINGS };
