-- The columns whose defaults or triggers draw from a pool, and the look that a draw takes at them.

-- `look` is a query that gives a row if the column has what its default would make of the number $2 or the code $3, in
-- the scope $4. It is NULL without an index for that, or if the default has another volatile part. `is_bare` says that the column gets
-- the value as it is drawn, and `is_native` that the extension can then look in the index itself.
-- A NULL name stands for every pool. It takes no lock on a table.
CREATE OR REPLACE FUNCTION idmint.columns(pool_name text)
RETURNS TABLE (pool text, relation regclass, attribute name, owner oid, index oid, is_bare boolean,
               is_native boolean, look text, trigger name)
LANGUAGE plpgsql STABLE SET standard_conforming_strings = on AS $$
DECLARE
    space constant text := '(?:"(?:[^"]|"")+"|[\w$]+)\.';
    call constant text := space || 'idmint_draw(_code|_watched)?\(\(?''([^'']+)''::(?:character varying\)::)?text\)';
BEGIN
    RETURN QUERY
    WITH found AS (
        SELECT drawn[2] COLLATE "default" AS name, adrelid, attname, relowner, relispartition, indexrelid, base, tgname,
               scope_number IS NULL OR has_scope AND scope_base = ANY ('{int2,int4,int8,text,varchar,uuid}'::regtype[]) AS plain_scope,
               expression ~ ('^\(?(' || space || 'idmint_code\()?' || call || '(, ''[^'']+''::text\))?(\)::[\w (),]+)?$') AS bare,
               CASE WHEN indexrelid IS NOT NULL AND (adbin IS NULL)::integer + (
                   SELECT count(*) FROM regexp_matches(adbin::text, 'funcid (\d+)', 'g') AS used
                   WHERE (SELECT provolatile FROM pg_proc WHERE oid = used[1]::oid) = 'v') = 1
               THEN format('FROM %s WHERE %I OPERATOR(%s.=) (%s)::%s%s%s', adrelid::regclass, attname, operators,
                           regexp_replace(expression, call, CASE drawn[1] WHEN '_code' THEN '$3' ELSE '$2' END),
                           CASE WHEN base IN ('int2'::regtype, 'int4'::regtype) THEN 'bigint' ELSE format_type(base, -1) END,
                           scope_test, ' AND ' || predicate)
               END AS query
        FROM (SELECT adrelid, adnum, adbin, pg_get_expr(adbin, 0) AS expression, NULL::name AS tgname, NULL::int2 AS scope_number
              FROM pg_attrdef
              WHERE oid = ANY (ARRAY(
                  SELECT objid FROM pg_depend
                  WHERE classid = 'pg_attrdef'::regclass AND refclassid = 'pg_proc'::regclass AND refobjid = ANY (ARRAY(
                      SELECT oid FROM pg_proc WHERE proname IN ('idmint_draw', 'idmint_draw_code', 'idmint_draw_watched')))))
              -- A trigger counts as the default that would draw the same; see idmint_fill.
              UNION ALL
              SELECT tgrelid, tgattr[0], NULL, format('x.idmint_draw%s(%L::text)', CASE WHEN given[2] <> 'numbers' THEN '_code' END, given[1]),
                     tgname, CASE given[3] WHEN 'scoped' THEN tgattr[1] END
              FROM pg_trigger, string_to_array(encode(tgargs, 'escape'), '\000') AS given
              WHERE oid = ANY (ARRAY(
                  SELECT objid FROM pg_depend
                  WHERE classid = 'pg_trigger'::regclass AND refclassid = 'pg_proc'::regclass AND refobjid = ANY (ARRAY(
                      SELECT oid FROM pg_proc WHERE proname = 'idmint_fill'))))
              OFFSET 0) AS defaults
             CROSS JOIN LATERAL (SELECT drawn FROM regexp_match(expression, call) AS drawn
                                 WHERE strpos(expression, coalesce(quote_literal(pool_name), '')) > 0
                                   AND drawn[2] = coalesce(pool_name, drawn[2]) OFFSET 0) AS matched
             CROSS JOIN LATERAL (
                 SELECT attname, attcollation, relowner, relispartition,
                        (SELECT CASE typtype WHEN 'd' THEN typbasetype ELSE oid END FROM pg_type WHERE oid = atttypid) AS base
                 FROM pg_attribute, pg_class
                 WHERE (attrelid, attnum) = (adrelid, adnum) AND pg_class.oid = adrelid AND relkind IN ('r', 'p')
                   AND relpersistence <> 't' OFFSET 0) AS described
             LEFT JOIN LATERAL (
                 SELECT own.oid AS scope_base, format(' AND %I OPERATOR(%s.=) ($4)::%s', scope.attname, coalesce((
                     SELECT oprnamespace FROM pg_operator WHERE (oprname, oprleft, oprright, oprnamespace)
                         = ('=', own.oid, own.oid, own.typnamespace))::regnamespace, 'pg_catalog'), format_type(own.oid, -1)) AS scope_test
                 FROM pg_attribute AS scope, pg_type AS own
                 WHERE (attrelid, attnum) = (adrelid, scope_number)
                   AND own.oid = (SELECT CASE typtype WHEN 'd' THEN typbasetype ELSE oid END FROM pg_type WHERE oid = atttypid)
                 OFFSET 0) AS scoping ON true
             LEFT JOIN LATERAL (
                 SELECT indexrelid, opcnamespace::regnamespace AS operators, pg_get_expr(indpred, indrelid) AS predicate,
                        indnkeyatts > 1 AND (indkey[1 - place] = scope_number) IS TRUE AS has_scope
                 FROM pg_index, LATERAL (SELECT ((indkey[0] = scope_number) IS TRUE)::integer AS place) AS placed, pg_opclass
                 WHERE indrelid = adrelid AND indkey[place] = adnum AND indcollation[place] = attcollation AND indisvalid
                   AND pg_opclass.oid = indclass[place] AND opcmethod = (SELECT oid FROM pg_am WHERE amname = 'btree')
                   AND (indpred IS NULL OR indisunique) ORDER BY indpred IS NOT NULL, has_scope DESC LIMIT 1) AS btree ON true)
    -- A partition is looked at through its table.
    SELECT name, adrelid::regclass, attname, relowner, indexrelid, bare,
           bare AND plain_scope AND base = ANY ('{int2,int4,int8,numeric,text,varchar,bpchar}'::regtype[]), query, tgname
    FROM found AS part
    WHERE NOT (relispartition AND EXISTS (
        SELECT FROM found WHERE name = part.name AND query IS NOT NULL AND adrelid <> part.adrelid
                            AND adrelid IN (SELECT pg_partition_ancestors(part.adrelid))))
    ORDER BY 1, 2, 3;
END $$;

-- Whether the store's owner can look for every role. Reading a table runs its owner's code, so that role must be one
-- that has these rights anyway.
CREATE OR REPLACE FUNCTION idmint.sees_all(relation regclass, attribute name, owner oid) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN pg_has_role(owner, current_user, 'MEMBER') AND has_column_privilege(relation, attribute, 'SELECT')
           AND NOT row_security_active(relation)
           AND has_schema_privilege((SELECT relnamespace FROM pg_class WHERE oid = relation), 'USAGE');
END $$;

-- Whether a look finds a row. Planning one for each draw would cost more than the draw, and only a query that is written
-- in a function keeps its plan. So draws write this function anew, with a branch for each of the looks in use.
CREATE OR REPLACE FUNCTION idmint.write_looks(looks text[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('CREATE OR REPLACE FUNCTION idmint.is_taken(text, bigint, text, text) RETURNS boolean LANGUAGE plpgsql AS %L',
                   concat('BEGIN ', (SELECT string_agg(format('IF $1 = %L THEN PERFORM %s; RETURN FOUND; END IF; ', look, look), '')
                                     FROM unnest(looks) AS look),
                          'DECLARE answer boolean; BEGIN EXECUTE ''SELECT EXISTS (SELECT '' || $1 || '')'' INTO answer ',
                          'USING $1, $2, $3, $4; RETURN answer; END; END'));
END $$;
PERFORM idmint.write_looks('{}');

-- Fills in how a draw from the page looks at its pool's columns.
CREATE OR REPLACE FUNCTION idmint.with_looks(page idmint.page, has_scopes boolean) RETURNS idmint.page LANGUAGE plpgsql AS $$
DECLARE
    looks text[];
BEGIN
    page.last_default := greatest((SELECT max(oid) FROM pg_attrdef), (SELECT max(oid) FROM pg_trigger WHERE has_scopes));
    SELECT string_agg(look, ' UNION ALL SELECT ') FILTER (WHERE is_seen),
           jsonb_object_agg(relation::oid, look) FILTER (WHERE NOT is_seen),
           array_agg(CASE WHEN is_native THEN index ELSE 0 END)
    INTO page.look, page.callers_looks, page.indexes
    FROM idmint.columns(page.name), idmint.sees_all(relation, attribute, owner) AS is_seen WHERE look IS NOT NULL;
    IF strpos((SELECT prosrc FROM pg_proc WHERE oid = 'idmint.is_taken'::text::regproc), quote_literal(page.look)) = 0
       AND current_setting('transaction_isolation') LIKE 'read%' THEN
        looks := page.look || ARRAY(SELECT DISTINCT look FROM idmint.page AS other WHERE name <> page.name AND look IS NOT NULL);
        BEGIN
            PERFORM idmint.write_looks(looks)
            WHERE cardinality(looks) <= 64 AND pg_try_advisory_xact_lock(hashtextextended('idmint', 0));
        EXCEPTION WHEN OTHERS THEN -- such as an event trigger's refusal, which costs only time
        END;
    END IF;
    RETURN page;
END $$;

CREATE OR REPLACE FUNCTION idmint.finds(pool_name text, look text, value bigint, code text, scope text) RETURNS boolean
LANGUAGE plpgsql AS $$
BEGIN
    RETURN idmint.is_taken(look, value, code, scope);
EXCEPTION WHEN data_exception OR data_corrupted THEN
    RETURN false; -- the column could not hold the value, or ALTER TABLE is filling it and has yet to build its index
WHEN syntax_error_or_access_rule_violation OR invalid_schema_name THEN
    -- A table has changed since the page was made, so an empty page takes its place.
    INSERT INTO idmint.page (name, exclusions, turn, first)
    SELECT name, exclusions, turn + 1, 0 FROM idmint.page WHERE name = pool_name ORDER BY exclusions DESC, turn DESC LIMIT 1;
    RETURN EXISTS (SELECT FROM idmint.columns(pool_name) AS now WHERE CASE
        WHEN now.look IS NOT NULL AND idmint.sees_all(relation, attribute, owner) THEN idmint.is_taken(now.look, value, code, scope) END);
END $$;

-- Why a column cannot hold all that the pool may issue, or NULL.
CREATE OR REPLACE FUNCTION idmint.narrowness(pool idmint.pool, relation regclass, attribute name) RETURNS text
LANGUAGE plpgsql SET standard_conforming_strings = on AS $$
DECLARE
    type record;
    extreme text;
BEGIN
    SELECT typcategory, base, modifier INTO type FROM pg_attribute JOIN pg_type ON pg_type.oid = atttypid,
        LATERAL (SELECT CASE typtype WHEN 'd' THEN typbasetype ELSE atttypid END AS base,
                        greatest(atttypmod, typtypmod) AS modifier) AS plain
    WHERE (attrelid, attname) = (relation, attribute);
    FOR extreme IN SELECT unnest(ARRAY[max(bound), min(bound)]) FROM unnest(pool.mins || pool.maxes || pool.grow_to) AS bound LOOP
        IF pool.format IS NOT NULL THEN
            extreme := idmint_internal.write_code(pool.format, extreme::bigint, CASE WHEN strpos(pool.format, '{') > 0
                                                  THEN make_date(date_part('year', now())::integer, 12, 31) END);
        END IF;
        IF (CASE WHEN type.base IN ('varchar'::regtype, 'bpchar'::regtype) THEN length(extreme) > nullif(type.modifier, -1) - 4
                 WHEN type.typcategory = 'N' AND extreme ~ '^-?\d+$' THEN abs(extreme::numeric + 0.5) > CASE type.base
                     WHEN 'int2'::regtype THEN 2.0 ^ 15 WHEN 'int4'::regtype THEN 2.0 ^ 31 WHEN 'int8'::regtype THEN 2.0 ^ 63
                     WHEN 'float4'::regtype THEN 2.0 ^ 24 + 1 WHEN 'float8'::regtype THEN 2.0 ^ 53 + 1
                     WHEN 'numeric'::regtype THEN 10.0 ^ (((nullif(type.modifier, -1) - 4) >> 16) - ((type.modifier - 4) & 1023)) END
            END) THEN
            RETURN format('column "%s" of %s has the type %s, which cannot hold %s of pool ''%s''', attribute, relation,
                          format_type(type.base, type.modifier),
                          CASE WHEN pool.format IS NULL THEN 'the value ' || extreme ELSE 'all codes' END, pool.name);
        END IF;
    END LOOP;
    RETURN NULL;
END $$;
