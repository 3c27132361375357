// npm runs this when it installs from git. It builds the addon and the command for this machine.
"use strict";

const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { TARGET } = require("./lib/platform.js");

const root = path.join(__dirname, "../..");
const work = path.join(root, "build", `npm-${TARGET}`);

function cmake(...words) {
  const { error, status } = spawnSync("cmake", words, { stdio: "inherit" });
  if (error) {
    const advice = fs.readFileSync(path.join(root, "packaging/build-tools.txt"));
    console.error(`Building idmint from source needs CMake (${error.message}). ${advice}`);
  }
  if (status !== 0) process.exit(1);
}

const headers = path.dirname(require.resolve("node-api-headers/package.json"));
const settings = ["-DIDMINT_FORM=packaged", `-DNODE_API_HEADERS:PATH=${headers}`];
// Visual Studio, which would be the default, cannot compile it.
if (process.platform === "win32") settings.push("-GNinja");
cmake("-S", root, "-B", work, ...settings);
cmake("--build", work, "--parallel", String(os.availableParallelism()));
cmake("--install", work, "--prefix", path.join(__dirname, "native", TARGET));
