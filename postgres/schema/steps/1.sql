CREATE TABLE idmint.pool (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name text COLLATE "C" NOT NULL UNIQUE,
    identity bytea NOT NULL,
    key bytea NOT NULL,
    permutation_version bigint NOT NULL,
    warn_below numeric NOT NULL,
    grow_to bigint,
    retired boolean NOT NULL DEFAULT false,
    -- A sequence whose USAGE privilege is the right to draw. As a real privilege, it is known to
    -- pg_dump and DROP ROLE. For its value, see durability.sql.
    permit regclass NOT NULL,
    drawers name[] NOT NULL DEFAULT '{}',

    -- One element for each range. A range has a sequence of its own, which counts the indices taken
    -- from it, so what draws burn past its end costs the next range nothing.
    mins bigint[] NOT NULL DEFAULT '{}',
    maxes bigint[] NOT NULL DEFAULT '{}',
    starts bigint[] NOT NULL DEFAULT '{}',
    cursors regclass[] NOT NULL DEFAULT '{}',
    size bigint NOT NULL DEFAULT 0,
    last_excluded bigint NOT NULL DEFAULT -1,

    -- Rises with each change to the settings, the ranges or the outside values.
    revision bigint NOT NULL DEFAULT 1,
    -- Rises with each change that a draw must not miss. It is part of a key so that FOR KEY SHARE
    -- under an older snapshot fails.
    generation bigint NOT NULL DEFAULT 1,
    UNIQUE (id, generation)
);

-- Two ascending lists for each pool, cut into chunks: the excluded indices, and the excluded values
-- that are outside every range.
CREATE TABLE idmint.excluded (
    pool_id integer NOT NULL,
    outside boolean NOT NULL,
    last bigint NOT NULL,
    later bigint NOT NULL, -- how many items the following chunks hold
    items bigint[] NOT NULL,
    PRIMARY KEY (pool_id, outside, last)
);

-- Excluded indices that were then released. They stay in their chunks: a draw that has just taken
-- one from the cursor must still find it there, or it would come out both fresh and released.
CREATE TABLE idmint.freed (
    pool_id integer NOT NULL,
    index bigint NOT NULL,
    PRIMARY KEY (pool_id, index)
);

-- Disjoint runs of indices that came back: returned by a handle that never gave them out, or released.
CREATE TABLE idmint.returned (
    pool_id integer NOT NULL,
    released boolean NOT NULL,
    first bigint NOT NULL,
    count bigint NOT NULL CHECK (count > 0),
    PRIMARY KEY (pool_id, released, first)
);

