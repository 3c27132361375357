// idmint/portable against the vectors, and against the library through the package's root.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import test from "node:test";
import { CodeFormat, Layout } from "idmint";
import * as portable from "idmint/portable";
import { outcome, tryVectors } from "./vectors.mjs";

const { newId, normalizeCode, parseId } = portable;
const require = createRequire(import.meta.url);
const layout = new Layout();

let seed = 29;
const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
const pick = (choices) => choices[below(choices.length)];
const several = (most, choices) => Array.from({ length: 1 + below(most) }, () => pick(choices));

// Each call gives a copy with a state of its own, as another isolate has.
function freshCopy() {
  for (const name of Object.keys(require.cache))
    if (name.includes("portable")) delete require.cache[name];
  return require("idmint/portable");
}

test("the vectors hold in both kinds of module", () => {
  const files = ["ids", "vectors", "dates"].map((name) =>
    readFileSync(new URL(`${name}.tsv`, import.meta.url), "utf8"),
  );
  for (const copy of [portable, freshCopy()]) {
    const { tried, failed } = tryVectors(copy, ...files);
    assert.deepEqual(failed, []);
    assert.ok(tried > 500);
  }
});

test("under a frozen clock IDs ascend, and no two copies make the same", (t) => {
  const now = Date.parse("2026-03-07T12:00:00.123Z");
  t.mock.timers.enable({ apis: ["Date"], now });
  const ids = Array.from({ length: 100000 }, newId);
  assert.deepEqual([...new Set(ids)].sort(), ids);
  for (const id of [ids[0], ids.at(-1)]) assert.equal(+layout.parse(id).time, now);
  const firsts = Array.from({ length: 50 }, () => freshCopy().newId());
  for (const field of [
    [10, 16],
    [16, 24],
  ])
    assert.ok(new Set(firsts.map((id) => id.slice(...field))).size > 48);

  const counts = {};
  for (const id of ids) for (const one of id.slice(16)) counts[one] = (counts[one] ?? 0) + 1;
  assert.equal(Object.keys(counts).length, 36);
  // Eight deviations. Taking a byte's remainder would put four characters 19 away.
  for (const count of Object.values(counts)) assert.ok(Math.abs(count - 800000 / 36) < 1180);
});

test("an ID has the clock's time in every era, and the fields that the library reads", (t) => {
  const clock = t.mock.method(Date, "now");
  const edge = 3656158440063;
  for (const now of [0, 1772884800123, edge - 1, edge, 36 * edge - 1]) {
    clock.mock.mockImplementation(() => now);
    const id = newId();
    assert.deepEqual(parseId(layout.format(id).toLowerCase()), { id, ...layout.parse(id) });
    assert.deepEqual(parseId(id.slice(0, 16)), {
      id: id.slice(0, 16),
      ...layout.parse(id.slice(0, 16)),
    });
    assert.equal(+parseId(id).time, now);
  }
  for (const now of [-1, 36 * edge]) {
    clock.mock.mockImplementation(() => now);
    for (let i = 0; i < 2; i++) assert.throws(newId, { code: "IDMINT_OUT_OF_RANGE" });
  }
});

test("it takes no randomness on loading, and keeps none for a later millisecond", (t) => {
  const random = t.mock.method(crypto, "getRandomValues");
  t.mock.timers.enable({ apis: ["Date"], now: 1000 });
  const copy = freshCopy();
  for (let calls = 0; calls < 3; calls++) {
    assert.equal(random.mock.callCount(), calls);
    copy.newId();
    t.mock.timers.tick(1);
  }
});

test("a runtime with no crypto is told what to import, and still reads codes", (t) => {
  t.mock.getter(globalThis, "crypto", () => undefined);
  const copy = freshCopy();
  assert.throws(copy.newId, { code: "IDMINT_SYSTEM", message: /react-native-get-random-values/ });
  assert.equal(copy.normalizeCode("gift 7kwm q9xd", "GIFT-****-****"), "GIFT-7KWM-Q9XD");
});

test("other layouts and other types are refused", () => {
  for (const other of ["16", "24,prefix=ord_", new Layout("16")]) {
    assert.throws(() => newId(other), { name: "IdmintError", code: "IDMINT_INVALID" });
    assert.throws(() => parseId(newId(), other), portable.IdmintError);
  }
  for (const call of [() => parseId(null), () => normalizeCode(12, "##"), () => normalizeCode("1")])
    assert.throws(call, { name: "TypeError", message: /must be a string/ });
});

function anyFormat() {
  const dates = below(3) ? [] : ["{yyyy}", "{yy}", "{mm}", "{dd}"];
  const marks = [...pick(["####--.", "####0E-./ ", "###***?aZ7-_.:/ "]), ...dates];
  const letters = [..."0123456789ABCDEFGHIJKLmnopqrstuvwxyz"];
  const own = Array.from({ length: 1 + below(36) }, () => letters.splice(below(letters.length), 1));
  const settings = [
    pick([
      "",
      "alphabet=safe",
      " alphabet = crockford",
      "alphabet=base36",
      `chars=${own.join("")}`,
    ]),
    pick(["", "lower "]),
    pick(["", "", "", "check", "check", `check=${pick(["luhn", "damm", "verhoeff", "mod97"])}`]),
    below(20) ? "" : pick(["check", "lower", "chars=aA", "chars=AB", "lower=", " "]),
  ];
  const padding = below(20) ? "" : pick("?-x").repeat(pick([55, 120, 245]));
  const text = [
    several(pick([6, 10, 30]), marks).join("") + padding,
    ...settings.filter(Boolean),
  ].join();
  return below(10) ? text : slipped(text, ",={}#!\n");
}

function slipped(text, extras) {
  const at = below(text.length + 1);
  return text.slice(0, at) + (below(4) ? pick(extras) : "") + text.slice(at + below(2));
}

function asTyped(code) {
  let text = pick([
    code,
    code.toLowerCase(),
    code.replace(/[\W_]/g, ""),
    code.replace(/[-./]/g, pick("-./ ")),
  ]);
  while (below(2))
    text = slipped(
      text,
      pick([
        "..--/:E0 ",
        "0123456789oilOILxß\u0131",
        "+,'\"}\t\xa0\xad\u200b\u200c\u2013\u30fc\uff17\uff0e",
      ]),
    );
  const [start, end] = below(2)
    ? ["", ""]
    : pick(["''", "{}", "\u201e\u201c", "- ", ["", ".0"], ["", ".000"], ["", "0"]]);
  return start + text + end;
}

test("it takes and refuses what the library does", () => {
  const verdict = (call) => outcome(call).replace(/^(IDMINT_\w+) [^]*/, "$1");
  const counts = { IDMINT_INVALID: 0, IDMINT_BAD_CODE: 0, read: 0 };
  for (let i = process.env.IDMINT_LONG ? 200000 : 3000; i > 0; i--) {
    const text = anyFormat();
    const format = outcome(() => new CodeFormat(text));
    if (typeof format === "string") {
      assert.equal(
        verdict(() => normalizeCode("1", text)),
        "IDMINT_INVALID",
        text,
      );
      counts.IDMINT_INVALID++;
      continue;
    }
    const date = new Date(below(150000) * 86400000).toISOString().slice(0, 10);
    const value = BigInt(below(2 ** 31)) ** 2n % format.capacity;
    const code = format.write(value, text.includes("{") ? { date } : {});
    assert.equal(normalizeCode(code, text), code);
    for (let j = 0; j < 10; j++) {
      const typed = asTyped(code);
      const expected = verdict(() => format.normalize(typed));
      assert.equal(
        verdict(() => normalizeCode(typed, text)),
        expected,
        JSON.stringify([typed, text]),
      );
      counts[expected in counts ? expected : "read"]++;
    }
  }
  assert.ok(Math.min(...Object.values(counts)) > 300, JSON.stringify(counts));
});
