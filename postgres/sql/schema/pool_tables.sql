-- The tables of pools. docs/internals/postgres-schema.md explains how they work together.

-- It has no unique key, so that a restore of data alone can add its row beside the one that a migration made.
CREATE TABLE idmint.pool (
    name text COLLATE "C" NOT NULL,
    id bigint NOT NULL, -- random, for the same reason
    identity bytea NOT NULL,
    lineage bigint NOT NULL,
    key bytea NOT NULL,
    permutation_version bigint NOT NULL,
    format text, -- NULL for a pool of numbers
    warn_below numeric NOT NULL,
    grow_to bigint,
    retired boolean NOT NULL,
    dropped boolean NOT NULL,
    drawers name[] NOT NULL,
    revision bigint NOT NULL,

    -- An element for each range; `starts` has its first index.
    mins bigint[] NOT NULL,
    maxes bigint[] NOT NULL,
    starts bigint[] NOT NULL,
    size bigint NOT NULL,

    -- The plan, as it was when the pool's sequence stood at `taken`. From the position `run_start`, positions
    -- stand for the indices from `run_first` to below `run_end`. The waiting runs follow; see plan.sql.
    taken bigint NOT NULL,
    run_start bigint NOT NULL,
    run_first bigint NOT NULL,
    run_end bigint NOT NULL,
    waiting int8range[] NOT NULL,

    home bigint NOT NULL, -- see setback.sql
    setbacks bigint NOT NULL,
    setback_time timestamptz,
    setback_cause integer NOT NULL, -- as idmint_setback_cause in idmint.h

    -- A pool with scopes never leaves its own plan's start. For each setback it has a move: its size then, and a chance.
    scoped boolean NOT NULL,
    moves bigint[] NOT NULL
);
CREATE INDEX pool_by_name ON idmint.pool (name);

-- Later plans of a pool's revision, which draws have worked out. They only add rows, so none waits for another.
CREATE TABLE idmint.step (LIKE idmint.pool);
CREATE INDEX ON idmint.step (id, revision, setbacks, run_start, size);
ALTER TABLE idmint.pool REPLICA IDENTITY FULL;
ALTER TABLE idmint.step REPLICA IDENTITY FULL;

-- A scope, as of its last change; see scopes.sql. The defaults are those of one that has never been used.
CREATE TABLE idmint.scope (
    pool_id bigint,
    cursor bigint NOT NULL DEFAULT 0,
    stop bigint, -- below this, a draw only adds one to `cursor` and `gone`; NULL for `mark`, to keep the usual row small
    run_end bigint, -- NULL for `size`
    size bigint NOT NULL DEFAULT 0,
    gone bigint NOT NULL DEFAULT 0, -- used or excluded
    mark bigint NOT NULL DEFAULT -1, -- at least `gone`, and seldom changed, so that few draws write to an index; -1 if dropped
    id bigint, -- NULL while it has no excluded, outside or returned values
    setbacks integer NOT NULL DEFAULT 0,
    period date, -- -infinity if the format has no date
    name bytea, -- in UTF-8; empty if the pool is not scoped
    waiting int8range[],
    PRIMARY KEY (pool_id, name, period)
) WITH (fillfactor = 97);
CREATE INDEX ON idmint.scope (pool_id, mark) WHERE mark >= 0;

-- Every committed draw is at or below the highest `last`, and the sequence has passed its `first`. Logical
-- replication carries these rows, and no sequence.
CREATE TABLE idmint.ceiling (pool_id bigint, last bigint, writer xid8, first bigint NOT NULL,
                             PRIMARY KEY (pool_id, last, writer));

-- The excluded indices, in buckets that reach from `low` to below `high`.
CREATE TABLE idmint.excluded (pool_id bigint, low bigint, high bigint NOT NULL, count bigint NOT NULL,
                              indices int8multirange NOT NULL, PRIMARY KEY (pool_id, low));
-- The excluded values that no range covered.
CREATE TABLE idmint.outside (pool_id bigint, value bigint, PRIMARY KEY (pool_id, value));

-- Rewritten by each transaction that changes what a draw must not miss, and never locked. `additions` counts those that
-- added outside values, or excluded used ones.
CREATE TABLE idmint.last_change (pool_id bigint PRIMARY KEY, writer xid8, last_to_add xid8, additions bigint NOT NULL DEFAULT 0);

-- Indices that came back; see returned.sql. `setbacks` is the pool's count when a client gave them back, or -1
-- for one that was released.
CREATE TABLE idmint.returned (
    pool_id bigint, first bigint, count bigint NOT NULL, setbacks bigint NOT NULL, rank bigint NOT NULL,
    PRIMARY KEY (pool_id, first)
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 10000);
CREATE INDEX ON idmint.returned (pool_id, rank);
CREATE INDEX ON idmint.returned (pool_id) WHERE setbacks >= 0;

-- What clients' witnesses are compared with, as in src/store/progress.h, the tickets of their blocks, and
-- their latest count of released indices.
CREATE TABLE idmint.visit (pool_id bigint PRIMARY KEY, steps bigint NOT NULL, reused bigint NOT NULL,
                           last_resort bigint NOT NULL, tickets bigint[] NOT NULL, released bigint, counted timestamptz);

-- As pool_record in src/store/store.h.
CREATE TYPE idmint.pool_record AS (
    name text, identity bytea, lineage bigint, key bytea, permutation_version bigint, warn_below text, grow_to bigint,
    retired boolean, revision bigint, mins bigint[], maxes bigint[], format text, setbacks bigint, setback_seconds bigint,
    setback_cause bigint, scoped boolean, has_scopes boolean);

-- As pool_contents and scope_image there. `runs` has the current run, and then the waiting ones.
CREATE TYPE idmint.contents AS (runs bigint[], excluded bigint[], outside bigint[], returned bigint[], deferred bigint[],
                                released bigint[]);
CREATE TYPE idmint.scope_image AS (name bytea, period bigint, dropped boolean, setbacks bigint, size bigint,
                                   contents idmint.contents);

-- The next values of each pool, worked out ahead; see draw.sql. Any row may be lost. The extension's page.c lists
-- these columns.
CREATE UNLOGGED TABLE idmint.page (
    name text COLLATE "C" NOT NULL,
    exclusions bigint NOT NULL, -- of a pool's pages, only the greatest in these three is used
    turn bigint NOT NULL,
    first bigint NOT NULL,
    stops integer[], -- how far past `first` the counter stands after each of the `numbers`
    numbers bigint[],
    signs bigint, -- what must still hold for the page to be used
    versions xid[],
    last_default oid,
    counter regclass,
    format text,
    drawers name[],
    left_over bigint, -- before the page, or NULL if the pool is far from low
    warn_below bigint,
    look text, -- see columns.sql
    callers_looks jsonb,
    indexes oid[],

    -- Only for a pool with scopes, where `first` is its size and `left_over` that and its room; see scope_draw.sql.
    pool_id bigint,
    setbacks bigint,
    scoped boolean,
    key bytea,
    mins bigint[],
    maxes bigint[],
    starts bigint[],
    newcomer idmint.scope -- a scope before its first draw
) WITH (toast_tuple_target = 8160);
ALTER TABLE idmint.page ALTER stops SET STORAGE PLAIN, ALTER numbers SET STORAGE PLAIN;
CREATE INDEX page_order ON idmint.page (name, exclusions, turn, first);

-- A random number, which the server forgets whenever it recovers: from a crash, from a backup or as a standby.
CREATE UNLOGGED SEQUENCE idmint.era MINVALUE 0;
