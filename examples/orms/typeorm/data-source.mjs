// npx tsc -p typeorm && npx typeorm schema:sync -d typeorm/data-source.mjs
import { DataSource } from "typeorm";
import { isPostgres, url } from "../keys.mjs";
import { Customer } from "./customer.mjs";

export default new DataSource({
  ...(isPostgres ? { type: "postgres", url } : { type: "better-sqlite3", database: url }),
  entities: [Customer],
});
