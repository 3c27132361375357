// `import` loads this file too, so a program that mixes it with `require` has one instance.
"use strict";

const { call, IdmintError } = require("./addon.js");
const { CodeFormat, Hider } = require("./code.js");
const { IdGenerator, newId, newIds, resetState, setClock } = require("./generator.js");
const { Layout } = require("./layout.js");
const { newKey, Permutation } = require("./permutation.js");
const { Pool } = require("./pool.js");
const { Store } = require("./store.js");

const { version } = call("version");

function afterSnapshot() {
  call("after_snapshot");
}

module.exports = {
  afterSnapshot,
  CodeFormat,
  Hider,
  IdGenerator,
  IdmintError,
  Layout,
  newId,
  newIds,
  newKey,
  Permutation,
  Pool,
  resetState,
  setClock,
  Store,
  version,
};
