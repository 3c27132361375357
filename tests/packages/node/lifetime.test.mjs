// Workers and the collector. It needs --expose-gc. Only workers load idmint at first.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createRequire } from "node:module";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { Worker } from "node:worker_threads";

function start(work, options) {
  const entry = JSON.stringify(createRequire(import.meta.url).resolve("idmint"));
  const code = `(${work})(require(${entry}), require("node:worker_threads").parentPort)`;
  return new Worker(code, { eval: true, ...options });
}

async function resultOf(worker) {
  const [[result], [status]] = await Promise.all([once(worker, "message"), once(worker, "exit")]);
  assert.equal(status, 0);
  return result;
}

async function used(name) {
  const { Store } = await import("idmint");
  const store = new Store("pools.db");
  const status = await (await store.openPool(name)).status();
  await store.close();
  return status.used;
}

test("workers share the mark and a pool, and give back their blocks", async () => {
  await resultOf(
    start(async ({ Store }, parent) =>
      parent.postMessage(await new Store("pools.db").createPool("shared", 1, 1e6)),
    ),
  );
  const work = async ({ newId, Store }, parent) => {
    const pool = await new Store("pools.db").openPool("shared");
    const made = [];
    for (let i = 0; i < 500; i++) made.push(newId(), await pool.draw());
    parent.postMessage(made);
  };
  const made = await Promise.all([1, 2, 3].map(() => resultOf(start(work))));
  assert.equal(new Set(made.flat()).size, 3000);
  assert.equal(await used("shared"), 1500);
});

test("a worker's own environment counts", async () => {
  const work = ({ IdGenerator }, parent) => parent.postMessage(new IdGenerator().state().directory);
  assert.match(await resultOf(start(work, { env: { IDMINT_STATE: "its-own" } })), /its-own$/);
});

test("a worker may be terminated at any moment", async () => {
  const work = async ({ Layout, newId, Store }, parent) => {
    const pool = await new Store("pools.db").openPool("shared", { largestBlock: 8 });
    for (;;) {
      new Layout().parse(newId());
      parent.postMessage([await pool.draw(), pool.drawSync(), ...(await pool.drawMany(3))]);
      pool.status();
    }
  };
  const values = [];
  for (let delay = 0; delay < 12; delay++) {
    const worker = start(work).on("message", (drawn) => values.push(...drawn));
    await once(worker, delay < 2 ? "online" : "message");
    await setTimeout(delay);
    assert.equal(await worker.terminate(), 1);
  }
  assert.ok(values.length >= 50);
  assert.equal(new Set(values).size, values.length);
  // Each loses at most the values of one message.
  assert.ok((await used("shared")) - 1500 - values.length <= 12 * 5);
});

test("a worker's end leaves the blocks of other threads alone", async () => {
  const { Store } = await import("idmint");
  const store = new Store("pools.db");
  await store.createPool("apart", 1, 1e6);
  const pool = await store.openPool("apart");
  for (let i = 0; i < 100; i++) await pool.draw();
  const before = await used("apart");
  assert.ok(before > 100);
  const work = async ({ Store }, parent) =>
    parent.postMessage(await (await new Store("pools.db").openPool("apart")).draw());
  await resultOf(start(work));
  assert.equal(await used("apart"), before + 1);
  await store.close();
});

test("a pool outlives its collected neighbours, which give back their blocks", async () => {
  const { Store } = await import("idmint");
  await new Store("pools.db").createPool("collected", 1, 1e6);
  const kept = await new Store("pools.db").openPool("collected");
  await (async () => {
    const pool = await new Store("pools.db").openPool("collected");
    for (let i = 0; i < 100; i++) await pool.draw();
    assert.ok((await used("collected")) > 100);
  })();
  for (let tries = 0; (await used("collected")) > 100; tries++) {
    assert.ok(tries < 200, "the block was never given back");
    globalThis.gc();
    await setTimeout(10);
  }
  globalThis.gc();
  await setTimeout(10);
  assert.equal((await kept.drawMany(5)).length, 5);
});
