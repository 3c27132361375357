-- Excluding, releasing and locating values, for the editions. Each reads codes only once it has passed the pool's gate,
-- so by the format of the pool that it then changes.
--
-- Users' SQL never meets the values beneath the codes. The server may read '0123' as an integer, so an integer that is
-- given for a pool of codes is a code that has lost its leading zeros.

-- The distinct texts that fit, and their values. Where codes have no letter, those with too few digits get leading zeros if they were
-- kept as integers, or if misfits are skipped: it is no harm to exclude one code too many. The custom plan lets the plain
-- edition's planner see the format, and read it once.
CREATE OR REPLACE FUNCTION idmint.read_values(format text, codes text[], are_integers boolean, skip_misfits boolean,
                                              OUT fitting text[], OUT numbers bigint[], OUT misfits bigint)
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    may_pad constant boolean := are_integers OR skip_misfits IS TRUE;
    refused text COLLATE "C";
    lost bigint;
    hint text;
BEGIN
    IF format IS NULL OR cardinality(codes) = 0 THEN
        fitting := ARRAY(SELECT DISTINCT code COLLATE "C" FROM unnest(codes) AS code WHERE code IS NOT NULL);
        numbers := fitting;
        misfits := 0;
        RETURN;
    ELSIF are_integers AND (idmint_internal.describe_format(format)).digits IS NULL THEN
        RAISE 'codes of the format ''%'' have letters, so they cannot be integers', format
            USING ERRCODE = 'datatype_mismatch', HINT = 'Give the codes as text.';
    END IF;
    -- OFFSET keeps each code from being read twice. A value of -1 is text that may have been a code.
    SELECT array_agg(code) FILTER (WHERE value >= 0), coalesce(array_agg(value) FILTER (WHERE value >= 0), '{}'),
           count(*) FILTER (WHERE value IS NULL), count(*) FILTER (WHERE value < 0),
           coalesce(min(code) FILTER (WHERE value < 0), min(code) FILTER (WHERE value IS NULL AND skip_misfits IS NOT TRUE))
    INTO fitting, numbers, misfits, lost, refused
    FROM (SELECT code, idmint_internal.recover_code(code, format, may_pad, false) AS value
          FROM (SELECT DISTINCT unnest(codes) COLLATE "C" AS code) AS given WHERE code IS NOT NULL OFFSET 0) AS each;
    IF refused IS NOT NULL THEN
        BEGIN
            PERFORM idmint_internal.recover_code(refused, format, may_pad, true);
        EXCEPTION WHEN invalid_text_representation THEN
            hint := format('It is number %s of the %s given. ',
                           array_position(ARRAY(SELECT unnest(codes) COLLATE "C"), refused), cardinality(codes))
                    || CASE WHEN lost > 0 THEN format('Entries to mend: %s.', lost)
                            ELSE format('Entries that do not fit: %s. To exclude or adopt the others, add '
                                        'skip_misfits => true, which also restores leading zeros.', misfits) END;
            PERFORM idmint_internal.refuse(SQLSTATE, SQLERRM, strpos(format COLLATE "C", '?') > 0, hint);
        END;
    ELSIF misfits > 0 AND numbers = '{}' THEN
        RAISE WARNING 'none of the % codes fits the format ''%''', misfits, format
            USING HINT = 'Is this the right column, and the right pool?';
    END IF;
END $$;

CREATE OR REPLACE FUNCTION idmint.exclude_numbers(pool idmint.pool, numbers bigint[], dry_run boolean, OUT added bigint,
                                                  OUT known bigint, OUT outside bigint, OUT issued bigint)
LANGUAGE plpgsql AS $$
DECLARE
    ranges constant nummultirange := (SELECT range_agg(numrange(min, max, '[]')) FROM unnest(pool.mins, pool.maxes) AS each (min, max));
BEGIN
    SELECT * INTO added, known, outside, issued FROM idmint.exclude(pool, idmint.indices_of(pool, numbers), ARRAY(
        SELECT DISTINCT number FROM unnest(numbers) AS number WHERE NOT number::numeric <@ ranges), dry_run IS TRUE);
END $$;

-- `scopes` is NULL, or has the scope of each text.
CREATE OR REPLACE FUNCTION idmint.exclude_values(
    caller idmint.caller, pool_name text, given text[], are_integers boolean, skip_misfits boolean, dry_run boolean,
    scope text, scopes text[], OUT added bigint, OUT known bigint, OUT outside bigint, OUT issued bigint, OUT misfits bigint)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET work_mem = '64MB' SET jit = off
SET enable_seqscan = off AS $$
DECLARE
    pool idmint.pool;
    texts record;
    part record;
    one idmint.pool;
BEGIN
    PERFORM idmint.require_manager(caller);
    PERFORM idmint.lock_exclusions(pool_name) WHERE dry_run IS NOT TRUE;
    pool := idmint.open(caller, pool_name, NULL, 'draw');
    PERFORM idmint.require_scope(pool_name, pool.scoped, convert_to(scope, 'UTF8')) WHERE scopes IS NULL;
    texts := idmint.read_values(pool.format, given, are_integers, skip_misfits);
    SELECT 0, 0, 0, 0, texts.misfits INTO added, known, outside, issued, misfits;
    IF NOT idmint.has_scopes(pool) THEN
        SELECT * INTO added, known, outside, issued FROM idmint.exclude_numbers(pool, texts.numbers, dry_run);
        RETURN;
    END IF;
    -- A full join, which the planner cannot make a nested loop.
    FOR part IN
        SELECT convert_to(coalesce(named, scope), 'UTF8') AS name, period, array_agg(number) AS numbers FROM (
            SELECT named, period, number FROM unnest(given, scopes) AS each (code, named) FULL JOIN (
                SELECT code, number, CASE WHEN strpos(pool.format, '{') > 0 THEN idmint_internal.recover_period(code, pool.format) END
                FROM unnest(texts.fitting, texts.numbers) AS each (code, number) OFFSET 0
            ) AS fits (code, number, period) ON each.code = fits.code COLLATE "C" OFFSET 0) AS joined
        WHERE number IS NOT NULL GROUP BY 1, 2 ORDER BY 1, 2
    LOOP
        one := idmint.enter(pool, part.name, part.period, dry_run IS NOT TRUE);
        SELECT exclude_values.added + its.added, exclude_values.known + its.known, exclude_values.outside + its.outside,
               exclude_values.issued + its.issued
        INTO added, known, outside, issued FROM idmint.exclude_numbers(one, part.numbers, dry_run) AS its;
        PERFORM idmint.leave(pool, part.name, part.period, one) WHERE dry_run IS NOT TRUE;
    END LOOP;
END $$;

-- For idmint_adopt: refuses a column that does not suit the pool, and says what the pool issues.
CREATE OR REPLACE FUNCTION idmint.require_suited(caller idmint.caller, pool_name text, relation regclass, attribute name,
                                                 holds_numbers boolean, scope_column name, has_date boolean)
RETURNS text LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    pool constant idmint.pool := idmint.open_at(caller, pool_name, NULL, 'read', '{}');
    issues constant text := CASE WHEN pool.format IS NULL THEN 'numbers' WHEN strpos(pool.format, '{') > 0 THEN 'dated codes'
                                 ELSE 'codes' END;
    objection text := idmint.narrowness(pool, relation, attribute);
BEGIN
    IF pool.scoped <> (scope_column IS NOT NULL) OR has_date AND issues <> 'dated codes' THEN
        RAISE 'pool ''%'' %', pool_name, CASE
            WHEN pool.scoped = (scope_column IS NOT NULL) THEN 'prints no date, so it takes no date_column or time_zone'
            WHEN pool.scoped THEN 'is scoped, so it needs a scope_column' ELSE 'is not scoped, so it takes no scope_column' END
            USING ERRCODE = 'invalid_parameter_value';
    ELSIF holds_numbers AND pool.format IS NOT NULL AND ((idmint_internal.describe_format(pool.format)).digits IS NULL
                                                         OR split_part(pool.format COLLATE "C", ',', 1) ~ '[^#*?0-9{}ymd]') THEN
        objection := format('column "%s" of %s holds numbers, and codes of the format ''%s'' are not only digits',
                            attribute, relation, pool.format);
    END IF;
    IF objection IS NOT NULL THEN
        RAISE '%', objection USING ERRCODE = 'datatype_mismatch';
    END IF;
    RETURN issues;
END $$;

-- Gives what the value is, in the words of the command, and may release it.
CREATE OR REPLACE FUNCTION idmint.visit_value(caller idmint.caller, pool_name text, given text, is_integer boolean,
                                              releases boolean, scope_text text)
RETURNS text LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET jit = off SET enable_seqscan = off AS $$
DECLARE
    scope constant bytea := convert_to(scope_text, 'UTF8');
    pool idmint.pool;
    one idmint.pool;
    period date;
    model text;
    value bigint;
    index bigint;
    state text := 'outside';
    shown text;
BEGIN
    PERFORM idmint.require_manager(caller);
    pool := idmint.open(caller, pool_name, NULL, CASE WHEN releases THEN 'draw' ELSE 'read' END);
    value := CASE WHEN is_integer OR pool.format IS NULL THEN (idmint.read_values(pool.format, ARRAY[given], true, false)).numbers[1]
                  ELSE idmint_internal.code_value(given, pool.format, true) END;
    PERFORM idmint.require_scope(pool_name, pool.scoped, scope);
    IF value IS NOT NULL THEN
        period := CASE WHEN strpos(pool.format, '{') > 0 THEN idmint_internal.recover_period(given, pool.format) END;
        one := idmint.enter(pool, scope, period, false);
        index := lower(idmint.indices_of(one, ARRAY[value]));
    END IF;
    IF releases AND index IS NOT NULL AND idmint.release(caller, pool, scope, period, idmint.set_of(ARRAY[index])) IS NULL THEN
        RETURN NULL;
    ELSIF index IS NOT NULL THEN
        state := ('{fresh,excluded,used,returned,released,excluded}'::text[])[idmint.state_of(one, index) + 1];
    END IF;
    IF NOT releases THEN
        RETURN CASE WHEN value IS NOT NULL THEN state END;
    END IF;
    -- A message has a ? wherever chance decides the code.
    shown := coalesce(idmint_internal.write_code(pool.format, value, period), value::text, 'NULL');
    IF strpos(pool.format COLLATE "C", '?') > 0 AND value IS NOT NULL THEN
        model := translate(split_part(pool.format COLLATE "C", ',', 1), '{}', '');
        shown := (SELECT string_agg(CASE WHEN substr(model, at, 1) IN ('?', '') THEN '?' ELSE substr(shown, at, 1) END, '' ORDER BY at)
                  FROM generate_series(1, length(shown)) AS at);
    END IF;
    PERFORM idmint_internal.refuse(
        CASE state WHEN 'outside' THEN '22023' ELSE '55000' END,
        CASE WHEN state = 'outside' THEN format('%s is in no range of pool ''%s''', shown, pool_name)
             ELSE format('%s cannot take back %s: %s', idmint.label(pool_name, scope, period), shown,
                         CASE WHEN state IN ('fresh', 'excluded') THEN 'the pool has not reached it yet' ELSE 'it has been returned already' END) END,
        is_secret => strpos(pool.format COLLATE "C", '?') > 0);
END $$;
