// clients.mjs KIND URL: idmint/pg through one kind of client, on an empty database.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { draw, drawCode, drawCodes, drawMany, IdmintError, install } from "idmint/pg";
import pg from "pg";

const [kind, connectionString] = process.argv.slice(2);
// As many programs do, at the price of rounding.
pg.types.setTypeParser(20, Number);
const pool = new pg.Pool({ connectionString });

const CLIENTS = {
  pg: async () => [
    pool,
    async (work) => {
      const client = await pool.connect();
      await client.query("BEGIN");
      await work(client).finally(() => client.query("ROLLBACK").then(() => client.release()));
    },
  ],
  async drizzle() {
    const database = (await import("drizzle-orm/node-postgres")).drizzle(pool);
    return [database, (work) => database.transaction(work)];
  },
  async typeorm() {
    const { DataSource } = await import("typeorm");
    const source = await new DataSource({
      type: "postgres",
      url: connectionString,
      extra: { allowExitOnIdle: true },
    }).initialize();
    return [source.manager, (work) => source.transaction(work)];
  },
  async kysely() {
    const { Kysely, PostgresDialect } = await import("kysely");
    const database = new Kysely({ dialect: new PostgresDialect({ pool }) });
    return [database, (work) => database.transaction().execute(work)];
  },
};
const [client, inTransaction] = await CLIENTS[kind]();
const fails = (call, code, part = "") =>
  assert.rejects(call, (error) => {
    assert.deepEqual([error instanceof IdmintError, error.code], [true, `IDMINT_${code}`]);
    return error.message.includes(part) && error.message.length < 300;
  });

await fails(draw(client, "small"), "NOT_FOUND", "install()");
await Promise.all([install(client), install(client)]);
await pool.query(readFileSync(new URL("pools.sql", import.meta.url), "utf8"));
await install(client);

await fails(drawMany(client, "small", 6), "EXHAUSTED", "5 values left");
const small = [await draw(client, "small"), ...(await drawMany(client, "small", 4))];
assert.deepEqual(small.sort(), [1, 2, 3, 4, 5]);
assert.deepEqual(await drawMany(client, "small", 0), []);
await fails(draw(client, "small"), "EXHAUSTED", "small");
assert.equal((await draw(client, "large", { bigint: true })) >> 2n, 2n ** 61n - 1n);
await fails(draw(client, "large"), "OUT_OF_RANGE", "922337203685477580");

const scope = "ü'\\ $1 ? %s; --";
const undone = inTransaction(async (transaction) => {
  await drawMany(transaction, "tills", 3, { scope });
  throw new Error("undo");
});
await assert.rejects(undone, /undo/);
assert.deepEqual((await drawMany(client, "tills", 3, { scope })).sort(), [1, 2, 3]);
assert.deepEqual((await pool.query("SELECT scope FROM idmint_scopes('tills')")).rows, [{ scope }]);
assert.match(await drawCode(client, "orders", { scope: 7, date: "2031-12-31" }), /^O-2031-\d$/);
assert.equal(new Set(await drawCodes(client, "days", 10, { date: "2031-12-31" })).size, 10);
assert.match(await drawCode(client, "days"), /^\d{8}-\d$/);

await fails(draw(client, "absent"), "NOT_FOUND", "absent");
await fails(draw(client, "tills"), "INVALID", "scope");
await fails(drawCode(client, "small"), "INVALID");
for (const date of ["today", "2031-02-30"])
  await fails(drawCode(client, "days", { date }), "INVALID");
await assert.rejects(drawCode(client, "days", { date: new Date() }), /time zone/);

// A proxy that keeps every answer.
const kept = new Map();
const proxy = { query: (sql) => kept.get(sql) ?? kept.set(sql, pool.query(sql)).get(sql) };
const twice = [await draw(proxy, "tills", { scope: 1 }), await draw(proxy, "tills", { scope: 1 })];
assert.notEqual(twice[0], twice[1]);

const conflict = Object.assign(new Error("try again"), { code: "40001" });
await assert.rejects(
  draw({ query: () => Promise.reject(conflict) }, "p"),
  (error) => error === conflict,
);
assert.ok(
  !Object.keys(createRequire(import.meta.url).cache).some((file) => file.endsWith(".node")),
);
await pool.end();
