-- Making a column draw from a pool.

CREATE OR REPLACE FUNCTION idmint_internal.require_suited(name text, "table" regclass, "column" name, holds_numbers boolean,
                                                          scope_column name, has_date boolean)
RETURNS text LANGUAGE @managing@ SET search_path = pg_catalog, pg_temp
AS $$ BEGIN RETURN idmint.require_suited(current_user, name, "table", "column", holds_numbers, scope_column, has_date); END $$;

-- The arguments are the pool, what it issues ('numbers', 'codes' or 'dated codes'), 'scoped' or not, and the time zone. The
-- columns are those after UPDATE OF, so that they follow a rename: the one to fill, and any for the scope and the date.
CREATE OR REPLACE FUNCTION idmint_fill() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET datestyle = 'ISO' AS $$
DECLARE
    is_scoped constant boolean := TG_ARGV[2] = 'scoped';
    date_place constant integer := 2 + is_scoped::integer;
    columns name[];
    types oid[];
    scope text;
    day date;
BEGIN
    IF TG_OP <> 'INSERT' THEN
        RETURN NEW;
    END IF;
    SELECT array_agg(attname ORDER BY turn), array_agg(atttypid ORDER BY turn) INTO columns, types
    FROM pg_trigger, unnest(tgattr) WITH ORDINALITY AS each (number, turn),
         LATERAL (SELECT attname, atttypid FROM pg_attribute WHERE (attrelid, attnum) = (TG_RELID, number) OFFSET 0) AS described
    WHERE (tgrelid, tgname) = (TG_RELID, TG_NAME);
    EXECUTE format('SELECT %s::text, %s::date', CASE WHEN is_scoped THEN format('($1).%I', columns[2]) ELSE 'NULL' END,
                   format(CASE types[date_place] WHEN 'timestamptz'::regtype THEN 'timezone($2, %s)' ELSE '%s' END,
                          coalesce('($1).' || quote_ident(columns[date_place]), 'NULL')))
    INTO scope, day USING NEW, TG_ARGV[3];
    RETURN jsonb_populate_record(NEW, jsonb_build_object(columns[1], CASE TG_ARGV[1]
        WHEN 'numbers' THEN @extschema@.idmint_draw(TG_ARGV[0], scope)::text
        WHEN 'codes' THEN @extschema@.idmint_draw_code(TG_ARGV[0], scope, NULL::date)
        ELSE @extschema@.idmint_draw_code(TG_ARGV[0], scope, coalesce(day, timezone(TG_ARGV[3], now())::date)) END));
END $$;

-- It has the caller's rights on the table. With row_security off, a policy that would hide values raises an error instead.
CREATE OR REPLACE FUNCTION idmint_adopt(
    name text, "table" regclass, "column" name, skip_misfits boolean DEFAULT false, dry_run boolean DEFAULT false,
    scope_column name DEFAULT NULL, date_column name DEFAULT NULL, time_zone text DEFAULT NULL,
    OUT added bigint, OUT known bigint, OUT outside bigint, OUT issued bigint, OUT misfits bigint)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET row_security = off SET extra_float_digits = 1
SET datestyle = 'ISO' AS $$
DECLARE
    home constant text := $schema$@extschema@$schema$;
    holds_numbers constant boolean := EXISTS (SELECT FROM pg_attribute JOIN pg_type ON pg_type.oid = atttypid
                                              WHERE (attrelid, attname) = ("table", "column") AND typcategory = 'N');
    issues constant text := idmint_internal.require_suited(name, "table", "column", holds_numbers, scope_column,
                                                           num_nonnulls(date_column, time_zone) > 0);
    needs_trigger constant boolean := num_nonnulls(scope_column, date_column, time_zone) > 0;
    old name;
    codes text[];
    scopes text[];
BEGIN
    IF "table" IS NULL OR "column" IS NULL THEN
        RAISE 'idmint_adopt needs a table and a column' USING ERRCODE = 'invalid_parameter_value';
    END IF;
    SELECT attname INTO old FROM pg_attribute WHERE attrelid = "table" AND CASE attname
        WHEN scope_column THEN attgenerated <> ''
        WHEN date_column THEN attgenerated <> '' OR atttypid <> ALL ('{date,timestamp,timestamptz}'::regtype[]) END;
    IF FOUND THEN
        RAISE 'column "%" of % cannot give the scope or the date', old, "table" USING ERRCODE = 'datatype_mismatch',
            HINT = 'Neither can be generated, and a date is a date, timestamp or timestamptz.';
    END IF;
    PERFORM timezone(time_zone, now());
    -- First, for its lock: no row can arrive between reading the column and the commit.
    IF dry_run IS NOT TRUE THEN
        EXECUTE format('ALTER TABLE %s ALTER COLUMN %I ', "table", "column") || CASE WHEN needs_trigger THEN 'DROP DEFAULT' ELSE
            format('SET DEFAULT %s.idmint_draw%s(%L)%s', home, CASE WHEN issues <> 'numbers' THEN '_code' END, name,
                   CASE WHEN issues <> 'numbers' AND holds_numbers THEN '::numeric' END) END;
        FOR old IN
            SELECT tgname FROM pg_trigger JOIN pg_attribute ON (attrelid, attnum) = (tgrelid, tgattr[0])
            WHERE (tgrelid, attname) = ("table", "column") AND tgfoid = to_regproc(home || '.idmint_fill')
        LOOP
            EXECUTE format('DROP TRIGGER %I ON %s', old, "table");
        END LOOP;
        IF needs_trigger THEN
            EXECUTE format('CREATE TRIGGER %I BEFORE INSERT OR UPDATE OF %s ON %s FOR EACH ROW WHEN (NEW.%I IS NULL) '
                           'EXECUTE FUNCTION %s.idmint_fill(%L, %L, %L, %L)', 'idmint_' || "column",
                           concat_ws(', ', quote_ident("column"), quote_ident(scope_column), quote_ident(date_column)), "table",
                           "column", home, name, issues, CASE WHEN scope_column IS NULL THEN '' ELSE 'scoped' END,
                           coalesce(time_zone, 'UTC'));
        END IF;
        -- Without one, draws would miss what other writers add later. ORMs make a trigger's own index after this call.
        IF NOT needs_trigger AND has_schema_privilege((SELECT relnamespace FROM pg_class WHERE oid = "table"), 'CREATE')
           AND EXISTS (SELECT FROM idmint.columns(name) WHERE (relation, attribute) = ("table", "column") AND index IS NULL) THEN
            -- PostgreSQL's choice of a name is the one that a later migration may give to its own, perhaps unique, index.
            EXECUTE (SELECT format('CREATE INDEX %s ON %s (%I)', CASE WHEN to_regclass(format('%s.%I', relnamespace::regnamespace, own))
                                   IS NULL THEN quote_ident(own) END, "table", "column")
                     FROM pg_class, concat_ws('_', 'idmint', relname, "column") AS own WHERE oid = "table");
        END IF;
    END IF;
    EXECUTE format(CASE WHEN holds_numbers THEN 'SELECT array_agg(trim_scale(%I::text::numeric)::text), '
                        ELSE 'SELECT array_agg(%I::text), ' END
                   || CASE WHEN scope_column IS NULL THEN 'NULL FROM %s'
                           ELSE 'array_agg(%3$I::text) FROM %2$s WHERE %3$I IS NOT NULL AND %1$I IS NOT NULL' END,
                   "column", "table", scope_column) INTO codes, scopes;
    -- As text, 123.456 would be the code 123456 in two groups.
    IF holds_numbers AND strpos(codes::text, '.') > 0 THEN
        RAISE 'column "%" of % has a number with a fraction, which stands for no value', "column", "table"
            USING ERRCODE = 'invalid_text_representation';
    END IF;
    SELECT * INTO added, known, outside, issued, misfits FROM idmint_internal.exclude(
        name, codes, holds_numbers, skip_misfits, dry_run, CASE WHEN scope_column IS NOT NULL THEN coalesce(scopes, '{}') END);
END $$;

CREATE OR REPLACE FUNCTION idmint_internal.exclude(
    name text, given text[], are_integers boolean, skip_misfits boolean, dry_run boolean, scopes text[],
    OUT added bigint, OUT known bigint, OUT outside bigint, OUT issued bigint, OUT misfits bigint)
LANGUAGE @managing@ SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    SELECT * INTO added, known, outside, issued, misfits
    FROM idmint.exclude_values(current_user, name, given, are_integers, skip_misfits, dry_run, NULL, scopes);
END $$;
