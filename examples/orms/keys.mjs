// What the three applications share. $DATABASE_URL is postgresql://... or an SQLite file's path.
import { Store } from "idmint";

export const url = process.env.DATABASE_URL ?? "shop.db";
export const isPostgres = /^postgres(ql)?:/.test(url);

// An SQLite driver may have its own copy of SQLite, so the pools get a file of their own.
export const store = new Store(isPostgres ? url : `${url}.pools`);

// Opened at first use, because migration tools load the models before any pool exists.
const pools = new Map();
export function pool(name) {
  if (!pools.has(name)) pools.set(name, store.openPoolSync(name));
  return pools.get(name);
}
