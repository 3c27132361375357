import { integer, pgTable, text } from "drizzle-orm/pg-core";
import { newId } from "idmint";
import { pool } from "../keys.mjs";

export const customers = pgTable("customer", {
  id: text()
    .primaryKey()
    .$defaultFn(() => newId("20")),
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
