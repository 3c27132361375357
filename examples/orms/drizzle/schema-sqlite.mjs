import { integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import { newId } from "idmint";
import { pool } from "../keys.mjs";

export const customers = sqliteTable("customer", {
  id: text()
    .primaryKey()
    .$defaultFn(() => newId()),
  number: integer()
    .notNull()
    .unique()
    .$defaultFn(() => pool("customers").drawSync()),
  referral: text()
    .notNull()
    .unique()
    .$defaultFn(() => pool("referrals").drawCodeSync()),
  name: text().notNull(),
});
