#!/usr/bin/env node
// Runs the command, which is the C program in this package.
"use strict";

const { spawn } = require("node:child_process");
const path = require("node:path");

const program = path.join(require("./platform.js").load().folder, "idmint-command");
// Other users can read a process's arguments, and these may hold a password.
process.title = "idmint";
const child = spawn(program, process.argv.slice(2), { stdio: "inherit" });
// The command gives back the values that it has not written, and then ends by the signal.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  process.on(signal, (name) => child.kill(name));
}
child.on("exit", (status, signal) => {
  if (!signal) process.exit(status);
  process.removeAllListeners(signal);
  process.kill(process.pid, signal);
});
