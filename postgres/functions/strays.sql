-- The guard on an advance: telling stray values, such as one typed by hand, from those that the pool
-- issued. It is the rule of src/pool/manage/strays.c, which docs/internals/formulas.md explains.

-- How many of the last ranks are strays. A rank is an index less the number of excluded ones below it.
-- `cursor` is the cursor's rank, and `range_end` is one past the ranks of the last value's range.
CREATE OR REPLACE FUNCTION idmint_internal.count_strays(ranks bigint[], cursor bigint, range_end bigint)
RETURNS integer LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    chance_limit constant double precision := 0.001;
    past constant bigint := coalesce(ranks[cardinality(ranks)] + 1, 0);
    below integer;
    start bigint;
    neighbours integer;
    chance double precision;
    skipped bigint;
    rest bigint;
BEGIN
    IF past <= cursor THEN
        RETURN 0;
    END IF;
    FOR tail IN 1..cardinality(ranks) LOOP
        below := cardinality(ranks) - tail;
        start := coalesce(ranks[below] + 1, 0);
        -- That `tail` values, thrown anywhere from `start` on, all land before `past`.
        chance := ((past - start)::double precision / ((range_end - start)::double precision + 1)) ^ tail;
        IF chance <= chance_limit / tail THEN
            RETURN 0;
        END IF;
        neighbours := least(below, 16);
        IF start <= cursor OR (neighbours >= 2 AND (past - start)::double precision / tail > 50 *
               (start - coalesce(ranks[below - neighbours] + 1, 0))::double precision / neighbours) THEN
            start := greatest(start, cursor);
            skipped := past - start - tail;
            rest := range_end - start;
            RETURN CASE WHEN chance <= chance_limit OR skipped <= tail OR skipped <= rest / 100
                             OR skipped <= least(rest / 16, 2 * start::numeric) THEN 0 ELSE tail END;
        END IF;
    END LOOP;
END $$;

-- The strays among the ascending indices, as values and the furthest first, for a message. NULL for none.
CREATE OR REPLACE FUNCTION idmint_internal.name_strays(pool_name text, indices bigint[]) RETURNS text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    most_named constant integer := 8;
    pool idmint.pool := idmint.enter(pool_name, NULL, 'read');
    cursor constant bigint := (idmint.counts(pool)).cursor; -- a manager may not read the sequences
    ranks bigint[];
    range_end bigint;
    strays integer;
BEGIN
    -- width_bucket is a binary search. OFFSET keeps the array from being built for each use.
    SELECT array_agg(index), array_agg(index - width_bucket(index, excluded)) INTO indices, ranks
    FROM (SELECT excluded, unnest(indices) AS index
          FROM (SELECT ARRAY(SELECT * FROM idmint.excluded_within(pool.id, 0, pool.size) ORDER BY 1)
                       AS excluded OFFSET 0) AS list) AS asked
    WHERE excluded[width_bucket(index, excluded)] IS DISTINCT FROM index;
    range_end := coalesce(pool.starts[width_bucket(indices[cardinality(indices)], pool.starts) + 1],
                          pool.size);
    SELECT idmint_internal.count_strays(ranks, cursor - count(*) FILTER (WHERE index < cursor),
                                        range_end - count(*) FILTER (WHERE index < range_end))
    INTO strays FROM idmint.excluded_within(pool.id, 0, pool.size) AS index;

    RETURN (SELECT string_agg(idmint_internal.name_value(
                                  idmint_internal.pool_format(pool_name),
                                  idmint_internal.permute(pool.key, pool.mins[place], pool.maxes[place],
                                                          index - pool.starts[place])),
                              ', ' ORDER BY index DESC)
            FROM unnest(indices[cardinality(indices) - least(strays, most_named) + 1:]) AS index,
                 width_bucket(index, pool.starts) AS place)
           || CASE WHEN strays > most_named THEN format(' and %s more', strays - most_named) ELSE '' END;
END $$;
