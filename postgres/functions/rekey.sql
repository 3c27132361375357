-- Giving the pool of a copy a key of its own.

-- Makes the pool again with a random key, and excludes every value that it could not have issued. Its
-- identity changes too, so that a client with the old key is refused.
CREATE OR REPLACE FUNCTION idmint_pool_rekey(name text) RETURNS void
LANGUAGE @managing@ SET search_path = pg_catalog, pg_temp SET work_mem = '64MB' AS $$
DECLARE
    most_values constant bigint := 30000000;
    pool record;
    image record;
    numbers bigint[];
    drawers oid[];
    in_use bigint;
    its_format text;
BEGIN
    PERFORM idmint_internal.require_upgraded_store(name);
    pool := idmint.enter(name, NULL, 'halt');
    PERFORM idmint_internal.require_permutation(name, pool.permutation_version);
    in_use := pool.size - (idmint.counts(pool)).remaining;
    IF in_use > most_values THEN
        RAISE 'pool ''%'' has % values in use, and a new key can be given with at most %',
            name, in_use, most_values USING ERRCODE = 'program_limit_exceeded';
    END IF;
    image := idmint.image(pool);
    numbers := image.outside || idmint.take_seen(name) || ARRAY(
        SELECT idmint_internal.drawn_value(pool.id, pool.key, pool.mins[place], pool.maxes[place],
                                           index - pool.starts[place])
        FROM (SELECT generate_series(lower(run), upper(run) - 1) AS index
              FROM unnest(int8multirange(int8range(0, image.cursor)) + idmint.set_of(image.excluded)
                          - idmint.from_runs(image.unused) - idmint.from_runs(image.released)) AS run) AS used,
             width_bucket(index, pool.starts) AS place);
    drawers := ARRAY(SELECT idmint.drawers(name));
    its_format := idmint_internal.pool_format(name);

    PERFORM idmint.drop_pool(name);
    IF its_format IS NULL THEN
        PERFORM idmint.create_pool(name, uuid_send(gen_random_uuid()), idmint_internal.random_key(), 1,
                                   pool.warn_below, pool.grow_to, pool.mins, pool.maxes);
    ELSE
        PERFORM idmint.create_code_pool(its_format, name, uuid_send(gen_random_uuid()),
                                        idmint_internal.random_key(), 1, pool.warn_below, pool.grow_to,
                                        pool.mins, pool.maxes);
    END IF;
    PERFORM idmint.set_drawer(name, drawer, true) FROM unnest(drawers) AS drawer;
    PERFORM idmint_internal.exclude(name, numbers, false, false, false);
END $$;
