// Scopes and dates. What pools do with them is in tests/behaviours.
import assert from "node:assert/strict";
import { test } from "node:test";
import { CodeFormat, Store } from "idmint";

const store = new Store(":memory:");
const INVALID = { code: "IDMINT_INVALID" };

test("each scope has the whole range", async () => {
  await store.createPool("s", 1, 9, { scoped: true, warnBelow: 3 });
  const heard = [];
  const pool = await store.openPool("s", { onLow: (...told) => heard.push(told) });
  for (const scope of [7, 8n, "ü'\""]) {
    const values = [await pool.draw({ scope }), pool.drawSync({ scope: String(scope) })];
    values.push(...pool.drawManySync(3, { scope }), ...(await pool.drawMany(4, { scope })));
    assert.equal(values.sort().join(""), "123456789");
    assert.deepEqual(heard.splice(0), [[0, { scope: String(scope) }]]);
  }
  await assert.rejects(pool.draw({ scope: 7 }), { code: "IDMINT_EXHAUSTED", message: /'7'/ });
  await pool.release([4], { scope: 7 });
  assert.equal((await pool.exclude([4, 5], { scope: "a" })).added, 2);
  assert.equal((await pool.locate(4, { scope: 7 })).state, "released");
  assert.equal((await pool.status({ scope: "a" })).remaining, 7);
  await pool.dropScope(8);
  await pool.dropScope("ü'\"", { forget: true });
  const { scoped, scopes, lowScopes } = await pool.status();
  assert.deepEqual(
    [scoped, scopes, lowScopes],
    [true, 2, [{ scope: "7", remaining: 1, low: true }]],
  );
  assert.deepEqual(await pool.scopes({ lowOnly: true }), lowScopes);
  assert.equal((await pool.scopes()).length, 2);
});

test("a wrong scope draws nothing", async () => {
  await store.createPool("scoped", 1, 9, { scoped: true });
  await store.createPool("plain", 1, 9);
  const [scoped, plain] = [store.openPoolSync("scoped"), store.openPoolSync("plain")];
  for (const scope of [undefined, "", "x".repeat(201)]) {
    await assert.rejects(scoped.draw({ scope }), INVALID);
  }
  for (const scope of ["a\0", "\ud800", 0.5])
    await assert.rejects(scoped.draw({ scope }), RangeError);
  for (const where of ["a", { scope: null }, { tenant: "a" }]) {
    assert.throws(() => scoped.drawSync(where), TypeError);
  }
  assert.throws(() => scoped.drawSync(), INVALID);
  await assert.rejects(scoped.dropScope(), INVALID);
  await assert.rejects(plain.draw({ scope: "a" }), INVALID);
  assert.deepEqual([await scoped.scopes(), (await plain.status()).used], [[], 0]);
});

test("a code prints the day that was given, and a Date is none", async () => {
  await store.createCodePool("d", "{yyyy}{mm}{dd}-#", { warnBelow: 1 });
  const heard = [];
  const pool = await store.openPool("d", { onLow: (left, where) => heard.push(where) });
  const day = { date: "2999-12-31" };
  const codes = [await pool.drawCode(day), pool.drawCodeSync(day), ...pool.drawCodesSync(4, day)];
  const date = globalThis.Temporal?.PlainDate.from(day.date) ?? day.date;
  codes.push(...(await pool.drawCodes(4, { date })));
  assert.deepEqual(
    codes.sort(),
    Array.from({ length: 10 }, (_, i) => `29991231-${i}`),
  );
  assert.deepEqual(heard, [day]);
  const today = () => new Date().toISOString().slice(0, 10);
  const [before, printed, after] = [today(), pool.format.readDate(await pool.drawCode()), today()];
  assert.ok(before <= printed && printed <= after);
  await assert.rejects(pool.drawCode({ date: new Date() }), /time zone/);
  await assert.rejects(pool.drawCode({ date: "2026-03-07T23:00:00-09:00" }), INVALID);
});

test("a format writes and reads a date", () => {
  const format = new CodeFormat("ORD-{yy}{mm}-###");
  assert.equal(format.write(7, { date: "2026-03-09" }), "ORD-2603-007");
  assert.deepEqual([format.read("ord2603007"), format.readDate("ord2603007")], [7, "2026-03-01"]);
  assert.equal(new CodeFormat("###").readDate("007"), undefined);
  assert.throws(() => format.write(7), INVALID);
  assert.throws(() => format.readDate("ORD-2613-007"), { code: "IDMINT_BAD_CODE" });
});
