import { isPostgres, url } from "../keys.mjs";

const { drizzle } = await import(`drizzle-orm/${isPostgres ? "node-postgres" : "better-sqlite3"}`);
const { customers } = await import(`./schema-${isPostgres ? "postgres" : "sqlite"}.mjs`);
const database = drizzle(url);

export async function addCustomer(name) {
  const [customer] = await database.insert(customers).values({ name }).returning();
  return customer;
}
