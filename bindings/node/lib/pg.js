// idmint/pg: pools in PostgreSQL, through the application's own client. It loads no addon.
"use strict";

const check = require("./check.js");
const { CODES, IdmintError } = require("./error.js");

// @ts-expect-error: the build writes it
const script = () => require("../native/postgres.json");

function send(client, sql) {
  if (typeof client?.executeQuery === "function") {
    const query = { kind: "RawNode", sqlFragments: [sql], parameters: [] };
    return client.executeQuery({ sql, parameters: [], query, queryId: { queryId: "idmint" } });
  }
  if (typeof client?.query === "function") return client.query(sql);
  if (typeof client?.execute === "function") return client.execute(sql);
  throw check.wrongType(
    client,
    "client",
    "of pg, Drizzle, Kysely or TypeORM, or have a method query(sql)",
  );
}

async function rowsOf(client, sql) {
  try {
    const result = await send(client, sql);
    return result.rows ?? result;
  } catch (cause) {
    // Drizzle wraps the driver's error, in one that quotes the statement.
    const { code, message } = (cause?.code ? cause : cause?.cause) ?? {};
    const status = script().split(`#${code}=`)[1]?.[0];
    if (!status) throw cause;
    const advice = code === "42883" ? "; call install(), or check search_path" : "";
    throw new IdmintError(CODES[status - 1], message + advice, { cause });
  }
}

// Clients differ in how they take parameters. Hexadecimal digits are text whatever the settings.
function literal(text) {
  if (text === undefined) return "NULL::text";
  return `convert_from(decode('${Buffer.from(text).toString("hex")}', 'hex'), 'UTF8')`;
}

function dateLiteral(date) {
  // PostgreSQL would also read other forms, by the session's time zone and order of day and month.
  if (/^\d{4}-\d\d-\d\d$/.test(date)) return `DATE '${date}'`;
  throw new IdmintError("IDMINT_INVALID", "a date is written as YYYY-MM-DD");
}

async function drawn(client, name, pool, count, { scope = undefined, date = undefined }) {
  const given = [literal(check.text(pool, "pool"))];
  if (scope !== undefined || date !== undefined) given.push(literal(scope));
  if (date !== undefined) given.push(dateLiteral(date));
  const rows = `idmint_enough(${given[0]}, ${check.count(count, "count")})`;
  // As text, which no parser of the client's rounds. A caching proxy keeps no answer that calls
  // random(), and one that did would never see the same statement again.
  const sql =
    `SELECT ${name}(${given})::text AS value FROM generate_series(1, ${rows}) ` +
    `WHERE random() < 1 AND '${crypto.randomUUID()}' <> ''`;
  return Array.from(await rowsOf(client, sql), (row) => row.value);
}

async function install(client) {
  await rowsOf(client, script());
}

async function drawMany(client, pool, count, options) {
  const { bigint, scope } = check.options(options, { scope: check.scope, bigint: check.flag });
  return (await drawn(client, "idmint_draw", pool, count, { scope })).map((text) => {
    if (bigint) return BigInt(text);
    if (Number.isSafeInteger(Number(text))) return Number(text);
    const message = `pool '${pool}' reaches ${text}, which a number cannot hold safely; draw with { bigint: true }`;
    throw new IdmintError("IDMINT_OUT_OF_RANGE", message);
  });
}

async function draw(client, pool, options) {
  return (await drawMany(client, pool, 1, options))[0];
}

async function drawCodes(client, pool, count, options) {
  return drawn(client, "idmint_draw_code", pool, count, check.where(options));
}

async function drawCode(client, pool, options) {
  return (await drawCodes(client, pool, 1, options))[0];
}

module.exports = { draw, drawCode, drawCodes, drawMany, IdmintError, install };
