-- The layout of idmint_floor and idmint_between when none is named: 24, or an error if the column that they
-- are compared with has IDs of another layout. Such a bound would take every row, or none.
--
-- Checking each row is not enough, since an index or pruning may leave no row to check. Nor can the bound
-- have a type with operators of its own: one for varchar would capture the database's other comparisons of
-- varchar. So the column is found in the statement's text, and sampled while the statement is planned.

-- SQL without comments, literals, casts, collations and quotes, and with single spaces. A call of idmint_floor
-- that names no layout becomes `#`, and one of idmint_between `column < #`.
CREATE OR REPLACE FUNCTION idmint_internal.bare_sql(source text) RETURNS text LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    argument constant text := '(?:[^(),]|\(' || repeat('(?:[^()]|\(', 4) || '[^()]*' || repeat('\))*', 5);
BEGIN
    source := regexp_replace(translate(source, '"#', ''),
        '(?:\s|--[^\n]*|/\*(?:[^*]|\*+[^*/])*\*+/|''[^'']*''|(?:::\s*|\mCOLLATE\s+)[\w.]+(?:\(\d+\))?)+', ' ', 'gi');
    source := regexp_replace(source, '(?:\w+\.)?idmint_floor ?\(' || argument || '\)', ' # ', 'gi');
    RETURN regexp_replace(source, format('idmint_between ?\((%s),%1$s,%1$s\)', argument), ' \1 < # ', 'gi');
END $$;

-- The views, prepared statements and functions of one language that bare SQL names, as bare SQL.
CREATE OR REPLACE FUNCTION idmint_internal.definitions(source text, path name[], language name) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
    words constant name[] := string_to_array(translate(source || ' ' || lower(source), '.,;()', '     '), ' ');
BEGIN
    RETURN ';' || idmint_internal.bare_sql(array_to_string(ARRAY(
        SELECT pg_get_viewdef(oid) FROM pg_class
        WHERE relname = ANY (words) AND relkind = 'v'
          AND (SELECT nspname FROM pg_namespace WHERE oid = relnamespace) = ANY (path || words)
        UNION ALL SELECT coalesce(pg_get_function_sqlbody(oid), prosrc) FROM pg_proc
        WHERE proname = ANY (words) AND NOT starts_with(proname, 'idmint_')
          AND prolang = (SELECT oid FROM pg_language WHERE lanname = language)
          AND (SELECT nspname FROM pg_namespace WHERE oid = pronamespace) = ANY (path || words)
        UNION ALL SELECT statement FROM pg_prepared_statements WHERE 'execute' = ANY (words) AND name = ANY (words)
    ), E'\n;') COLLATE "C");
END $$;

-- The columns of strings that one statement of bare SQL compares with what matches `bound`.
CREATE OR REPLACE FUNCTION idmint_internal.compared_columns(statement text, bound text, path name[])
RETURNS TABLE (relation regclass, attribute name, place smallint) LANGUAGE plpgsql STABLE AS $$
DECLARE
    listed constant text := '\m((?:FROM|JOIN|USING) [^ ,]+(?: [^ ,]+)?) ?, ?';
BEGIN
    statement := regexp_replace(statement, '(?:[ ()]|\m(?:SELECT|AS|ONLY)\M)+', ' ', 'gi');
    statement := regexp_replace(statement, '# [<>]=? ?([^ ,]+)', '\1 < #', 'g');
    WHILE statement ~* listed LOOP
        statement := regexp_replace(statement, listed, '\1 JOIN ', 'gi');
    END LOOP;
    RETURN QUERY
    WITH word AS (
        SELECT nullif(split_part(whole, '.', -2), '') AS home, split_part(whole, '.', -1) AS name,
               lower(lag(whole) OVER ()) AS before, lower(lead(whole) OVER ()) AS alias
        FROM string_to_table(statement, ' ') AS whole WHERE whole <> ''),
    operand AS (
        SELECT nullif(lower(split_part(whole[1], '.', -2)), '') AS qualifier, split_part(whole[1], '.', -1) AS name
        FROM regexp_matches(statement, '([^ ,<=>]+) ?(?:[<>]=?|(?:NOT )?BETWEEN(?: [^ ]+ AND)?) ?' || bound, 'gi')
             AS whole)
    SELECT DISTINCT attrelid::regclass, attname, attnum
    FROM operand JOIN word ON before IN ('from', 'join', 'update', 'using', 'into')
                          AND coalesce(qualifier IN (lower(word.name), alias), before <> 'into'),
    LATERAL (SELECT class.oid FROM pg_class AS class JOIN pg_namespace AS space ON space.oid = relnamespace
             WHERE relname IN (word.name::name, lower(word.name)::name)
               AND nspname = ANY (CASE WHEN home IS NULL THEN path ELSE ARRAY[home, lower(home)]::name[] END)
             ORDER BY array_position(path, nspname) LIMIT 1) AS named,
    -- A view stands for the tables beneath it.
    LATERAL (SELECT named.oid, NULL UNION ALL SELECT refobjid, refobjsubid
             FROM pg_rewrite AS rule JOIN pg_depend ON (classid, objid) = ('pg_rewrite'::regclass, rule.oid)
             WHERE ev_class = named.oid) AS source (oid, number),
    LATERAL (SELECT attrelid, attname, attnum FROM pg_attribute JOIN pg_type AS kind ON kind.oid = atttypid
             WHERE attrelid = source.oid AND attnum = coalesce(number, attnum) AND typcategory = 'S'
               AND attname IN (operand.name::name, lower(operand.name)::name) OFFSET 0) AS matching;
END $$;

-- Whether the column's default, or one of its first few values, is an ID of another layout.
CREATE OR REPLACE FUNCTION idmint_internal.has_other_layout(relation regclass, attribute name, place smallint)
RETURNS boolean LANGUAGE plpgsql STABLE AS $$
DECLARE
    -- Only this tells a layout that differs in its epoch or its unit.
    layout constant text := (SELECT substring(pg_get_expr(adbin, adrelid) FROM 'idmint_new\(''([^'']*)''')
                             FROM pg_attrdef WHERE (adrelid, adnum) = (relation, place));
    answer boolean;
BEGIN
    IF layout NOT IN ('16', '24') AND idmint_internal.span_bound(0, '2030-01-01Z', '2031-01-01Z', layout)
                                      <> idmint_internal.span_bound(0, '2030-01-01Z', '2031-01-01Z', '24') THEN
        RETURN true;
    END IF;
    -- One partition will do, and spares planning and locking them all.
    relation := coalesce((SELECT max(oid) FROM pg_inherits JOIN pg_class ON oid = inhrelid
                          WHERE inhparent = relation AND relkind = 'r' AND reltuples > 0
                            AND has_column_privilege(inhrelid, attribute, 'SELECT')), relation);
    -- Planning the sample can run the table owner's functions. Under borrowed rights, as in a SECURITY DEFINER
    -- function, the text may be another role's, so that owner must have those rights already.
    IF EXISTS (SELECT FROM pg_class
               WHERE oid = relation AND relkind IN ('r', 'p', 'm') AND relispopulated AND NOT row_security_active(oid)
                 AND has_schema_privilege(relnamespace, 'USAGE') AND has_column_privilege(oid, attribute, 'SELECT')
                 AND (current_user = session_user OR pg_has_role(relowner, current_user, 'MEMBER'))) THEN
        EXECUTE format('SELECT bool_or(id ~ $1 AND id !~ $2) '
                       'FROM (SELECT %I::text COLLATE "C" FROM %s LIMIT 8) AS sample (id)', attribute, relation)
        INTO answer USING '(?=[0-9]*[A-Z])[0-9A-Z]{6,}$', '^[0-9A-Z]{12}[T-Z][0-9A-Z]{3}([0-9A-Z]{8})?$';
    END IF;
    RETURN answer IS TRUE;
END $$;

-- The sample comes from an index if there is one, since a table may begin with any number of emptied pages.
CREATE OR REPLACE FUNCTION idmint_internal.checked_layout(path name[]) RETURNS text
LANGUAGE plpgsql STABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp SET standard_conforming_strings = on
SET enable_seqscan = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    query text COLLATE "C" := current_query();
    source text COLLATE "C";
    bound text := '#';
    statement text COLLATE "C";
    compared record;
BEGIN
    -- A long script would be read again for each of its calls, and a long INSERT for a CHECK.
    IF octet_length(query) > 10000 AND (query !~* 'idmint_(floor|between)' OR query ~ ';\s*\S') THEN
        query := NULL;
    END IF;
    -- The context quotes the statements of PL/pgSQL, and names the functions that are running.
    GET DIAGNOSTICS source = PG_CONTEXT;
    source := idmint_internal.bare_sql(concat(substring(source FROM 'unnamed_layout[^\n]*(.*)'), E'\n;', query));
    source := source || idmint_internal.definitions(source, path, 'sql');
    -- A sample can lead back here. Nor can a table be read while it or an index is being built, as in a restore.
    IF strpos(source, '#') = 0
       OR source ~* 'checked_layout|\m(ALTER|TRUNCATE|REINDEX|(CREATE|UNIQUE) INDEX) |(;|statement) ?CLUSTER ' THEN
        RETURN '24';
    END IF;
    -- A bound that stands beside no column, as in a variable or a WITH clause, may reach any comparison.
    IF source !~* '([<>]=?|BETWEEN)[ (]*(SELECT )?#|#[ )]*[<>]' THEN
        source := source || idmint_internal.definitions(source, path, 'plpgsql');
        bound := '(?![>= ]|(?:\w+\.)?idmint_floor)';
    END IF;
    FOREACH statement IN ARRAY string_to_array(source, ';') LOOP
        CONTINUE WHEN statement !~* '[<>]|BETWEEN';
        FOR compared IN SELECT * FROM idmint_internal.compared_columns(statement, bound, path) LOOP
            CONTINUE WHEN NOT idmint_internal.has_other_layout(compared.relation, compared.attribute, compared.place);
            RAISE 'the column %.% has IDs of another layout than 16 or 24, so name its layout',
                compared.relation, quote_ident(compared.attribute)
                USING ERRCODE = 'invalid_parameter_value',
                      HINT = 'For layout 20, use idmint_floor(time, ''20'') or idmint_between(id, from, to, ''20'').';
        END LOOP;
    END LOOP;
    RETURN '24';
END $$;

-- IMMUTABLE, so that it runs once, in the planner. It never gives another answer.
CREATE OR REPLACE FUNCTION idmint_internal.unnamed_layout() RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN idmint_internal.checked_layout(pg_catalog.current_schemas(true));
