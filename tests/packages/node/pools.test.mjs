// On an SQLite file, or the store in $TEST_STORE.
import assert from "node:assert/strict";
import { copyFileSync, existsSync, mkdirSync } from "node:fs";
import { after, test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { afterSnapshot, IdGenerator, newKey, Permutation, Pool, Store } from "idmint";

const location = process.env.TEST_STORE ?? "пулы.db";
const store = new Store(location);
after(() => store.close());

let pools = 0;
async function newPool(min, max, settings, options) {
  const name = `pool-${++pools}`;
  await store.createPool(name, min, max, settings);
  return store.openPool(name, options);
}

const range = (min, max) => Array.from({ length: max - min + 1 }, (_, i) => min + i);
const drawAtOnce = (pool, count) => range(1, count).map(() => pool.draw());
const LARGEST = Number.MAX_SAFE_INTEGER;
const NEEDS_BIGINT = { code: "IDMINT_OUT_OF_RANGE", message: /bigint: true/ };

test("draws follow the permutation, in the order in which they were asked for", async () => {
  const key = newKey();
  const pool = await newPool(-10, 2989, { key });
  const values = [await pool.draw(), pool.drawSync(), ...pool.drawManySync(8)];
  const mixed = [...drawAtOnce(pool, 1000), pool.drawMany(990), ...drawAtOnce(pool, 1000)];
  values.push(...(await Promise.all(mixed)).flat());
  assert.deepEqual(values, new Permutation(key, -10, 2989).valuesAt(range(0, 2999)));
  await assert.rejects(pool.draw(), { code: "IDMINT_EXHAUSTED", status: 4 });
  assert.throws(() => pool.drawSync(), { code: "IDMINT_EXHAUSTED" });
});

test("of too many draws, just the last ones fail", async () => {
  const outcomes = await Promise.allSettled(drawAtOnce(await newPool(1, 20), 25));
  const values = outcomes.slice(0, 20).map(({ value }) => value);
  assert.deepEqual(new Set(values), new Set(range(1, 20)));
  for (const { reason } of outcomes.slice(20)) assert.equal(reason.code, "IDMINT_EXHAUSTED");
});

test("a draw from the block in hand needs no turn of the event loop", async () => {
  const pool = await newPool(1, 1e9);
  let turns = 0;
  let counting = true;
  const counter = (async () => {
    for (; counting; turns++) await setImmediate();
  })();
  let waited = 0;
  for (let i = 0; i < 20_000; i++) {
    const before = turns;
    await pool.draw();
    if (turns > before) waited++;
  }
  counting = false;
  await counter;
  assert.ok(waited > 0 && waited < 2000, `${waited} waited`);
});

test("Sync calls may come while others run", async () => {
  store.createPoolSync("mixed", 1, 100_000);
  const pool = store.openPoolSync("mixed", { largestBlock: 4 });
  const values = [];
  for (let i = 0; i < 40; i++) {
    values.push(pool.draw(), pool.drawMany(2));
    await setImmediate();
    values.push(pool.drawSync());
  }
  assert.equal(new Set((await Promise.all(values)).flat()).size, 160);
});

test("a pool past 2^53 must be opened for bigint", async () => {
  await assert.rejects(newPool(1, 2n ** 53n), NEEDS_BIGINT);
  await assert.rejects(newPool(-(2n ** 53n), 0), NEEDS_BIGINT);
  await assert.rejects(newPool(1, 9, { growTo: 2n ** 53n }), NEEDS_BIGINT);
  await assert.rejects(newPool(1, 2 ** 53), /rounded; pass a bigint/);
  await assert.rejects(newPool(1, 2n ** 63n), RangeError);
  const whole = await newPool(0, LARGEST);
  assert.ok(Number.isSafeInteger(await whole.draw()));
  assert.equal((await whole.status()).values, 2 ** 53);

  const top = 2n ** 63n - 1n;
  const pool = await newPool(top - 999n, top, {}, { bigint: true });
  const values = await Promise.all([...drawAtOnce(pool, 990), pool.drawMany(10)]);
  assert.deepEqual(new Set(values.flat()), new Set(range(0, 999).map((i) => top - BigInt(i))));
  assert.deepEqual((await pool.status()).ranges, [{ min: top - 999n, max: top }]);
  const small = await newPool(1, 1e6, {}, { bigint: true });
  for (const value of await Promise.all(drawAtOnce(small, 50)))
    assert.equal(typeof value, "bigint");
});

test("a pool that is extended past 2^53 gives no rounded value, and loses little", async () => {
  for (const draw of [(pool) => pool.draw(), async (pool) => pool.drawSync()]) {
    const pool = await newPool(1, 500);
    await assert.rejects(pool.extend(2n ** 53n), NEEDS_BIGINT);
    await assert.rejects(pool.configure({ growTo: 2n ** 53n }), NEEDS_BIGINT);
    const other = await store.openPool(pool.name, { bigint: true });
    await other.extend(2n ** 53n + 99_999n, { min: 2n ** 53n });
    for (let i = 0; i < 500; i++) assert.ok((await draw(pool)) <= 500);
    for (let i = 0; i < 5; i++) await assert.rejects(draw(pool), NEEDS_BIGINT);
    await assert.rejects(pool.drawMany(5), NEEDS_BIGINT);
    await pool.close();
    assert.equal((await other.status()).used, 501n);
  }
});

test("upkeep", async () => {
  const pool = await newPool(1, 100, {}, { largestBlock: 1 });
  const drawn = await pool.draw();
  const fresh = (drawn % 100) + 1;
  const list = [drawn, fresh, BigInt(fresh), 500];
  const report = { added: 1, known: 0, outside: 1, issued: 1, repeated: 1 };
  assert.deepEqual(await pool.exclude(list, { dryRun: true }), report);
  assert.equal((await pool.locate(fresh)).state, "fresh");
  assert.equal((await pool.exclude(new Set([fresh]))).added, 1);
  await pool.release(Int32Array.of(drawn));
  assert.deepEqual(await pool.locate(drawn), {
    state: "released",
    reached: true,
    position: 0,
    range: { min: 1, max: 100 },
  });
  assert.deepEqual(await pool.locate(0), { state: "outside", reached: false });
  await pool.extend(200);
  await pool.extend(-1, { min: -10 });
  await pool.configure({ warnBelow: 5, growTo: 300 });
  assert.deepEqual(await pool.status(), {
    ...{ name: pool.name, values: 210, used: 0, excluded: 1, remaining: 209, returned: 1 },
    ...{
      released: 1,
      outside: 0,
      room: 100,
      warnBelow: 5,
      growTo: 300,
      low: false,
      retired: false,
      setbacks: 0,
    },
    ranges: [
      { min: 1, max: 100 },
      { min: 101, max: 200 },
      { min: -10, max: -1 },
    ],
  });
  assert.ok((await store.listPools()).includes(pool.name));
  await store.dropPool(pool.name);
  await assert.rejects(pool.draw(), { code: "IDMINT_NOT_FOUND" });
  assert.deepEqual(await store.upgrade({ dryRun: true }), { storeDue: false, editionDue: false });
});

test("each setback is one warning", async () => {
  const original = new Store("original.db");
  await original.createPool("p", 1, 1000);
  await original.close();
  const heard = [];
  process.on("warning", ({ code, message }) => code === "IDMINT_SETBACK" && heard.push(message));
  const calls = [
    (pool) => pool.draw(),
    (pool) => pool.drawSync(),
    (pool) => pool.export(2),
    (pool) => assert.rejects(pool.drawMany(5000), { code: "IDMINT_EXHAUSTED" }),
  ];
  for (const [i, call] of calls.entries()) {
    copyFileSync("original.db", `copy-${i}.db`);
    const copy = new Store(`copy-${i}.db`);
    const pool = await copy.openPool("p");
    await call(pool);
    await pool.drawMany(5);
    assert.match(heard.splice(0).join("\n"), /^pool 'p' was set back.*$/);
    const before = (await pool.status()).setbacks;
    await pool.declareSetback();
    const { setbacks, setbackCause, setbackTime } = await pool.status();
    assert.deepEqual([setbacks, setbackCause], [before + 1, "declared"]);
    assert.ok(Math.abs(Date.now() - setbackTime.getTime()) < 3_600_000);
    await copy.close();
  }
});

test("a new pool is low at a tenth, and settings that are not named stay", async () => {
  assert.equal((await (await newPool(1, 100, { warnBelow: 0 })).status()).warnBelow, 0);
  const pool = await newPool(1, 100, { growTo: 200 });
  async function settingsAfter(change) {
    await pool.configure(change);
    const { warnBelow, growTo } = await pool.status();
    return [warnBelow, growTo];
  }
  assert.deepEqual(await settingsAfter({}), [20, 200]);
  assert.deepEqual(await settingsAfter({ warnBelow: 3 }), [3, 200]);
  assert.deepEqual(await settingsAfter({ growTo: 300 }), [3, 300]);
  await assert.rejects(pool.configure({ growTo: 400, neverGrows: true }), {
    code: "IDMINT_INVALID",
  });
  assert.deepEqual(await settingsAfter({ neverGrows: true }), [3, undefined]);
  assert.deepEqual(await settingsAfter({ warnBelow: 0 }), [0, undefined]);
});

test("a low pool says so once", async () => {
  const heard = [];
  const pool = await newPool(1, 20, { warnBelow: 10 }, { onLow: (left) => heard.push(left) });
  await Promise.all(drawAtOnce(pool, 15));
  assert.deepEqual(heard, [9]);
});

test("a pool moves by its dump, and exports", async () => {
  const pool = await newPool(1, 50_000, {}, { largestBlock: 1 });
  const rows = String(await pool.export(20_000, { firstRow: 7 }))
    .trim()
    .split(/\r?\n/)
    .slice(-20_000);
  assert.match(rows[0], /^7,\d+$/);
  const script = String(await pool.export(1, { format: "sqlite", table: "numbers" }));
  assert.match(script, /for SQLite.*"numbers"/s);
  const filling = await pool.export(0, { format: "mysql", defaultFor: "a.b", takeOver: true });
  assert.match(String(filling), /IF 1 = 0.*NEW.`b`/s);
  await assert.rejects(pool.export(0, { format: "spreadsheet", topUp: true }), /only a script/);
  const dump = await store.dumpPool(pool.name, { retire: true });
  await assert.rejects(pool.draw(), { code: "IDMINT_REFUSED" });

  const other = new Store("other.db");
  await assert.rejects(other.restorePool("{}"), { code: "IDMINT_DAMAGED" });
  assert.deepEqual(await other.restorePool(dump), { name: pool.name, originalRetired: true });
  const rest = await (await other.openPool(pool.name)).drawMany(29_999);
  assert.equal(new Set([...rest, ...rows.map((row) => Number(row.split(",")[1]))]).size, 49_999);
  await other.close();
});

test("claims", async () => {
  const options = { stateDirectory: "claimed" };
  const claim = await store.claimHost({ ...options, durationMs: 3_600_000 });
  assert.ok(claim.own && !claim.expired && claim.until > new Date());
  const generator = new IdGenerator("16", options);
  assert.ok(generator.newId().includes(claim.hostCode));
  assert.deepEqual(generator.state().claimedUntil, claim.until);
  assert.deepEqual(await store.listHosts(options), [claim]);
  await store.releaseHost(options);
  assert.throws(() => generator.newId(), { code: "IDMINT_REFUSED" });

  const gone = await store.claimHost({ stateDirectory: "gone" });
  assert.equal(gone.until, undefined);
  assert.ok((await store.revokeHost(gone.hostCode, options)).until > new Date());
});

test("a block is given back on request, and dropped after a snapshot", async () => {
  const pool = await newPool(1, 1e6);
  const watcher = await store.openPool(pool.name);
  await Promise.all(drawAtOnce(pool, 100));
  assert.ok((await watcher.status()).used > 100);
  await pool.giveBack();
  assert.equal((await watcher.status()).used, 100);
  await Promise.all(drawAtOnce(pool, 100));
  afterSnapshot();
  await pool.close();
  assert.ok((await watcher.status()).used > 200);
});

test("closing lets earlier calls finish, and refuses later ones", async () => {
  const { name } = await newPool(1, 1e6);
  const own = new Store(location);
  const pool = await own.openPool(name);
  const draws = drawAtOnce(pool, 100);
  const opening = own.openPool(name);
  const closings = [own.close(), own.close(), pool.close()];
  const closed = { code: "IDMINT_INVALID", message: /is closed/ };
  assert.throws(() => pool.drawSync(), closed);
  for (const late of [pool.draw(), pool.status(), own.listPools(), opening].map((call) =>
    assert.rejects(call, closed),
  ))
    await late;
  assert.equal(new Set(await Promise.all(draws)).size, 100);
  await Promise.all(closings);
  assert.equal((await (await store.openPool(name)).status()).used, 100);
});

test("closing a store closes a pool that has a block in hand", async () => {
  const { name } = await newPool(1, 1e6);
  const own = new Store(location);
  const pool = await own.openPool(name);
  await Promise.all(drawAtOnce(pool, 100));
  const closing = own.close();
  assert.throws(() => pool.drawSync(), { message: `pool '${name}' is closed` });
  await closing;
  assert.equal((await (await store.openPool(name)).status()).used, 100);
  await pool.close();
});

test("a store keeps the meaning that its path had, and tries again after a failure", async () => {
  const later = new Store("later/pools.db");
  await assert.rejects(later.listPools(), /later/);
  mkdirSync("later");
  const home = process.cwd();
  process.chdir("later");
  await later.createPool("a", 1, 2).finally(() => process.chdir(home));
  assert.ok(existsSync("later/pools.db"));
  await later.close();
});

test("bad input is refused, and changes nothing", async () => {
  const pool = await newPool(1, 100);
  await assert.rejects(store.createPool(pool.name, 1, 2), { code: "IDMINT_EXISTS" });
  await assert.rejects(store.createPool("a", "1", 2), /min must be a number or a bigint/);
  await assert.rejects(store.createPool("a", 1, 2, { key: "abc" }), { code: "IDMINT_INVALID" });
  await assert.rejects(store.openPool("a"), { code: "IDMINT_NOT_FOUND" });
  await assert.rejects(pool.exclude([1], { dryrun: true }), /no option 'dryrun'/);
  await assert.rejects(pool.exclude([1], { dryRun: "false" }), TypeError);
  await assert.rejects(pool.exclude([1], { advance: true }), /no option 'advance'/);
  for (const list of ["12", 12, [1, "2"], [1, null], Buffer.from("12")]) {
    await assert.rejects(pool.exclude(list), TypeError);
  }
  await assert.rejects(pool.exclude([1, 2.5]), RangeError);
  await assert.rejects(pool.drawMany(1e10), /10000000/);
  await assert.rejects(pool.drawMany(101), { code: "IDMINT_EXHAUSTED" });
  await assert.rejects(pool.export(1, { format: "xml" }), /one of csv/);
  await assert.rejects(pool.configure(), TypeError);
  await assert.rejects(new Store("mysqll://a").listPools(), /no known kind/);
  assert.throws(() => new Store(null), TypeError);
  assert.throws(() => new Pool(store, "a"), /openPool/);
  assert.equal((await pool.status()).remaining, 100);
});
