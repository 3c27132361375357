-- The pool functions that users call, but for the draws. They hand their work to the store.

CREATE OR REPLACE FUNCTION idmint_pool_create(name text, min bigint, max bigint, key_hex text DEFAULT NULL,
                                              warn_below bigint DEFAULT NULL, grow_to bigint DEFAULT NULL,
                                              if_not_exists boolean DEFAULT false, scoped boolean DEFAULT false)
RETURNS void LANGUAGE @managing@ SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM idmint.create_in_sql(current_user, name, NULL, min, max, idmint_internal.read_key(key_hex), warn_below, grow_to,
                                 if_not_exists, scoped IS TRUE);
END $$;

CREATE OR REPLACE FUNCTION idmint_code_pool_create(
    name text, format text, key_hex text DEFAULT NULL, min bigint DEFAULT NULL, max bigint DEFAULT NULL,
    warn_below bigint DEFAULT NULL, grow_to bigint DEFAULT NULL, if_not_exists boolean DEFAULT false, scoped boolean DEFAULT false)
RETURNS void LANGUAGE @managing@ SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF format IS NULL THEN
        RAISE 'a pool of codes needs a format' USING ERRCODE = 'invalid_parameter_value';
    END IF;
    PERFORM idmint.create_in_sql(current_user, name, format, coalesce(min, 0),
                                 coalesce(max, (idmint_internal.describe_format(format)).capacity - 1),
                                 idmint_internal.read_key(key_hex), warn_below, grow_to, if_not_exists, scoped IS TRUE);
END $$;

CREATE OR REPLACE FUNCTION idmint_pool_extend(name text, min bigint, max bigint) RETURNS void
LANGUAGE @managing@ SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF min IS NULL THEN
        RAISE 'the range %..% holds no values', min, max USING ERRCODE = 'invalid_parameter_value';
    END IF;
    PERFORM idmint.extend(current_user, name, NULL, NULL, min, max, NULL);
END $$;

CREATE OR REPLACE FUNCTION idmint_pool_extend(name text, max bigint) RETURNS void
LANGUAGE @managing@ SET search_path = pg_catalog, pg_temp
AS $$ BEGIN PERFORM idmint.extend(current_user, name, NULL, NULL, NULL, max, NULL); END $$;

-- NULL turns either setting off.
CREATE OR REPLACE FUNCTION idmint_pool_warn_below(name text, warn_below bigint) RETURNS void
LANGUAGE @managing@ SET search_path = pg_catalog, pg_temp
AS $$ BEGIN PERFORM idmint.configure(current_user, name, NULL, coalesce(warn_below, 0), false, NULL); END $$;

CREATE OR REPLACE FUNCTION idmint_pool_grow_to(name text, grow_to bigint) RETURNS void
LANGUAGE @managing@ SET search_path = pg_catalog, pg_temp
AS $$ BEGIN PERFORM idmint.configure(current_user, name, NULL, NULL, true, grow_to); END $$;

CREATE OR REPLACE FUNCTION idmint_pool_drop(name text, forget boolean DEFAULT false) RETURNS void
LANGUAGE @managing@ SET search_path = pg_catalog, pg_temp
AS $$ BEGIN PERFORM idmint.drop_pool(current_user, name, forget); END $$;

CREATE OR REPLACE FUNCTION idmint_pool_setback(name text) RETURNS void
LANGUAGE @managing@ SET search_path = pg_catalog, pg_temp
AS $$ BEGIN PERFORM idmint.recover(current_user, name, NULL, 2, '{0,0,0,0}', '{}', '{}'); END $$;

CREATE OR REPLACE FUNCTION idmint_pool_rekey(name text) RETURNS void
LANGUAGE @managing@ SET search_path = pg_catalog, pg_temp
AS $$ BEGIN PERFORM idmint.rekey(current_user, name); END $$;

CREATE OR REPLACE FUNCTION idmint_grant(name text, role text) RETURNS void
LANGUAGE @managing@ SET search_path = pg_catalog, pg_temp
AS $$ BEGIN PERFORM idmint.set_drawer(current_user, name, role, true); END $$;

CREATE OR REPLACE FUNCTION idmint_revoke(name text, role text) RETURNS void
LANGUAGE @managing@ SET search_path = pg_catalog, pg_temp
AS $$ BEGIN PERFORM idmint.set_drawer(current_user, name, role, false); END $$;

CREATE OR REPLACE FUNCTION idmint_release(name text, value bigint) RETURNS void
LANGUAGE @managing@ SET search_path = pg_catalog, pg_temp
AS $$ BEGIN PERFORM idmint.visit_value(current_user, name, value::text, true, true, NULL); END $$;

CREATE OR REPLACE FUNCTION idmint_release(name text, value bigint, scope text) RETURNS void
LANGUAGE @managing@ SET search_path = pg_catalog, pg_temp
AS $$ BEGIN PERFORM idmint.visit_value(current_user, name, value::text, true, true, scope); END $$;

-- Under the name idmint_release, this would make the server take an untyped parameter for text, and drivers that ask it
-- for the type would then refuse to send a number.
CREATE OR REPLACE FUNCTION idmint_release_code(name text, code text) RETURNS void
LANGUAGE @managing@ SET search_path = pg_catalog, pg_temp
AS $$ BEGIN PERFORM idmint.visit_value(current_user, name, code, false, true, NULL); END $$;

CREATE OR REPLACE FUNCTION idmint_release_code(name text, code text, scope text) RETURNS void
LANGUAGE @managing@ SET search_path = pg_catalog, pg_temp
AS $$ BEGIN PERFORM idmint.visit_value(current_user, name, code, false, true, scope); END $$;

CREATE OR REPLACE FUNCTION idmint_locate(name text, value bigint, scope text DEFAULT NULL) RETURNS text
LANGUAGE @managing@ SET search_path = pg_catalog, pg_temp
AS $$ BEGIN RETURN idmint.visit_value(current_user, name, value::text, true, false, scope); END $$;

CREATE OR REPLACE FUNCTION idmint_locate(name text, code text, scope text DEFAULT NULL) RETURNS text
LANGUAGE @managing@ SET search_path = pg_catalog, pg_temp
AS $$ BEGIN RETURN idmint.visit_value(current_user, name, code, false, false, scope); END $$;

CREATE OR REPLACE FUNCTION idmint_exclude(
    name text, numbers bigint[], skip_misfits boolean DEFAULT false, dry_run boolean DEFAULT false, scope text DEFAULT NULL,
    OUT added bigint, OUT known bigint, OUT outside bigint, OUT issued bigint, OUT misfits bigint)
LANGUAGE @managing@ SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    SELECT * INTO added, known, outside, issued, misfits
    FROM idmint.exclude_values(current_user, name, numbers::text[], true, skip_misfits, dry_run, scope, NULL);
END $$;

-- Here `name` has no string type, so that a call with no types at all still fits the form above best.
CREATE OR REPLACE FUNCTION idmint_exclude(
    name anycompatible, codes text[], skip_misfits boolean DEFAULT false, dry_run boolean DEFAULT false, scope text DEFAULT NULL,
    OUT added bigint, OUT known bigint, OUT outside bigint, OUT issued bigint, OUT misfits bigint)
LANGUAGE @managing@ SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    SELECT * INTO added, known, outside, issued, misfits
    FROM idmint.exclude_values(current_user, concat(name), codes, false, skip_misfits, dry_run, scope, NULL);
END $$;

-- The defaults of dumps from release 0.2.0 may name this.
CREATE OR REPLACE FUNCTION idmint_draw_watched(name text) RETURNS bigint LANGUAGE sql RETURN @extschema@.idmint_draw(name);

CREATE OR REPLACE FUNCTION idmint_remaining(name text) RETURNS bigint
LANGUAGE @managing@ SET search_path = pg_catalog, pg_temp
AS $$ BEGIN RETURN idmint.remaining(current_user, name, NULL, NULL); END $$;

CREATE OR REPLACE FUNCTION idmint_remaining(name text, scope text, on_date date DEFAULT NULL) RETURNS bigint
LANGUAGE @managing@ SET search_path = pg_catalog, pg_temp
AS $$ BEGIN RETURN idmint.remaining(current_user, name, scope, on_date); END $$;

CREATE OR REPLACE FUNCTION idmint_remaining(name text, on_date date) RETURNS bigint
LANGUAGE @managing@ SET search_path = pg_catalog, pg_temp
AS $$ BEGIN RETURN idmint.remaining(current_user, name, NULL, on_date); END $$;

CREATE OR REPLACE FUNCTION idmint_enough(name text, count bigint) RETURNS bigint
LANGUAGE @managing@ SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    left_over constant numeric := CASE WHEN count > 1 THEN idmint.left_if_few(current_user, name, count) END;
BEGIN
    IF left_over < count THEN
        RAISE 'pool ''%'' has % values left and % were asked for', name, left_over, count
            USING ERRCODE = 'sequence_generator_limit_exceeded', HINT = 'Draw fewer, or extend it with idmint_pool_extend.';
    END IF;
    RETURN count;
END $$;

CREATE OR REPLACE FUNCTION idmint_scopes(name text, low_only boolean DEFAULT false)
RETURNS TABLE (scope text, on_date date, used bigint, excluded bigint, remaining bigint, low boolean)
LANGUAGE @managing@ SET search_path = pg_catalog, pg_temp
AS $$ BEGIN RETURN QUERY SELECT * FROM idmint.scope_levels(current_user, name, low_only); END $$;

CREATE OR REPLACE FUNCTION idmint_scope_drop(name text, scope text DEFAULT NULL, on_date date DEFAULT NULL,
                                             forget boolean DEFAULT false)
RETURNS void LANGUAGE @managing@ SET search_path = pg_catalog, pg_temp
AS $$ BEGIN PERFORM idmint.drop_scope(current_user, name, NULL, convert_to(scope, 'UTF8'), on_date, forget); END $$;

CREATE OR REPLACE FUNCTION idmint_check()
RETURNS TABLE (problem text, pool text, table_name regclass, column_name name, detail text)
LANGUAGE @managing@ STABLE SET search_path = pg_catalog, pg_temp
AS $$ BEGIN RETURN QUERY SELECT * FROM idmint.problems(current_user); END $$;

CREATE OR REPLACE FUNCTION idmint_internal.pool_list() RETURNS SETOF text
LANGUAGE @managing@ STABLE SET search_path = pg_catalog, pg_temp
AS $$ BEGIN RETURN QUERY SELECT * FROM idmint.names(current_user); END $$;

CREATE OR REPLACE FUNCTION idmint_internal.pool_level(pool_name text)
RETURNS TABLE (ranges text, size bigint, used bigint, excluded bigint, returned bigint, remaining bigint,
               percent_full numeric, warn_below numeric, grow_to bigint, low boolean, retired boolean, format text,
               guess_chance double precision, setbacks bigint, setback_time timestamptz, setback_cause text,
               scoped boolean, low_scopes text[])
LANGUAGE @managing@ STABLE ROWS 1 SET search_path = pg_catalog, pg_temp
AS $$ BEGIN RETURN QUERY SELECT * FROM idmint.level(current_user, pool_name) AS one WHERE one.size IS NOT NULL; END $$;

CREATE OR REPLACE FUNCTION idmint_internal.count_scopes(pool_name text) RETURNS bigint
LANGUAGE @managing@ STABLE SET search_path = pg_catalog, pg_temp
AS $$ BEGIN RETURN idmint.scope_count(current_user, pool_name); END $$;

DO $$
DECLARE
    is_new constant boolean := to_regclass(pg_catalog.format('%I.idmint_pools', current_schema())) IS NULL;
BEGIN
    -- The names come first, so that a condition on them saves the work on the other pools.
    CREATE OR REPLACE VIEW idmint_pools AS SELECT *, idmint_internal.count_scopes(name) AS scopes
    FROM idmint_internal.pool_list() AS name, idmint_internal.pool_level(name);
    IF is_new THEN
        GRANT SELECT ON idmint_pools TO PUBLIC;
    END IF;
END $$;
