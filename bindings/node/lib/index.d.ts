/// <reference lib="esnext.disposable" />

/** A number must be a safe integer; anything larger must be a bigint. */
export type Integer = number | bigint;
/** Text is a date or an RFC 3339 time, in UTC unless it names an offset. */
export type Time = Date | string;
/** Text such as "2026-03-07", or a Temporal.PlainDate. Not a Date, whose day depends on the time zone. */
export type Day = string | { readonly [Symbol.toStringTag]: "Temporal.PlainDate" };
/** Text of 1 to 200 bytes. An integer stands for its digits. */
export type Scope = string | Integer;
/** A scoped pool needs the scope. The date is for a format that prints one, and by default today in UTC. */
export interface Where {
  scope?: Scope;
  date?: Day;
}
/** 32 hexadecimal digits, or 16 bytes. */
export type Key = string | Uint8Array;
/** A path, or a `file:` URL. */
export type Path = string | { readonly href: string; readonly protocol: string };

/** The release of the library. */
export const version: string;

/** A process with open pools calls this first on resuming from a snapshot of which copies may be running. */
export function afterSnapshot(): void;

/** The kinds of failure. */
export type ErrorCode =
  | "IDMINT_INVALID"
  | "IDMINT_BAD_ID"
  | "IDMINT_OUT_OF_RANGE"
  | "IDMINT_EXHAUSTED"
  | "IDMINT_NOT_FOUND"
  | "IDMINT_EXISTS"
  | "IDMINT_REFUSED"
  | "IDMINT_DAMAGED"
  | "IDMINT_TOO_NEW"
  | "IDMINT_UNAVAILABLE"
  | "IDMINT_SYSTEM"
  | "IDMINT_NO_MEMORY"
  | "IDMINT_BAD_CODE";

/** A failure of the library. An argument that cannot be passed on is a TypeError or a RangeError. */
export class IdmintError extends Error {
  constructor(code: ErrorCode, message: string, options?: { cause?: unknown });
  readonly code: ErrorCode;
  /** The same as a number: the library's `idmint_status`. */
  readonly status: number;
}

/** One ID, by default of layout "24". IDs ascend among all who share the state directory. */
export function newId(layout?: string | Layout): string;
/** Many IDs, in ascending order. */
export function newIds(count: Integer, layout?: string | Layout): string[];
/** For tests: `newId`, `newIds` and the codes of a `Pool` get this time, until null brings back the real one. */
export function setClock(time: Time | null): void;

/** The parts of an ID. */
export interface Fields {
  /** Rounded down to a millisecond. */
  time: Date;
  /** In RFC 3339, with every digit that the ID holds. */
  exactTime: string;
  host: bigint;
  random: bigint;
  /** How often the time field has wrapped. */
  era: number;
  /** Absent if the ID has no tail, as a short one has not. */
  tail?: bigint;
}

/** The shape of an ID. Its methods ignore case, white space and delimiters in the IDs that they read. */
export class Layout {
  /** A preset, settings or both, such as "24,prefix=ord_". The default, "24", reads short IDs too. */
  constructor(text?: string);
  readonly text: string;
  /** The characters in a new ID, with any prefix. */
  readonly length: number;
  /** Whether `toUuid` works. */
  readonly fitsUuid: boolean;

  /** The parts of an ID. Other text is IDMINT_BAD_ID. */
  parse(id: string): Fields;
  /** Without a tail, "24" gives a short ID. */
  compose(time: Time, host: Integer, random: Integer, tail?: Integer): string;
  /** In groups, with "-" by default, or plain with "". */
  format(id: string, delimiter?: string): string;
  /** In the NATO alphabet. */
  toWords(id: string): string;
  /** A version 8 UUID, which sorts as the ID does. */
  toUuid(id: string): string;
  /** Undoes `toUuid`. */
  fromUuid(uuid: string): string;
  /** The host field for a name, by default this machine's. */
  hostCode(hostname?: string): string;
  /** The least ID of the tick that holds the time. In "24" it is short, and so a bound for both lengths. */
  floor(time: Time): string;
  /** The IDs made from `from` until `to` are those with low <= id < high. */
  bounds(from: Time, to: Time): { low: string; high: string };
  /** The ID of an old row, from its time and its integer key. */
  backfill(time: Time, key: Integer): string;
  /** The IDs that a misheard text could be, likeliest first: by default 300 at most, and those past a day from now last. */
  candidates(text: string, options?: { most?: Integer; latest?: Time }): string[];
}

export interface GeneratorOptions {
  /** The host field. By default it is the claimed code, or comes from the name. */
  hostCode?: string;
  /** A name to make the host field from; by default this machine's. */
  hostname?: string;
  /** By default $IDMINT_STATE, the machine's directory or one of the user's own. */
  stateDirectory?: Path;
  /** An ID further ahead of the clock than this is IDMINT_OUT_OF_RANGE. */
  largestLeadMs?: Integer;
  /** Read the system's faster clock, which lags by a few milliseconds. */
  coarseClock?: boolean;
}

/** Where a generator keeps its mark, the counter that keeps IDs apart. */
export interface State {
  /** Who shares the mark. */
  scope: "named" | "machine" | "user" | "process" | "private" | "temporary";
  directory: string;
  markName: string;
  /** Why the scope is "temporary" or "process". */
  fallbackCause: string;
  /** The scope is "process", and the layout has no tail that makes up for it. */
  atRisk: boolean;
  /** How far the newest ID is ahead of the clock. */
  leadMicroseconds: number;
  hostCode: string;
  claimed: boolean;
  /** Absent if there is no claim, or it is for good. */
  claimedUntil?: Date;
}

/** Makes IDs with options of its own. They ascend among all who share the state directory. */
export class IdGenerator {
  constructor(layout?: string | Layout, options?: GeneratorOptions);
  readonly layout: Layout;

  /** One ID. */
  newId(): string;
  /** Many IDs, in ascending order. */
  newIds(count: Integer): string[];
  /** Only its random field and its tail keep it apart from other IDs of that tick. */
  newIdAt(time: Time): string;
  /** They are distinct, and ascend. */
  newIdsAt(time: Time, count: Integer): string[];
  /** For tests: its clock stands at this time, until null gives it back the real one. */
  setClock(time: Time | null): void;
  /** Where its mark is kept, who shares that, and the host code in use. */
  state(): State;
}

export interface StateOptions {
  layout?: string | Layout;
  stateDirectory?: Path;
}

/** Starts again from the clock each mark that is damaged or far ahead, and counts them. */
export function resetState(options?: StateOptions): number;

/** A fresh secret key, in hexadecimal. */
export function newKey(): string;

/** The type of the integers that come with the option `bigint`. */
export type Value<Big extends boolean> = Big extends true ? bigint : number;

/** The order of min..max under a key, with no store. Indices count from 0. */
export class Permutation<Big extends boolean = false> {
  constructor(key: Key, min: Integer, max: Integer, options?: { bigint?: Big });
  /** The value at an index. */
  valueAt(index: Integer): Value<Big>;
  /** Undoes `valueAt`. */
  indexOf(value: Integer): Value<Big>;
  /** The value at each index. */
  valuesAt(indices: Iterable<Integer>): Value<Big>[];
  /** The index of each value. */
  indicesOf(values: Iterable<Integer>): Value<Big>[];
}

/** Turns numbers into codes such as INV-630021. Reading ignores case, white space and delimiters. */
export class CodeFormat<Big extends boolean = false> {
  /** A pattern and settings, such as "GIFT-****-????,check". To `read` one whose capacity passes 2^53, ask for bigints. */
  constructor(text: string, options?: { bigint?: Big });
  readonly text: string;
  readonly alphabet: string;
  /** Of each code, with its delimiters and check. */
  readonly length: number;
  /** Its codes hold the numbers from 0 to one less than this. */
  readonly capacity: bigint;
  /** The codes that each number has through its `?` places; 1 with none. */
  readonly variants: number;

  /** A number's code, with new random characters each time. */
  write(number: Integer, options?: { date?: Day }): string;
  /** As "2026-03-01", with 01 for a month or a day that the format does not print. */
  readDate(code: string): string | undefined;
  /** The `?` places are not part of the number: to accept a secret code, compare all of `normalize`'s result. */
  read(code: string): Value<Big>;
  /** The code as it was first written. */
  normalize(code: string): string;
}

/** Shows a row's integer key as a code, and back. It needs no store, and is no access check. */
export class Hider<Big extends boolean = false> {
  /** The format must have no `?`. One whose capacity passes 2^53 needs `bigint`. */
  constructor(format: string | CodeFormat<boolean>, key: Key, options?: { bigint?: Big });
  readonly format: CodeFormat<Big>;
  /** The code of a number, which is always the same. */
  hide(number: Integer): string;
  /** Text that is not a code of the format is IDMINT_BAD_CODE. */
  reveal(code: string): Value<Big>;
}

export interface PoolSettings {
  /** The pool is low when fewer values than this are left: at first a tenth of them, and with 0 never. */
  warnBelow?: Integer;
  /** A draw that cannot be met first adds a range, up to this value at most. */
  growTo?: Integer;
}

export interface NewPoolSettings extends PoolSettings {
  /** It sets the order, and is a fresh one by default. */
  key?: Key;
  /** Succeed, and change nothing, if the pool exists with the same first range, format and given key. */
  ifNotExists?: boolean;
  /** It has its whole range once for each scope, such as a tenant. */
  scoped?: boolean;
}

export interface CodePoolSettings extends NewPoolSettings {
  /** Narrow the numbers of its codes, which are by default all that the format holds. */
  min?: Integer;
  max?: Integer;
}

export interface PoolOptions<Big extends boolean = false> {
  /** Give bigints. A pool that passes 2^53 - 1, or can grow past it, needs this. */
  bigint?: Big;
  /** The most values that are reserved ahead, and that a crash can lose. */
  largestBlock?: Integer;
  /** Called after the first draw that finds the pool or a scope low. */
  onLow?: (left: Value<Big>, where: { scope?: string; date?: string }) => void;
}

/** A host code is its holder's for the IDs of this span. */
export interface Claim {
  hostCode: string;
  hostname: string;
  from: Date;
  /** Absent if the claim is for good. */
  until?: Date;
  expired: boolean;
  /** This state directory holds it. */
  own: boolean;
}

/** Its calls, and those of its pools, reach it one at a time, in the order in which they were made. */
export class Store implements AsyncDisposable {
  /** An SQLite file, postgresql://..., etcd://..., or ":memory:" in a test; by default the command's store. It connects at the first call. */
  constructor(location?: Path, options?: { timeLimitMs?: Integer });

  /** Both ends are included. */
  createPool(name: string, min: Integer, max: Integer, settings?: NewPoolSettings): Promise<void>;
  /** The same, but it blocks the event loop. */
  createPoolSync(name: string, min: Integer, max: Integer, settings?: NewPoolSettings): void;
  /** A pool of codes. Its format never changes. */
  createCodePool(
    name: string,
    format: string | CodeFormat<boolean>,
    settings?: CodePoolSettings,
  ): Promise<void>;
  /** The same, but it blocks the event loop. */
  createCodePoolSync(
    name: string,
    format: string | CodeFormat<boolean>,
    settings?: CodePoolSettings,
  ): void;
  /** Keep the pool for the life of the program: a busy one reserves values ahead. */
  openPool<Big extends boolean = false>(
    name: string,
    options?: PoolOptions<Big>,
  ): Promise<Pool<Value<Big>>>;
  /** The same, but it blocks the event loop. */
  openPoolSync<Big extends boolean = false>(
    name: string,
    options?: PoolOptions<Big>,
  ): Pool<Value<Big>>;
  /** If the pool is made again, it goes on where it was. After `forget`, its values may repeat. */
  dropPool(name: string, options?: { forget?: boolean }): Promise<void>;
  /** The names of all its pools. */
  listPools(): Promise<string[]>;
  /** JSON in a Buffer, with the pool's secret key. With `retire`, the pool first stops serving draws for good. */
  dumpPool(name: string, options?: { retire?: boolean }): Promise<Uint8Array>;
  /** Creates the pool of a dump. */
  restorePool(dump: string | Uint8Array): Promise<{ name: string; originalRetired: boolean }>;
  /** Brings a PostgreSQL store's schema up to this release, and tells what was due. */
  upgrade(options?: { dryRun?: boolean }): Promise<{ storeDue: boolean; editionDue: boolean }>;

  /** Claims a host code for the state directory, by default for good, or renews the claim. */
  claimHost(options?: StateOptions & { durationMs?: Integer }): Promise<Claim>;
  /** Stops the generators that use the claim, and frees its code. */
  releaseHost(options?: StateOptions): Promise<void>;
  /** Ends the claim of a host that is gone, a day from now. */
  revokeHost(hostCode: string, options?: StateOptions): Promise<Claim>;
  /** The latest claim on each code. */
  listHosts(options?: StateOptions): Promise<Claim[]>;

  /** Lets the calls that were made finish, and closes its pools. */
  close(): Promise<void>;
  [Symbol.asyncDispose](): Promise<void>;
}

/** Both ends are included. */
export interface Range<T = number> {
  min: T;
  max: T;
}

/** values = used + excluded + remaining */
export interface PoolStatus<T = number> {
  name: string;
  values: T;
  used: T;
  excluded: T;
  remaining: T;
  /** Those of the remaining that were given back or released. */
  returned: T;
  released: T;
  /** Excluded values that no range covers yet. */
  outside: T;
  /** The values that growth can still add. */
  room: T;
  warnBelow: T;
  growTo?: T;
  low: boolean;
  retired: boolean;
  /** How often its store was found to be older than what it had issued. */
  setbacks: number;
  /** When the latest was noticed, and by what. Both are absent if there was none. */
  setbackTime?: Date;
  setbackCause?: "moved" | "witnessed" | "restored" | "declared";
  ranges: Range<T>[];
  /** These two are absent for a pool of numbers. */
  format?: string;
  /** The chance that a well-formed code, guessed blindly, is used or excluded. */
  guessChance?: number;
  /** The rest is for a pool that is scoped or prints a date. */
  scoped?: boolean;
  /** Each period of a scope counts as one. */
  scopes?: number;
  /** Whose counts these are. */
  scope?: string;
  date?: string;
  /** The first 100, in the status of the whole pool. */
  lowScopes?: ScopeStatus<T>[];
}

/** What is left in one period of one scope. */
export interface ScopeStatus<T = number> {
  scope?: string;
  /** The first of the days that print alike. */
  date?: string;
  remaining: T;
  low: boolean;
}

export interface ExcludeOptions {
  scope?: Scope;
  /** Only count, and change nothing. */
  dryRun?: boolean;
  /** In a pool of codes, count what never was a code of its format and go on. A code that lost its leading zeros is excluded. */
  skipMisfits?: boolean;
}

export interface ExcludeReport<T = number> {
  /** Could have been drawn, and now cannot. */
  added: T;
  /** Were excluded before. */
  known: T;
  /** Are in no range, and are kept for a later one. */
  outside: T;
  /** Were drawn before, or are in another handle's block. */
  issued: T;
  /** Came earlier in the list too. */
  repeated: T;
  /** In a pool of codes: those that `skipMisfits` skipped. */
  misfits?: T;
}

export interface Location<T = number> {
  state: "outside" | "fresh" | "used" | "excluded" | "returned" | "released";
  /** The pool has come to it in its order. */
  reached: boolean;
  /** These two are absent if no range covers the value. */
  position?: T;
  range?: Range<T>;
}

export interface ExportOptions {
  format?: "csv" | "postgres" | "sqlite" | "mysql" | "sqlserver" | "spreadsheet";
  table?: string;
  /** The first RowID, unless the table has got further. */
  firstRow?: Integer;
  /** "TABLE.COLUMN": the script makes inserts fill that column. */
  defaultFor?: string;
  /** The script only adds rows, to the table of an earlier export. */
  topUp?: boolean;
  /** Adds to a table that another pool filled. The two must have no value in common. */
  takeOver?: boolean;
}

/** An array or another iterable of codes, but not one string. */
export type Codes = Iterable<string> & object;

/** Issues each of its values once. A store opens it. */
export class Pool<T extends Integer = number> implements AsyncDisposable {
  private constructor();
  readonly name: string;
  /** Undefined for a pool of numbers. */
  readonly format: CodeFormat<T extends bigint ? true : false> | undefined;

  /** A value that nobody else gets. */
  draw(where?: Where): Promise<T>;
  /** The same, but it blocks the event loop. */
  drawSync(where?: Where): T;
  /** All `count` values, or none. */
  drawMany(count: Integer, where?: Where): Promise<T[]>;
  /** The same, but it blocks the event loop. */
  drawManySync(count: Integer, where?: Where): T[];
  /** From a pool of codes, where the calls above give the codes' numbers. */
  drawCode(where?: Where): Promise<string>;
  /** The same, but it blocks the event loop. */
  drawCodeSync(where?: Where): string;
  /** All `count` codes, or none. */
  drawCodes(count: Integer, where?: Where): Promise<string[]>;
  /** The same, but it blocks the event loop. */
  drawCodesSync(count: Integer, where?: Where): string[];
  /** Gives back the values that are reserved ahead, as before the process is frozen. */
  giveBack(): Promise<void>;

  /** The counts and settings of the pool, or of one scope or date. */
  status(where?: Where): Promise<PoolStatus<T>>;
  /** Each scope that was used, once for each of its periods. */
  scopes(options?: { lowOnly?: boolean }): Promise<ScopeStatus<T>[]>;
  /** If it is used again, it goes on where it was. After `forget`, its values may repeat. */
  dropScope(scope: Scope | undefined, options?: { date?: Day; forget?: boolean }): Promise<void>;
  /** For a store that went back in time with nothing to show it. It is harmless in doubt. */
  declareSetback(): Promise<void>;
  /** Changes the settings that are named, and keeps the others. `neverGrows` turns growth off. */
  configure(settings: PoolSettings & { neverGrows?: boolean }): Promise<void>;
  /** Appends a range, by default from just above the highest value. */
  extend(max: Integer, options?: { min?: Integer }): Promise<void>;
  /** Keeps values that are in use from being drawn. A pool of codes takes only strings, as do the next two calls. */
  exclude(values: Iterable<Integer> | Codes, options?: ExcludeOptions): Promise<ExcludeReport<T>>;
  /** Gives your word that these values are free, to be drawn again. */
  release(values: Iterable<Integer> | Codes, options?: { scope?: Scope }): Promise<void>;
  /** Whether a value or a code was issued, and its place in the order. */
  locate(value: Integer | string, options?: { scope?: Scope }): Promise<Location<T>>;
  /** Draws `count` values, and gives them in a Buffer as CSV or as a script that loads a table. */
  export(count: Integer, options?: ExportOptions): Promise<Uint8Array>;

  /** Lets the calls that were made finish, and gives back what is reserved ahead. */
  close(): Promise<void>;
  [Symbol.asyncDispose](): Promise<void>;
}
