-- Checking pools against their columns, and repairing them.

-- The column that is named, or else those whose default is a draw: from the pool named, or from any.
CREATE OR REPLACE FUNCTION idmint_internal.pool_columns(pool_name text, "table" regclass, "column" name)
RETURNS TABLE (pool text, relation regclass, attribute name)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF num_nonnulls(pool_name, "table", "column") = 3 THEN
        RETURN QUERY VALUES (pool_name, "table", "column");
        RETURN;
    ELSIF num_nonnulls("table", "column") > 0 THEN
        RAISE 'give a pool, a table and a column; or only a pool; or nothing'
            USING ERRCODE = 'invalid_parameter_value';
    END IF;
    RETURN QUERY
    SELECT drawn[1] COLLATE "default", adrelid::regclass, attname
    FROM pg_attrdef JOIN pg_attribute ON (attrelid, attnum) = (adrelid, adnum)
                    JOIN pg_class AS class ON class.oid = adrelid,
         regexp_match(pg_get_expr(adbin, adrelid),
                      '^\(*(?:(?:"[^"]+"|\w+)\.idmint_code\()?(?:"[^"]+"|\w+)\.idmint_draw(?:_watched|_code)?'
                      '\(''([^'']+)''::text\)(?:, ''[^'']+''::text\))?(?:\)::[\w ()]+)?$')
             AS drawn
    WHERE drawn[1] = coalesce(pool_name, drawn[1]) AND relkind IN ('r', 'p') AND relpersistence <> 't'
      -- A partition is read through its table, unless the default is its own.
      AND NOT (relispartition AND EXISTS (
          SELECT FROM pg_attrdef AS root WHERE root.adrelid = pg_partition_root(class.oid)
             AND pg_get_expr(root.adbin, root.adrelid) = pg_get_expr(pg_attrdef.adbin, class.oid)))
    ORDER BY 1, 2, 3;
    -- An empty result would look like a clean bill.
    IF NOT FOUND THEN
        RAISE 'no column has a draw from % as its default', coalesce('pool ' || quote_literal(pool_name), 'a pool')
            USING ERRCODE = 'undefined_object', HINT = 'Name the pool, the table and the column.';
    END IF;
END $$;

-- How many of the distinct numbers the pool could still issue. It holds up no draw.
CREATE OR REPLACE FUNCTION idmint_internal.count_at_risk(pool_name text, numbers bigint[]) RETURNS bigint
LANGUAGE @managing@ SET search_path = pg_catalog, pg_temp SET work_mem = '64MB' AS $$
DECLARE
    pool record;
    indices bigint[];
    cursor bigint;
    returned int8multirange;
    highest numeric;
    in_reach bigint[];
BEGIN
    PERFORM idmint_internal.require_upgraded_store(pool_name);
    indices := idmint_internal.indices(pool_name, numbers);
    pool := idmint.enter(pool_name, NULL, 'read');
    cursor := idmint.peek_cursor_of(pool_name);
    returned := idmint.returned_among(pool.id, int8multirange(int8range(0, pool.size)));
    -- A pool that was restored from before it grew will grow over the same values again.
    highest := idmint.highest(pool);
    in_reach := ARRAY(SELECT number FROM unnest(numbers) AS number
                      WHERE number > highest AND number <= highest + (SELECT idmint.room(pool)) ORDER BY 1);
    RETURN cardinality(idmint.unlisted(pool.id, true, in_reach))
           + (SELECT count(*) FROM unnest(indices) AS index WHERE index <@ returned)
           + (SELECT count(*) FROM unnest(idmint.unlisted(pool.id, false, indices)) AS index
              WHERE index >= cursor);
END $$;

CREATE OR REPLACE FUNCTION idmint_check(name text DEFAULT NULL, "table" regclass DEFAULT NULL,
                                        "column" name DEFAULT NULL)
RETURNS TABLE (pool text, table_name regclass, column_name name, at_risk bigint)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    FOR pool, table_name, column_name IN SELECT * FROM idmint_internal.pool_columns(name, "table", "column")
    LOOP
        BEGIN
            at_risk := idmint_internal.count_at_risk(pool, (idmint_internal.column_values(
                idmint_internal.pool_format(pool), table_name, column_name, true)).numbers);
            RAISE SQLSTATE 'IDM02'; -- gives up the locks; the count stays
        EXCEPTION WHEN SQLSTATE 'IDM02' THEN
        END;
        RETURN NEXT;
    END LOOP;
END $$;

-- A sound pool is left alone, since an advance would cost it its returned and released values.
CREATE OR REPLACE FUNCTION idmint_repair(name text DEFAULT NULL, "table" regclass DEFAULT NULL,
                                         "column" name DEFAULT NULL, force boolean DEFAULT false)
RETURNS TABLE (pool text, added bigint, skipped bigint)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    FOR pool IN SELECT DISTINCT checked.pool FROM @extschema@.idmint_check(name, "table", "column") AS checked
                WHERE at_risk > 0 ORDER BY 1
    LOOP
        SELECT counts.added, counts.skipped INTO added, skipped
        FROM idmint_internal.exclude(pool, ARRAY(
            SELECT unnest((idmint_internal.column_values(idmint_internal.pool_format(idmint_repair.pool),
                                                         relation, attribute, true)).numbers)
            FROM idmint_internal.pool_columns(idmint_repair.pool, "table", "column")), true, force, false)
            AS counts;
        RETURN NEXT;
    END LOOP;
END $$;
