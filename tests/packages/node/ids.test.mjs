import assert from "node:assert/strict";
import fs from "node:fs";
import { createRequire } from "node:module";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import * as idmint from "idmint";

const { IdGenerator, IdmintError, Layout, newId, newIds, newKey, Permutation, resetState } = idmint;
const layout = new Layout();
const ascends = (ids) => ids.every((id, i) => i === 0 || ids[i - 1] < id);

test("import and require give the same things", () => {
  const required = createRequire(import.meta.url)("idmint");
  for (const name of Object.keys(required)) assert.equal(idmint[name], required[name], name);
  assert.equal(idmint.version, createRequire(import.meta.url)("idmint/package.json").version);
});

test("IDs ascend, however they are made, and bear their time", () => {
  const before = Date.now();
  const own = new IdGenerator(layout, { coarseClock: true });
  const ids = [];
  for (let i = 0; i < 300; i++) ids.push(newId(), own.newId(), ...newIds(3), newId(layout));
  assert.ok(ascends(ids));
  assert.match(ids[0], /^[0-9A-Z]{24}$/);
  assert.ok(Math.abs(layout.parse(ids[0]).time - before) < 60_000);
  assert.deepEqual([newId("16").length, newId("20").length], [16, 20]);
  assert.deepEqual(newIds(0), []);
});

test("a clock and a store for tests", async () => {
  const time = new Date("2012-05-21T15:24:08.821Z");
  idmint.setClock(time);
  const ids = [newId(), ...newIds(1, "16")];
  const dated = new idmint.Store(":memory:");
  dated.createCodePoolSync("c", "{yyyy}-#");
  const code = dated.openPoolSync("c").drawCodeSync();
  idmint.setClock(null);
  assert.match(code, /^2012-/);
  for (const id of ids) assert.deepEqual(layout.parse(id).time, time);
  assert.ok(layout.parse(newId("16")).time > time);
  for (const store of [new idmint.Store(":memory:"), new idmint.Store(":memory:")]) {
    await store.createPool("p", 7, 7);
    assert.equal(await (await store.openPool("p")).draw(), 7);
    await store.close();
  }
});

test("IDs for a given time, before 1970 too", () => {
  const old = new IdGenerator("20,epoch=1960-01-01");
  const time = new Date("1969-12-31T23:59:58.250Z");
  assert.deepEqual(old.layout.parse(old.newIdAt(time)).time, time);
  const ids = old.newIdsAt("2020-02-03 04:05:06+01:00", 50);
  assert.ok(ids.length === 50 && ascends(ids));
  assert.deepEqual(old.layout.parse(ids[49]).time, new Date("2020-02-03T03:05:06Z"));
});

test("2,000 IDs for one time are distinct", () => {
  const generator = new IdGenerator();
  const ids = Array.from({ length: 2000 }, () => generator.newIdAt("2024-02-01"));
  assert.equal(new Set(ids).size, 2000);
});

test("one list may hold both lengths", () => {
  const ids = Array.from({ length: 100 }, (_, i) => newId(i % 2 ? "16" : undefined));
  assert.ok(ascends(ids));
  for (const id of [...ids, layout.backfill("2024-02-01", 42)]) {
    const { time, exactTime, host, random, tail } = layout.parse(id);
    assert.equal(tail, id.length === 16 ? undefined : BigInt(parseInt(id.slice(16), 36)));
    assert.equal(layout.compose(exactTime, host, random, tail), id);
    assert.equal(layout.fromUuid(layout.toUuid(id)), id);
    const { low, high } = layout.bounds(exactTime, new Date(time.getTime() + 1));
    assert.ok(low <= id && id < high);
  }
  assert.equal(new Layout("16").parse(ids[1]).tail, undefined);
  assert.throws(() => new Layout("16").compose("2024-02-01", 0, 0, 1), /tail/);
});

test("a time with no offset is in UTC, in any zone", () => {
  const generator = new IdGenerator();
  const calls = [
    (time) => layout.backfill(time, 42),
    (time) => layout.floor(time),
    (time) => layout.bounds(time, time),
    (time) => layout.compose(time, 1, 2, 3),
    (time) => layout.candidates(layout.floor("2024-01-31T23:59:59Z"), { latest: time }),
    (time) => generator.newIdAt(time).slice(0, 10),
  ];
  process.env.TZ = "Asia/Tokyo";
  assert.equal(new Date(0).getHours(), 9);
  for (const text of ["2024-02-01", "2024-02-01 00:00:00", "2024-02-01T00:00:00.000"]) {
    for (const call of calls) assert.deepEqual(call(text), call(new Date(Date.UTC(2024, 1, 1))));
  }
});

test("a Date of any year means what its text does", () => {
  const outcome = (time) => {
    try {
      return new Layout("20,unit=s").floor(time);
    } catch (error) {
      assert.equal(error.code, "IDMINT_OUT_OF_RANGE");
      return error.message;
    }
  };
  const texts = {
    "+012345-06-07": "12345-06-07",
    "0012-03-04": "0012-03-04",
    "0000-03-04": "0001-03-04 BC",
    "-000043-03-15": "0044-03-15 BC",
  };
  for (const [iso, text] of Object.entries(texts)) {
    assert.equal(outcome(new Date(`${iso}T00:00:00Z`)), outcome(text));
  }
});

test("an ID comes back from each of its forms", () => {
  const id = "D657BHF6ZI6EZ3A2";
  assert.equal(layout.format(id.toLowerCase()), "D657-BHF6-ZI6E-Z3A2");
  assert.equal(layout.format("d657 bhf6 zi6e z3a2", ""), id);
  assert.match(layout.toWords(id), /^Delta six five seven - Bravo/);
  assert.equal(layout.fromUuid(layout.toUuid(id)), id);
  const { exactTime, host, random, era } = layout.parse(id);
  assert.equal(layout.compose(exactTime, host, random), id);
  assert.equal(era, 0);
  assert.ok(layout.candidates("D657-PHF6-ZI6E-Z3A2", { most: 1000 }).includes(id));
  assert.equal(layout.candidates(id, { most: 3 }).length, 3);
});

test("bounds hold the IDs of their span", () => {
  const { low, high } = layout.bounds(new Date("2024-02-01"), "2024-03-01");
  assert.equal(low, layout.floor("2024-02-01"));
  const inside = layout.backfill("2024-02-29T23:59:59Z", 42);
  assert.ok(low <= inside && inside < high && high <= layout.backfill("2024-03-01", 0n));
  assert.equal(layout.parse(inside).random, 42n);
  const pastTheEra = { code: "IDMINT_OUT_OF_RANGE", message: /era/ };
  assert.throws(() => layout.floor("2100-01-01"), pastTheEra);
  assert.throws(() => layout.bounds("2100-01-01", "2101-01-01"), pastTheEra);
});

test("a generator uses its directory and host, and a reset mends a damaged mark", () => {
  const stateDirectory = pathToFileURL("état-状態");
  const generator = new IdGenerator("16", { stateDirectory, hostname: "web-1" });
  const { scope, directory, hostCode, markName, claimed } = generator.state();
  assert.deepEqual([scope, hostCode, claimed], ["named", layout.hostCode("web-1"), false]);
  assert.match(directory, /état-状態$/);
  assert.ok(generator.newId().includes(hostCode));
  assert.equal(resetState({ stateDirectory }), 0);

  fs.mkdirSync("damaged");
  fs.writeFileSync(`damaged/${markName}`, "x".repeat(4096));
  const open = () => new IdGenerator("16", { stateDirectory: "damaged", hostname: "web-1" });
  assert.throws(open, { code: "IDMINT_DAMAGED" });
  assert.equal(resetState({ stateDirectory: "damaged", layout }), 1);
  assert.ok(open().newId().includes(hostCode));
  const named = new IdGenerator("16", { hostCode: "AB" });
  assert.equal(named.layout.parse(named.newId()).host, BigInt(parseInt("AB", 36)));
});

test("a failure of a new ID is thrown", () => {
  const generator = new IdGenerator("16,unit=s,random=1", { largestLeadMs: 1 });
  const make = () => Array.from({ length: 1000 }, () => generator.newId());
  assert.throws(make, { code: "IDMINT_OUT_OF_RANGE" });
});

test("the permutation gives each value once, and its index back", () => {
  const key = newKey();
  const order = new Permutation(key, -5, 94);
  const indices = [...Array(100).keys()];
  const values = order.valuesAt(indices);
  assert.deepEqual(new Set(values), new Set(indices.map((index) => index - 5)));
  assert.deepEqual(order.indicesOf(values), indices);
  assert.deepEqual(order.valuesAt([]), []);
  assert.throws(() => order.valueAt(100), { code: "IDMINT_OUT_OF_RANGE" });
  assert.equal(new Permutation(Buffer.from(key, "hex"), -5, 94).valueAt(7), values[7]);
  assert.throws(() => new Permutation(key, 0, 2n ** 60n), /bigint: true/);
  const large = new Permutation(key, 0, 2n ** 62n, { bigint: true });
  assert.equal(large.indexOf(large.valueAt(2n ** 61n + 1n)), 2n ** 61n + 1n);
});

test("bad input is refused, with its cause", () => {
  assert.throws(() => layout.parse("nonsense"), IdmintError);
  assert.throws(() => layout.parse("D657BHF6ZI6EZ3A2\0"), { code: "IDMINT_BAD_ID", status: 2 });
  assert.throws(() => newId("17"), { code: "IDMINT_INVALID" });
  assert.throws(() => newId(16), /layout must be a string, not number/);
  assert.throws(() => newId(null), TypeError);
  assert.throws(() => newId("16\0,check"), /NUL/);
  assert.throws(() => new IdGenerator("16", { stateDirectory: "a\ud800" }), /surrogate/);
  assert.throws(() => new IdGenerator("16", { hostcode: "A" }), /no option 'hostcode'/);
  for (const count of [-1, 1.5, NaN, 1e12]) assert.throws(() => newIds(count), RangeError);
  assert.throws(() => layout.floor(new Date("soon")), /invalid Date/);
  assert.throws(() => layout.floor(Date.now()), TypeError);
  assert.throws(() => layout.floor("01/02/2024"), { code: "IDMINT_INVALID" });
  assert.throws(() => layout.backfill("2024-01-01", 2 ** 53), /rounded/);
  assert.throws(() => layout.candidates("D657", { most: 1001 }), IdmintError);
  assert.throws(() => new Permutation(new Uint8Array(15), 1, 2), /15 bytes/);
  assert.throws(() => IdGenerator.prototype.newId.call({}), TypeError);
});
