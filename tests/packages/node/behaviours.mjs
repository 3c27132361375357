// behaviours.mjs STORE: answers the lines that tests/behaviours/tool_library.c does, through the package.
import { createInterface } from "node:readline";
import { IdmintError, Store } from "idmint";

const store = new Store(process.argv[2], { timeLimitMs: 120_000 });
const unlessDash = (word, convert = String) => (word === "-" ? undefined : convert(word));
const pairs = (record) =>
  Object.entries(record).map(
    ([key, value]) => `${key}=${typeof value === "boolean" ? +value : value}`,
  );

function settingsOf([warnBelow, neverLow, grows, growTo]) {
  return {
    warnBelow: warnBelow !== "0" || neverLow === "1" ? BigInt(warnBelow) : undefined,
    growTo: grows === "1" ? BigInt(growTo) : undefined,
  };
}

async function exclude(pool, values, options) {
  return pairs(await pool.exclude(values, options));
}

async function locate(pool, value, where) {
  const { state, range, position, reached } = await pool.locate(value, where);
  return [state, ...(range ? pairs({ position, reached }) : [])];
}

const STORE_VERBS = {
  create(name, [low, high, format, key, ...rest], { scoped }) {
    const settings = { key: unlessDash(key), scoped: scoped === "1", ...settingsOf(rest) };
    const [min, max] = [unlessDash(low, BigInt), unlessDash(high, BigInt)];
    if (format === "-") return store.createPool(name, min, max, settings);
    return store.createCodePool(name, format, { ...settings, min, max });
  },
  drop: (name) => store.dropPool(name),
  forget: (name) => store.dropPool(name, { forget: true }),
};

const POOL_VERBS = {
  draw: (pool, [count], where) => pool.drawMany(Number(count), where),
  draw_code: (pool, [count], where) => pool.drawCodes(Number(count), where),
  async watch(pool, [count], where, warnings) {
    for (let i = 0; i < count; i++) await pool.draw(where);
    return warnings;
  },
  async status(pool, words, where) {
    const { values, warnBelow, growTo = "off", ranges, ...rest } = await pool.status(where);
    const listed = ranges.map(({ min, max }) => `${min}..${max}`).join();
    return pairs({
      scoped: false,
      scopes: 0,
      ...rest,
      scope: "",
      lowScopes: "",
      format: "",
      setbackTime: "",
      setback_cause: ["moved", "witnessed", "restored", "declared"].indexOf(rest.setbackCause) + 1,
      size: values,
      warn_below: warnBelow,
      grow_to: growTo,
      ranges: listed,
    });
  },
  scopes: async (pool, [low]) =>
    (await pool.scopes({ lowOnly: low === "1" })).map(({ scope, date, remaining, low }) =>
      [scope, date, remaining, +low].join("/"),
    ),
  drop_scope: (pool, [forget], { scope, date }) =>
    pool.dropScope(scope, { date, forget: forget === "1" }),
  setback: (pool) => pool.declareSetback(),
  configure: (pool, words) =>
    pool.configure({ ...settingsOf(words), neverGrows: words[4] === "1" }),
  extend(pool, words) {
    const [max, min] = words.map(BigInt).reverse();
    return pool.extend(max, { min });
  },
  exclude: (pool, [dry, ...values], where) =>
    exclude(pool, values.map(BigInt), { dryRun: dry === "1", ...where }),
  exclude_codes: (pool, [skips, ...codes], where) =>
    exclude(pool, codes, { skipMisfits: skips === "1", ...where }),
  release: (pool, words, where) => pool.release(words.map(BigInt), where),
  release_code: (pool, codes, where) => pool.release(codes, where),
  locate: (pool, [value], where) => locate(pool, BigInt(value), where),
  locate_code: (pool, [code], where) => locate(pool, code, where),
};

async function obey(verb, name, ...words) {
  const where = {};
  for (let found; (found = /^(scope|date|scoped)=(.*)/.exec(words.at(-1))); words.pop())
    where[found[1]] = found[2];
  if (verb in STORE_VERBS) return STORE_VERBS[verb](name, words, where);
  const warnings = [];
  const onLow = (left) => warnings.push(left);
  const pool = await store.openPool(name, { bigint: true, largestBlock: 1, onLow });
  try {
    return await POOL_VERBS[verb](pool, words, where, warnings);
  } finally {
    await pool.close();
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  try {
    console.log(`ok ${((await obey(...line.split("\t"))) ?? []).join(" ")}`);
  } catch (error) {
    if (!(error instanceof IdmintError)) throw error;
    console.log(`error ${error.status} ${error.message}`);
  }
}
await store.close();
