// Finding and loading the compiled files for this system. A bundler may have moved this code away
// from them, and must not rewrite how they are loaded, so `require` is made anew for that.
"use strict";

const fs = process.getBuiltinModule("node:fs");
const path = process.getBuiltinModule("node:path");
const { createRequire } = process.getBuiltinModule("node:module");

const SYSTEMS = { darwin: "osx", win32: "win" };
const TARGET = `${SYSTEMS[process.platform] ?? process.platform}-${process.arch}`;

function nativeFolder() {
  const places = [
    () => path.join(__dirname, "..", "native"),
    () => installedFor(fs.realpathSync(process.argv[1])),
    () => installedFor(path.resolve("package.json")),
  ];
  for (const place of places) {
    try {
      if (fs.statSync(path.join(place(), "postgres.json")).isFile()) return place();
    } catch (error) {
      // Deno's, which says what right to give.
      if (/NotCapable|PermissionDenied/.test(error.name)) throw error;
    }
  }
  throw new Error(
    "idmint cannot find its addon, which no bundle can hold. Deploy node_modules/idmint with the " +
      "program (esbuild: --external:idmint; Next.js: outputFileTracingIncludes: " +
      "{ '/**': ['node_modules/idmint/**'] }), or import idmint/portable. " +
      "If idmint came from git, install it again and let its prepare script run",
  );
}

function installedFor(program) {
  const manifest = createRequire(program).resolve("idmint/package.json");
  return path.join(manifest, "../bindings/node/native");
}

// Gives the addon, and the folder that it came from.
function load() {
  const native = nativeFolder();
  const targets = fs.readdirSync(native).filter((name) => !name.includes("."));
  const problems = [];
  // Trying is the one test for musl that needs no further right in Deno: glibc refuses its addon.
  for (const target of new Set([TARGET.replace("linux", "linux-musl"), TARGET])) {
    if (!targets.includes(target)) continue;
    const folder = path.join(native, target);
    const file = path.join(folder, "idmint.node");
    try {
      return { addon: createRequire(file)(file), folder };
    } catch (error) {
      problems.push(error.message);
    }
  }
  if (problems.length) throw new Error(`idmint cannot load its addon: ${problems.join("; ")}`);
  throw new Error(`idmint has no addon for ${TARGET}; it has them for ${targets.join(", ")}`);
}

module.exports = { load, TARGET };
