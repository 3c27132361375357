// On an SQLite file, or the store in $TEST_STORE. vectors.tsv is a copy of the one in tests/code.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { CodeFormat, Hider, newKey, Permutation, Store } from "idmint";

const store = new Store(process.env.TEST_STORE ?? "codes.db");
after(() => store.close());

let pools = 0;
async function newPool(format, settings, options) {
  const name = `codes-${++pools}`;
  await store.createCodePool(name, format, settings);
  return store.openPool(name, options);
}

const BIG = { bigint: true };
const BAD_CODE = { code: "IDMINT_BAD_CODE", status: 13 };
const OUT_OF_RANGE = { code: "IDMINT_OUT_OF_RANGE" };
const failure = (code, part) => (error) => error.code === code && error.message.includes(part);

const KINDS = {
  write(format, key, number, text) {
    assert.equal(new CodeFormat(format).write(BigInt(number)), text);
    assert.equal(new CodeFormat(format, BIG).read(text), BigInt(number));
  },
  range(format, key, number) {
    assert.throws(() => new CodeFormat(format).write(BigInt(number)), OUT_OF_RANGE);
    const hider = new Hider(format, newKey(), BIG);
    assert.throws(() => hider.hide(BigInt(number)), OUT_OF_RANGE);
  },
  read(format, key, number, text, result) {
    assert.equal(new CodeFormat(format, BIG).read(text), BigInt(number));
    assert.equal(new CodeFormat(format).normalize(text), result);
  },
  bad_code(format, key, number, text, result) {
    const opened = new CodeFormat(format, BIG);
    assert.throws(() => opened.read(text), failure("IDMINT_BAD_CODE", result));
    assert.throws(() => opened.normalize(text), failure("IDMINT_BAD_CODE", result));
  },
  bad_format(format, key, number, text, result) {
    assert.throws(() => new CodeFormat(format), failure("IDMINT_INVALID", result));
  },
  hide(format, key, number, text) {
    assert.equal(new Hider(format, key, BIG).hide(BigInt(number)), text);
    assert.equal(new Hider(format, Buffer.from(key, "hex"), BIG).reveal(text), BigInt(number));
  },
};

const REFUSED = ["bad_code", "secret", "padded", "misfit", "lost"];
const vectors = readFileSync(new URL("vectors.tsv", import.meta.url), "utf8")
  .split("\n")
  .slice(1, -1)
  .map((line) => line.split("\t"));

test("the vectors", () => {
  const kinds = new Set([...Object.keys(KINDS), ...REFUSED]);
  assert.deepEqual(new Set(vectors.map(([kind]) => kind)), kinds);
  for (const [kind, ...row] of vectors.filter(([kind]) => kind in KINDS)) {
    assert.doesNotThrow(() => KINDS[kind](...row), row.join(" "));
  }
});

async function checkInAPool(kind, format, key, number, text, result) {
  const only = number === "-" ? 0n : BigInt(number);
  const pool = await newPool(format, { min: only, max: only }, BIG);
  const recover = () => pool.exclude([text], { skipMisfits: true, dryRun: true });
  const refusal = (part) => (error) =>
    failure("IDMINT_BAD_CODE", part)(error) &&
    !(kind === "secret" && /J4CH|BKDT|DP5|7391/.test(error.message));
  if (kind === "read") {
    assert.equal((await pool.exclude([text], { dryRun: true })).added, 1n);
    await pool.draw();
    await pool.release([text]);
    assert.equal(await pool.draw(), only);
  } else {
    const expected = refusal(kind === "bad_code" || kind === "secret" ? result : "");
    assert.throws(() => pool.format.read(text), expected);
    await assert.rejects(pool.exclude([text]), expected);
    await assert.rejects(pool.release([text]), expected);
    await assert.rejects(pool.locate(text), expected);
  }
  if (kind === "padded") assert.equal((await recover()).added, 1n);
  if (kind === "misfit") assert.equal((await recover()).misfits, 1n);
  if (kind === "lost") await assert.rejects(recover(), refusal(result));
  await pool.close();
}

test("the vectors through a pool", async (context) => {
  for (const row of vectors.filter(([kind]) => kind === "read" || REFUSED.includes(kind))) {
    await context.test(row.join(" "), () => checkInAPool(...row));
  }
});

test("a format describes itself, and takes all of a text", () => {
  const text = "A-##??,chars=xyz";
  const format = new CodeFormat(text);
  assert.deepEqual(
    { ...format },
    { text, alphabet: "xyz", length: 6, capacity: 100n, variants: 9 },
  );
  assert.equal(format.read("a07xy"), 7);
  for (const code of ["a07xy\0", `a07xy${" ".repeat(5000)}z`, "a07x\ud800", ""]) {
    assert.throws(() => format.read(code), BAD_CODE);
  }
  assert.throws(() => format.read(7), TypeError);
  assert.throws(() => format.write("7"), TypeError);
  assert.throws(() => format.write(2n ** 64n + 7n), RangeError);
  assert.throws(() => new CodeFormat("##\0#"), RangeError);
});

test("a hider refuses foreign codes, random places and bad keys", () => {
  const key = newKey();
  const customers = new Hider(new CodeFormat("cus_********,lower"), key);
  assert.equal(customers.reveal(customers.hide(42).toUpperCase()), 42);
  assert.throws(() => customers.reveal(new Hider("ord_********,lower", key).hide(42)), BAD_CODE);
  assert.throws(() => new Hider("**??", key), { code: "IDMINT_INVALID", message: /cannot hide/ });
  assert.throws(() => new Hider("****", "abc"), { code: "IDMINT_INVALID" });
  assert.throws(() => new Hider("****", undefined), TypeError);
});

test("numbers that could be rounded are refused from the start", async () => {
  const large = "*".repeat(13);
  const needsBigint = { ...OUT_OF_RANGE, message: /bigint: true/ };
  assert.throws(() => new CodeFormat(large).read("2".repeat(13)), needsBigint);
  assert.throws(() => new Hider(large, newKey()), needsBigint);
  await assert.rejects(newPool(large), needsBigint);
  const pool = await newPool(large, {}, BIG);
  assert.equal((await pool.locate(await pool.drawCode())).state, "used");
  const narrow = await newPool(large, { max: 9 });
  assert.equal((await narrow.exclude(["Z".repeat(13)])).outside, 1);
});

test("a pool issues each code once, in the order of its key", async () => {
  const key = newKey();
  const pool = await newPool("INV-###", { key, min: 100 });
  const codes = [await pool.drawCode(), pool.drawCodeSync(), ...pool.drawCodesSync(8)];
  codes.push(...(await pool.drawCodes(890)));
  const order = new Permutation(key, 100, 999).valuesAt(codes.keys());
  assert.equal(codes.join(), order.map((number) => `INV-${number}`).join());
  await assert.rejects(pool.drawCode(), { code: "IDMINT_EXHAUSTED" });
  assert.throws(() => store.createCodePoolSync("wide", "###", { max: 1000 }), /holds 0 to 999/);
});

test("a pool of numbers gives no code, and loses nothing by being asked", async () => {
  await store.createPool("plain", 1, 9);
  const pool = await store.openPool("plain");
  await assert.rejects(pool.drawCode(), /has no code format/);
  assert.throws(() => pool.drawCodesSync(2), /has no code format/);
  await assert.rejects(pool.exclude(["1"], { skipMisfits: true }), TypeError);
  const { used, format } = await pool.status();
  assert.deepEqual([used, format, pool.format], [0, undefined, undefined]);
});

test("old codes are excluded as text, and misfits fail or are counted", async () => {
  const pool = await newPool("V-###-??,check");
  const old = Array.from({ length: 600 }, (_, number) => pool.format.write(number));
  const typed = [...old.map((code) => code.toLowerCase().replace("-", " ")), "SUMMER2019", ""];
  await assert.rejects(pool.exclude(typed), { ...BAD_CODE, message: /^item 601: the text / });
  assert.equal((await pool.status()).excluded, 0);
  const { added, misfits } = await pool.exclude(typed, { skipMisfits: true });
  const { format, guessChance } = await pool.status();
  assert.deepEqual([added, misfits, format], [600, 2, "V-###-??,check"]);
  assert.ok(Math.abs(guessChance - 0.6 / 27 ** 2) < 1e-12);
  const rest = await pool.drawCodes(400);
  assert.equal(new Set([...old, ...rest].map((code) => pool.format.read(code))).size, 1000);

  await pool.release([rest[0].toLowerCase()]);
  assert.equal((await pool.locate(rest[0])).state, "released");
  await assert.rejects(pool.release([rest[1], "V-1"]), BAD_CODE);
  assert.equal((await pool.drawCode()).slice(0, 5), rest[0].slice(0, 5));
});

test("a long list of codes arrives whole, whatever is in its text", async () => {
  const pool = await newPool("V-#####");
  const codes = Array.from({ length: 20_000 }, (_, number) => pool.format.write(number));
  const odd = ['old","older', "old\\", "old\0", "\ud800"];
  const report = await pool.exclude([...odd, ...codes], { skipMisfits: true, dryRun: true });
  assert.deepEqual([report.added, report.misfits], [20_000, 4]);
  assert.equal((await pool.exclude([])).added, 0);
});

test("codes from an integer column are never passed over", async () => {
  const pool = await newPool("#######,check=luhn");
  const code = pool.format.write(4711);
  const skip = { skipMisfits: true };
  await assert.rejects(pool.exclude([Number(code)], skip), /must be a string/);
  await assert.rejects(pool.release([4711]), /must be a string/);
  await assert.rejects(pool.exclude([String(Number(code))]), BAD_CODE);
  assert.equal((await pool.exclude([String(Number(code))], skip)).misfits, 0);
  assert.equal((await pool.locate(code)).state, "excluded");
  assert.equal((await pool.exclude([`${Number(code)}.0`], skip)).known, 1);
});

test("making a pool again is harmless only if it is the same pool", async () => {
  const again = { ifNotExists: true };
  const pool = await newPool("##");
  await pool.drawCodes(100);
  await store.createCodePool(pool.name, "##", again);
  await assert.rejects(pool.drawCode(), { code: "IDMINT_EXHAUSTED" });
  await assert.rejects(store.createCodePool(pool.name, "##"), { code: "IDMINT_EXISTS" });
  await assert.rejects(store.createPool(pool.name, 0, 99, again), { code: "IDMINT_EXISTS" });
  for (let i = 0; i < 2; i++) store.createPoolSync("twice", 0, 99, again);
});
