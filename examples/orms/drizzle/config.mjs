// npx drizzle-kit push --config drizzle/config.mjs
import { defineConfig } from "drizzle-kit";
import { isPostgres, url } from "../keys.mjs";

export default defineConfig({
  dialect: isPostgres ? "postgresql" : "sqlite",
  schema: `drizzle/schema-${isPostgres ? "postgres" : "sqlite"}.mjs`,
  out: "drizzle/migrations",
  dbCredentials: { url },
  // Without these, push drops whatever it finds that the schema does not have.
  schemaFilter: ["public"],
  tablesFilter: ["!idmint_*"],
});
