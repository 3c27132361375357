import { drawCode } from "idmint/pg";
import { isPostgres, url } from "../keys.mjs";

const { drizzle } = await import(`drizzle-orm/${isPostgres ? "node-postgres" : "better-sqlite3"}`);
const { customers } = await import(`./schema-${isPostgres ? "postgres" : "sqlite"}.mjs`);
const database = drizzle(url);

export async function addCustomer(name) {
  if (!isPostgres) return database.insert(customers).values({ name }).returning().get();
  const [customer] = await database.transaction(async (transaction) => {
    const referral = await drawCode(transaction, "referrals");
    return transaction.insert(customers).values({ name, referral }).returning();
  });
  return customer;
}
