// host_sqlite.cjs DRIVER MODE STORE: commits rows to app.db through the program's own SQLite, and
// between them draws from STORE. It prints each value or refusal.
"use strict";

const fs = require("node:fs");
const { Store } = require("idmint");

const [driver, mode, location] = process.argv.slice(2);
const Database = require(driver).DatabaseSync ?? require(driver);

async function main() {
  const store = new Store(location);
  const database = new Database("app.db");
  database.exec(`PRAGMA busy_timeout = 60000; PRAGMA journal_mode = ${mode}`);
  const draw = () =>
    store
      .openPool("numbers", { largestBlock: 1 })
      .then((pool) => pool.draw())
      .catch((error) => `${error.code}:${/own copy/.test(error.message)}`);
  for (let i = 0; i < 60; i++) {
    const drawn = draw();
    await new Promise(setImmediate);
    database.exec("INSERT INTO orders DEFAULT VALUES");
    fs.writeSync(1, `${await drawn}\n`);
  }
  database.close();
  fs.writeSync(1, `${await draw()}\n`);
}

main();
