-- Excluding values, and adopting a column.

CREATE OR REPLACE FUNCTION idmint_internal.exclude(
    pool_name text, numbers bigint[], advance boolean, force boolean, dry_run boolean,
    OUT added bigint, OUT known bigint, OUT outside bigint, OUT issued bigint, OUT skipped bigint)
LANGUAGE @managing@ SET search_path = pg_catalog, pg_temp SET work_mem = '64MB' AS $$
DECLARE
    advice constant text := 'Exclude such values first without an advance, or add force => true if '
                            'the pool did issue them.';
    pool record;
    covered nummultirange;
    indices bigint[];
    strays text;
    objection text;
BEGIN
    PERFORM idmint_internal.require_manager(pool_name);
    pool := idmint.enter(pool_name, NULL, 'halt');
    numbers := ARRAY(SELECT DISTINCT number FROM unnest(numbers) AS number
                     WHERE number IS NOT NULL ORDER BY 1);
    covered := (SELECT range_agg(numrange(min, max, '[]'))
                FROM unnest(pool.mins, pool.maxes) AS ranges (min, max));
    indices := idmint_internal.indices(pool_name, numbers);
    IF advance AND (dry_run OR force IS NOT TRUE) THEN
        strays := idmint_internal.name_strays(pool_name, indices);
    END IF;
    SELECT * INTO added, known, outside, issued, skipped
    FROM idmint.exclude(pool_name, NULL, pool.revision, indices,
                        ARRAY(SELECT number FROM unnest(numbers) AS number
                              WHERE NOT number::numeric <@ covered), advance);

    IF strays IS NOT NULL THEN
        objection := format('an advance would skip %s values of pool ''%s'' to reach %s, which the pool '
                            'does not seem to have issued', skipped, pool_name, strays);
        IF dry_run IS NOT TRUE THEN
            RAISE '%', objection USING ERRCODE = 'object_not_in_prerequisite_state', HINT = advice;
        END IF;
        RAISE WARNING '%', objection USING HINT = advice;
    END IF;
    IF dry_run THEN
        RAISE SQLSTATE 'IDM02'; -- undoes the work and gives up the locks; the counts stay
    END IF;
EXCEPTION WHEN SQLSTATE 'IDM02' THEN
END $$;

-- `home` is the quoted schema of idmint_draw.
CREATE OR REPLACE FUNCTION idmint_internal.adopt(
    home text, pool_name text, "table" regclass, "column" name, advance boolean, force boolean,
    dry_run boolean, skip_misfits boolean,
    OUT added bigint, OUT known bigint, OUT outside bigint, OUT issued bigint, OUT skipped bigint,
    OUT misfits bigint)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    format constant text := idmint_internal.pool_format(pool_name);
    draw constant text := idmint_internal.column_default(pool_name, format, "table", "column");
    numbers bigint[];
BEGIN
    IF "table" IS NULL OR "column" IS NULL THEN
        RAISE 'idmint_adopt needs a table and a column' USING ERRCODE = 'invalid_parameter_value';
    END IF;
    -- First, for its lock: no row can arrive between reading the column and the commit.
    IF dry_run IS NOT TRUE THEN
        EXECUTE format('ALTER TABLE %s ALTER COLUMN %I SET DEFAULT %s.%s',
                       "table", "column", home::regnamespace, draw);
    END IF;
    SELECT * INTO numbers, misfits FROM idmint_internal.column_values(format, "table", "column", skip_misfits);
    SELECT * INTO added, known, outside, issued, skipped
    FROM idmint_internal.exclude(pool_name, numbers, advance, force, dry_run);
END $$;

-- Each of the two has a short form, which users' views, grants and dumps name, and a long one. Were
-- `name` of type text in both, a call that fits both would be ambiguous. As it is, the server takes the
-- short form where it can.

CREATE OR REPLACE FUNCTION idmint_exclude(
    name text, numbers bigint[], advance boolean DEFAULT false,
    OUT added bigint, OUT known bigint, OUT outside bigint, OUT issued bigint, OUT skipped bigint)
LANGUAGE sql AS $$
    SELECT * FROM idmint_internal.exclude(name, idmint_internal.values_of(name, numbers), advance, false, false)
$$;

CREATE OR REPLACE FUNCTION idmint_exclude(
    name varchar, numbers bigint[], advance boolean DEFAULT false, force boolean DEFAULT false,
    dry_run boolean DEFAULT false,
    OUT added bigint, OUT known bigint, OUT outside bigint, OUT issued bigint, OUT skipped bigint)
LANGUAGE sql BEGIN ATOMIC
    SELECT * FROM idmint_internal.exclude(name, idmint_internal.values_of(name, numbers), advance, force,
                                          dry_run);
END;

-- Here `name` has no string type, so that a call with no types at all still fits the forms above best.
CREATE OR REPLACE FUNCTION idmint_exclude(
    name anycompatible, codes text[], advance boolean DEFAULT false, force boolean DEFAULT false,
    dry_run boolean DEFAULT false, skip_misfits boolean DEFAULT false,
    OUT added bigint, OUT known bigint, OUT outside bigint, OUT issued bigint, OUT skipped bigint,
    OUT misfits bigint)
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT counts.*, given.misfits
    FROM idmint_internal.values_of_text(name::text, codes, skip_misfits) AS given,
         idmint_internal.exclude(name::text, given.numbers, advance, force, dry_run) AS counts
$$;

CREATE OR REPLACE FUNCTION idmint_adopt(
    name text, "table" regclass, "column" name, advance boolean DEFAULT false,
    OUT added bigint, OUT known bigint, OUT outside bigint, OUT issued bigint, OUT skipped bigint)
LANGUAGE sql AS $$
    SELECT added, known, outside, issued, skipped
    FROM idmint_internal.adopt($schema$@extschema@$schema$, name, "table", "column", advance, false, false, false)
$$;

CREATE OR REPLACE FUNCTION idmint_adopt(
    name varchar, "table" regclass, "column" name, advance boolean DEFAULT false,
    force boolean DEFAULT false, dry_run boolean DEFAULT false, skip_misfits boolean DEFAULT false,
    OUT added bigint, OUT known bigint, OUT outside bigint, OUT issued bigint, OUT skipped bigint,
    OUT misfits bigint)
LANGUAGE sql BEGIN ATOMIC
    SELECT * FROM idmint_internal.adopt($schema$@extschema@$schema$, name, "table", "column", advance,
                                        force, dry_run, skip_misfits);
END;
