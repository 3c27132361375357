-- Gives released indices a random order and a count that is quick to read (see released.sql), and adds
-- pools of codes and the tables that are described below.

-- Indices leave from the front of the order. Until a vacuum each draw walks over what they leave in
-- the index, so the vacuum must not wait for a share of a large table.
ALTER TABLE idmint.returned ADD rank double precision,
    SET (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 10000);

WITH runs AS (DELETE FROM idmint.returned WHERE released RETURNING *)
INSERT INTO idmint.returned
SELECT pool_id, true, index, 1,
       -ln(((uuid_hash_extended(gen_random_uuid(), 0) & 4503599627370495) + 1) / 2 ^ 52)
FROM runs, generate_series(first, first + count - 1) AS index;

ALTER TABLE idmint.returned
    ADD CONSTRAINT released_singly CHECK (released = (rank IS NOT NULL) AND (count = 1 OR NOT released));
CREATE INDEX released_order ON idmint.returned (pool_id, rank) WHERE rank IS NOT NULL;

-- A pool's parts add up to the number of its released indices. Each open transaction changes a part
-- of its own, so that none waits for another.
CREATE TABLE idmint.released_count (
    pool_id integer NOT NULL,
    id uuid NOT NULL DEFAULT gen_random_uuid(),
    part bigint NOT NULL,
    PRIMARY KEY (pool_id, id)
);
INSERT INTO idmint.released_count (pool_id, part)
SELECT pool_id, count(*) FROM idmint.returned WHERE released GROUP BY pool_id;

-- A row for each pool of codes; see codes.sql. A new column in idmint.pool would change that row type
-- under the calls that wait for this upgrade, and fail them.
CREATE TABLE idmint.code_format (pool_id integer PRIMARY KEY, format text NOT NULL);

-- A row for each pool, which is rewritten whenever a client gives indices back. See release.sql.
CREATE TABLE idmint.give_back_turn (pool_id integer PRIMARY KEY);
INSERT INTO idmint.give_back_turn SELECT id FROM idmint.pool;

-- Items that the `later` of the chunks below them does not count yet. See excluded.sql.
CREATE TABLE idmint.uncounted (
    pool_id integer NOT NULL,
    outside boolean NOT NULL,
    items bigint[] NOT NULL,
    PRIMARY KEY (pool_id, outside)
);
ALTER TABLE idmint.uncounted ALTER items SET STORAGE MAIN;

-- Values that went into a watched column. See watch.sql.
CREATE TABLE idmint.seen (
    pool_name text COLLATE "C" NOT NULL,
    value bigint NOT NULL,
    drawn boolean NOT NULL,
    PRIMARY KEY (pool_name, value)
);

-- What the plain edition has worked out from the keys of small ranges. Any row may be lost or doubled.
CREATE UNLOGGED TABLE idmint.round_table (
    pool_id integer NOT NULL,
    key bytea NOT NULL,
    min bigint NOT NULL,
    max bigint NOT NULL,
    results smallint[] NOT NULL
);
ALTER TABLE idmint.round_table ALTER results SET STORAGE EXTERNAL;
CREATE INDEX round_table_range ON idmint.round_table (key, min);

