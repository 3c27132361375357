import { integer, pgTable, text } from "drizzle-orm/pg-core";
import { newId } from "idmint";
import { pool } from "../keys.mjs";

export const customers = pgTable("customer", {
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
