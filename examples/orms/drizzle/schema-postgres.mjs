import { sql } from "drizzle-orm";
import { integer, pgTable, text } from "drizzle-orm/pg-core";
import { newId } from "idmint";

export const customers = pgTable("customer", {
  id: text()
    .primaryKey()
    .$defaultFn(() => newId()),
  number: integer()
    .notNull()
    .unique()
    .default(sql`idmint_draw('customers'::text)`),
  referral: text().notNull().unique(),
  name: text().notNull(),
});
