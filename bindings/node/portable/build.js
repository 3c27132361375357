// Compiles idmint/portable into the folder `portable` of the folder that is named, as both kinds of
// module. scripts/lint-node checks its types.
"use strict";

const fs = require("node:fs");
const path = require("node:path");
const ts = require("typescript");

for (const [folder, module, type] of [
  ["esm", "es2020", "module"],
  ["cjs", "commonjs", "commonjs"],
]) {
  const out = path.join(process.argv[2], "portable", folder);
  const write = (name, text) => fs.writeFileSync(path.join(out, name), text);
  fs.mkdirSync(out, { recursive: true });
  write("package.json", JSON.stringify({ type, sideEffects: false }));
  for (const name of fs.readdirSync(__dirname).filter((file) => file.endsWith(".ts"))) {
    const source = fs.readFileSync(path.join(__dirname, name), "utf8");
    const compilerOptions = { module, target: "es2020", removeComments: true };
    write(name.replace(/ts$/, "js"), ts.transpile(source, compilerOptions));
    write(name.replace(/ts$/, "d.ts"), ts.transpileDeclaration(source, {}).outputText);
  }
}
