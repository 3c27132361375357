// Run it with your migrations, before those that make the tables.
import { install } from "idmint/pg";
import { isPostgres, store, url } from "./keys.mjs";

if (isPostgres) {
  const { Client } = await import("pg");
  const client = new Client(url);
  await client.connect();
  await install(client);
  await client.query(`SELECT
    idmint_pool_create('customers', 100000, 999999, if_not_exists => true),
    idmint_code_pool_create('referrals', 'REF-****-????,check', if_not_exists => true)`);
  await client.end();
} else {
  await store.createPool("customers", 100000, 999999, { ifNotExists: true });
  await store.createCodePool("referrals", "REF-****-????,check", { ifNotExists: true });
}
