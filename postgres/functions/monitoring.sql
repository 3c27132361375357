CREATE OR REPLACE FUNCTION idmint_internal.pool_names() RETURNS text[]
LANGUAGE @managing@ SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF to_regclass('idmint.pool') IS NULL THEN
        RETURN '{}';
    END IF;
    PERFORM idmint.require_version(3);
    IF NOT idmint_internal.is_store_upgraded(idmint.version()) THEN
        RETURN ARRAY(SELECT name FROM idmint.status(current_user, NULL));
    END IF;
    RETURN idmint.names(current_user);
END $$;

-- NULLs if the pool has gone. It names nothing that search_path could change, and saves setting that.
CREATE OR REPLACE FUNCTION idmint_internal.pool_status(
    pool_name text, OUT ranges text, OUT size bigint, OUT used bigint, OUT excluded bigint,
    OUT returned bigint, OUT remaining bigint, OUT percent_full numeric, OUT warn_below numeric,
    OUT grow_to bigint, OUT low boolean, OUT retired boolean, OUT format text,
    OUT guess_chance double precision)
LANGUAGE @managing@ AS $$
DECLARE
    one pg_catalog.record;
BEGIN
    IF idmint_internal.is_store_upgraded(idmint.version()) THEN
        one := idmint.level(current_user, pool_name);
        IF one.format IS NOT NULL THEN
            format := one.format;
            guess_chance := idmint_internal.guess_chance(format, one.size, one.remaining);
        END IF;
    ELSE
        SELECT * INTO one FROM idmint.status(current_user, pool_name);
    END IF;
    ranges := one.ranges;
    size := one.size;
    used := one.used;
    excluded := one.excluded;
    returned := one.returned;
    remaining := one.remaining;
    percent_full := one.percent_full;
    warn_below := one.warn_below;
    grow_to := one.grow_to;
    low := one.low;
    retired := one.retired;
END $$;

DO $$
DECLARE
    is_new constant boolean := to_regclass(pg_catalog.format('%I.idmint_pools', current_schema())) IS NULL;
BEGIN
    -- The names come first, so that a condition on them saves the work on the other pools.
    CREATE OR REPLACE VIEW idmint_pools AS
    SELECT * FROM pg_catalog.unnest(idmint_internal.pool_names()) AS name, idmint_internal.pool_status(name)
    WHERE size IS NOT NULL;
    IF is_new THEN
        GRANT SELECT ON idmint_pools TO PUBLIC;
    END IF;
    -- Release 0.1.0's view called this. Where several schemas have the view, it goes with the last.
    IF to_regprocedure('idmint_internal.status()') IS NOT NULL THEN
        BEGIN
            DROP FUNCTION idmint_internal.status();
        EXCEPTION WHEN dependent_objects_still_exist THEN
        END;
    END IF;
END $$;

CREATE OR REPLACE FUNCTION idmint_remaining(name text) RETURNS bigint
LANGUAGE @managing@ SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    result bigint;
BEGIN
    PERFORM idmint_internal.require_store(name);
    SELECT remaining INTO result FROM idmint.status(current_user, coalesce(name, ''));
    IF NOT FOUND THEN
        RAISE 'there is no pool named % that this role may use', quote_nullable(left(name, 80))
            USING ERRCODE = 'undefined_object';
    END IF;
    RETURN result;
END $$;
