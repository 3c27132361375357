import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { IdGenerator, IdmintError, Layout, newId } from "idmint";

const calls = {
  at: (layout, text, key) => layout.backfill(text, BigInt(key)),
  time: (layout, text) => layout.parse(text).exactTime,
  format: (layout, text) => layout.format(text),
  words: (layout, text) => layout.toWords(text),
  to_uuid: (layout, text) => layout.toUuid(text),
  from_uuid: (layout, text) => layout.fromUuid(text),
};

function answer(call, layout, text, key) {
  try {
    return calls[call](new Layout(layout), text, key);
  } catch (error) {
    if (error instanceof IdmintError) return "-";
    throw error;
  }
}

test("the vectors", () => {
  const lines = fs.readFileSync(process.env.ID_VECTORS, "utf8").split(/\r?\n/).slice(1, -1);
  assert.ok(lines.length > 100);
  for (const line of lines) {
    const row = line.split("\t");
    assert.equal(answer(...row), row.at(-1), line);
  }
});

test("every ID has the longest prefix whole", () => {
  const layout = new Layout(`public,prefix=${"x".repeat(43)}_`);
  const generator = new IdGenerator(layout);
  const { low, high } = layout.bounds("2026-01-01", "2027-01-01");
  const ids = [newId(layout), generator.newId(), ...generator.newIds(40), low, high];
  ids.push(...generator.newIdsAt(new Date(), 2), ...layout.candidates(ids[0].slice(0, -1)));
  assert.ok(ids.lastIndexOf(ids[0]) > 0);
  for (const id of ids) {
    assert.equal(id.length, 64);
    assert.equal(layout.format(id.toUpperCase(), ""), id);
  }
});
