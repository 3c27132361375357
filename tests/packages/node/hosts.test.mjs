// The package as a guest: of the event loop, the memory and a test runner's sandbox.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname } from "node:path";
import { test } from "node:test";
import vm from "node:vm";
import { CodeFormat, Hider, IdGenerator, Layout, newKey, Permutation, Store } from "idmint";

test("the event loop turns while many codes are made", async () => {
  const store = new Store(":memory:");
  for (const scope of [undefined, "a"]) {
    await store.createCodePool(`p${scope}`, "N-#####", { scoped: Boolean(scope) });
    const pool = await store.openPool(`p${scope}`);
    // The store has answered once a later call has had its turn. All after that is JavaScript's.
    let codes;
    pool.drawCodes(100_000, { scope }).then((drawn) => (codes = drawn));
    await pool.giveBack();
    assert.equal(codes, undefined);
    while (!codes) await new Promise(setImmediate);
    assert.equal(new Set(codes).size, 100_000);
    assert.ok(codes.every((code) => /^N-\d{5}$/.test(code)));
  }
});

test("layouts, formats, hiders and permutations take no memory for long", () => {
  const key = newKey();
  const made = (i) => [
    new CodeFormat(`A${i}-###`),
    new Hider(`A${i}-###`, key),
    new Permutation(key, 0, i + 9),
  ];
  const uses = ([format, hider, order]) => [format.write(7), hider.hide(7), order.valueAt(7)];
  const first = made(0);
  const expected = uses(first);
  const layout = new Layout();
  const before = process.memoryUsage.rss();
  for (let i = 1; i < 3000; i++) (made(i), new Layout(), new Layout("16"));
  assert.ok(process.memoryUsage.rss() - before < 100e6);
  assert.deepEqual(uses(first), expected);
  assert.equal(layout.format("d657bhf6zi6ez3a2"), "D657-BHF6-ZI6E-Z3A2");
});

test("nor do generators, which go on where they were", () => {
  const [plain, stopped] = [new IdGenerator("16"), new IdGenerator("16")];
  stopped.setClock("2012-05-21");
  const early = [plain.newId(), stopped.newId()];
  const before = process.memoryUsage.rss();
  for (let i = 0; i < 4000; i++) new IdGenerator().newId();
  assert.ok(process.memoryUsage.rss() - before < 60e6);
  assert.ok(plain.newId() > early[0] && plain.newIds(1)[0] > early[0]);
  assert.ok(stopped.newId() > early[1] && stopped.newId() < early[0]);
});

test("in a sandbox, as under Jest, a time is the sandbox's Date", () => {
  const context = vm.createContext({ process, Buffer, URL, queueMicrotask });
  const modules = new Map();
  function load(file) {
    if (modules.has(file)) return modules.get(file).exports;
    const module = { exports: {} };
    modules.set(file, module);
    const outer = createRequire(file);
    const require = (name) => (name.endsWith(".js") ? load(outer.resolve(name)) : outer(name));
    const names = ["module", "require", "__dirname"];
    const body = vm.compileFunction(readFileSync(file, "utf8"), names, { parsingContext: context });
    body(module, require, dirname(file));
    return module.exports;
  }
  const { Layout, newId } = load(createRequire(import.meta.url).resolve("idmint"));
  assert.ok(new Layout().parse(newId()).time instanceof vm.runInContext("Date", context));
});
