-- The layout of idmint_floor and idmint_between when none is named: 24, or an error if the column that they
-- are compared with has IDs of another layout. Such a bound would take every row, or none.
--
-- Checking each row is not enough, since an index or pruning may leave no row to check. Nor can the bound
-- have a type with operators of its own: one for varchar would capture the database's other comparisons of
-- varchar. So the column is found in the statement's text, and sampled while the statement is planned.

-- SQL without comments, casts, collations and quotes, and with single spaces. A literal becomes `0`, a call of
-- idmint_floor that names no layout `#`, and one of idmint_between `column < #`.
CREATE OR REPLACE FUNCTION idmint_internal.bare_sql(source text) RETURNS text LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    argument constant text := '(?:[^(),]|\(' || repeat('(?:[^()]|\(', 4) || '[^()]*' || repeat('\))*', 5);
BEGIN
    source := regexp_replace(translate(source, '"#', ''),
        '--[^\n]*|/\*(?:[^*]|\*+[^*/])*\*+/|('')[^'']*''', ' \1 ', 'g');
    source := regexp_replace(translate(source, '''', '0'),
        '(?:\s|(?:(?:::\s*|\mCOLLATE\s+)[\w.]+|\m(?:AS\s+(?:text|varchar|character)|VARYING)\M)(?:\(\d+\))?)+',
        ' ', 'gi');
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
    -- The tables of a subquery that has no bound may have columns of the same name.
    IF bound = '#' THEN
        statement := regexp_replace(statement, '\m(?:IN|EXISTS) ?\( ?SELECT(?:[^()#]|\([^()#]*\))*\)', ' ', 'gi');
    END IF;
    statement := regexp_replace(statement, '(?:[ ()]|\m(?:SELECT|AS|ONLY|INTO|CAST)\M)+', ' ', 'gi');
    statement := regexp_replace(statement, CASE bound WHEN '#' THEN '(#)' ELSE '([^ ,<=>]+)' END
                                           || ' ?[<>]=? ?([^ ,<=>]+)', '\& \2 < \1', 'g');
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
    FROM operand JOIN word ON before IN ('from', 'join', 'update', 'using', 'merge', 'insert')
                          AND coalesce(qualifier IN (lower(word.name), alias), before <> 'insert'),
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

-- Planning a query runs the functions in its table's indexes, statistics and partition keys. A word that is only
-- taken for a table's name must not give their owner the rights of the current role.
CREATE OR REPLACE FUNCTION idmint_internal.has_untrusted_code(relation regclass) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN EXISTS (
        WITH RECURSIVE family (member) AS (
            SELECT relation::oid UNION SELECT inhrelid FROM family JOIN pg_inherits ON inhparent = member),
        part AS (
            SELECT 'pg_class'::regclass::oid AS classid, member AS objid FROM family
            UNION ALL SELECT 'pg_class'::regclass, relid FROM pg_partition_ancestors(relation)
            UNION ALL SELECT 'pg_class'::regclass, indexrelid FROM family JOIN pg_index ON indrelid = member
            UNION ALL SELECT 'pg_statistic_ext'::regclass, oid FROM family JOIN pg_statistic_ext ON stxrelid = member)
        SELECT FROM part JOIN pg_depend USING (classid, objid),
        LATERAL (SELECT proowner FROM pg_proc WHERE (tableoid, oid) = (refclassid, refobjid)
                 UNION ALL SELECT oprowner FROM pg_operator WHERE (tableoid, oid) = (refclassid, refobjid)) AS code
        WHERE NOT pg_has_role(proowner, current_user, 'MEMBER')
          AND proowner <> (SELECT nspowner FROM pg_namespace WHERE nspname = 'idmint_internal'));
END $$;

-- Whether the column's default, or its first few values, are IDs of another layout.
CREATE OR REPLACE FUNCTION idmint_internal.has_other_layout(relation regclass, attribute name, place smallint,
                                                            may_be_changing boolean)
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
    -- A table cannot be read while it, a partition or an index is being built.
    IF may_be_changing THEN
        IF EXISTS (SELECT FROM pg_locks AS held JOIN pg_class ON oid = has_other_layout.relation
                   WHERE pid = pg_backend_pid() AND mode IN ('ShareLock', 'AccessExclusiveLock')
                     AND (held.relation = oid OR held.relation IS NOT NULL AND relhassubclass)) THEN
            RETURN false;
        END IF;
    END IF;
    IF EXISTS (SELECT FROM pg_class
               WHERE oid = relation AND relkind IN ('r', 'p', 'm') AND relispopulated AND NOT row_security_active(oid)
                 AND has_schema_privilege(relnamespace, 'USAGE') AND has_column_privilege(oid, attribute, 'SELECT')
                 AND (pg_has_role(relowner, current_user, 'MEMBER') OR NOT idmint_internal.has_untrusted_code(oid)))
    THEN
        -- Among IDs of 16 or 24, a short stray such as ADMIN1 is no ID.
        EXECUTE format('SELECT bool_or(id ~ $1 AND id !~ $2 AND length(id) >= 16) '
                       'OR bool_or(id ~ $1) AND NOT bool_or(id ~ $2) '
                       'FROM (SELECT %I::text COLLATE "C" FROM %s LIMIT 8) AS sample (id)', attribute, relation)
        INTO answer USING '(?=[0-9]*[A-Z])(?=[A-Z]*[0-9])[0-9A-Z]{6,}$',
                          '^[0-9A-Z]{12}[T-Z][0-9A-Z]{3}([0-9A-Z]{8})?$';
    END IF;
    RETURN answer IS TRUE;
END $$;

-- The sample comes from an index if there is one, since a table may begin with any number of emptied pages.
CREATE OR REPLACE FUNCTION idmint_internal.checked_layout(path name[]) RETURNS text
LANGUAGE plpgsql STABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp SET standard_conforming_strings = on
SET enable_seqscan = off SET jit = off SET plan_cache_mode = force_generic_plan SET constraint_exclusion = off AS $$
DECLARE
    query text COLLATE "C" := current_query();
    source text COLLATE "C";
    bound text := '#';
    statement text COLLATE "C";
    compared record;
BEGIN
    -- The text is read again for each call in it, a script for each of its statements, and an INSERT for a CHECK.
    IF (cardinality(string_to_array(query, 'idmint_')) - 2)::bigint * octet_length(query) > 500000
       OR octet_length(query) > 10000 AND (query !~* 'idmint_(floor|between)' OR query ~ ';\s*\S') THEN
        query := NULL;
    END IF;
    -- The context quotes the statements of PL/pgSQL, and names the functions that are running.
    GET DIAGNOSTICS source = PG_CONTEXT;
    source := replace(substring(source FROM 'unnamed_layout[^\n]*(.*)'), E'\nPL/pgSQL', E'\n;');
    source := concat(idmint_internal.bare_sql(source), ';', idmint_internal.bare_sql(query));
    source := source || idmint_internal.definitions(source, path, 'sql');
    -- A sample can lead back here.
    IF strpos(source, '#') = 0 OR strpos(source, 'checked_layout') > 0 THEN
        RETURN '24';
    END IF;
    -- A bound that is in no comparison, as in a variable or a WITH clause, may reach any that has no literal.
    IF source !~* '([<>]=?|BETWEEN)[ (]*(SELECT )?#|#[ )]*[<>]' THEN
        source := source || idmint_internal.definitions(source, path, 'plpgsql');
        bound := '(?![>= 0]|(?:\w+\.)?idmint_floor)';
    END IF;
    FOREACH statement IN ARRAY string_to_array(source, ';') LOOP
        CONTINUE WHEN statement !~* '[<>]|BETWEEN';
        FOR compared IN SELECT * FROM idmint_internal.compared_columns(statement, bound, path) LOOP
            CONTINUE WHEN NOT idmint_internal.has_other_layout(compared.relation, compared.attribute, compared.place,
                may_be_changing => source ~* '\m(ALTER|TRUNCATE|(RE)?INDEX|CLUSTER|REFRESH) ');
            RAISE 'the column %.% has IDs of another layout than 16 or 24, so name its layout',
                compared.relation, quote_ident(compared.attribute)
                USING ERRCODE = 'invalid_parameter_value',
                      HINT = 'For layout 20, use idmint_floor(time, ''20'') or idmint_between(id, from, to, ''20''). '
                             'If the bound is for another column, name that one''s layout, such as ''24''.';
        END LOOP;
    END LOOP;
    RETURN '24';
END $$;

-- IMMUTABLE, so that it runs once, in the planner. It never gives another answer.
CREATE OR REPLACE FUNCTION idmint_internal.unnamed_layout() RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN idmint_internal.checked_layout(pg_catalog.current_schemas(true));
