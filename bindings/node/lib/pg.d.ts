import type { Integer, Scope, Value, Where } from "./index.js";

export { IdmintError } from "./index.js";

/** A client or a pool of `pg`; a database or a transaction of Drizzle, Kysely or TypeORM; or anything whose `query` gives rows. */
export type Client =
  | { query(sql: string): PromiseLike<unknown> }
  | { execute(sql: string): PromiseLike<unknown> }
  | { executeQuery(query: never): PromiseLike<unknown> };

export interface DrawOptions<Big extends boolean> {
  scope?: Scope;
  /** Give bigints. A pool that passes 2^53 - 1 needs this. */
  bigint?: Big;
}

/** Installs or upgrades idmint's SQL, unless the database has no need of it. */
export function install(client: Client): Promise<void>;

/** In a transaction, a value is yours once that commits. */
export function draw<Big extends boolean = false>(
  client: Client,
  pool: string,
  options?: DrawOptions<Big>,
): Promise<Value<Big>>;
/** All `count` numbers, or an error that may leave a gap. */
export function drawMany<Big extends boolean = false>(
  client: Client,
  pool: string,
  count: Integer,
  options?: DrawOptions<Big>,
): Promise<Value<Big>[]>;
/** One code. A format that prints a date gets the server's in UTC, unless `date` is given. */
export function drawCode(client: Client, pool: string, where?: Where): Promise<string>;
/** All `count` codes, or an error that may leave a gap. */
export function drawCodes(
  client: Client,
  pool: string,
  count: Integer,
  where?: Where,
): Promise<string[]>;
