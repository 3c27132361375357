-- A column whose values come from a pool. `format` is the pool's, or NULL.

CREATE OR REPLACE FUNCTION idmint_internal.holds_numbers("table" regclass, "column" name) RETURNS boolean
LANGUAGE sql STABLE
RETURN EXISTS (SELECT FROM pg_attribute JOIN pg_type ON pg_type.oid = atttypid
               WHERE (attrelid, attname) = ("table"::oid, "column") AND typcategory = 'N');

-- With row_security off, a policy that would hide live values raises an error instead.
CREATE OR REPLACE FUNCTION idmint_internal.column_values(format text, "table" regclass, "column" name,
                                                         skip_misfits boolean,
                                                         OUT numbers bigint[], OUT misfits bigint)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET row_security = off SET extra_float_digits = 1 AS $$
DECLARE
    are_integers constant boolean := idmint_internal.holds_numbers("table", "column");
    exact_digits constant integer := (
        SELECT CASE typoutput WHEN 'float4out'::regproc THEN 7 WHEN 'float8out'::regproc THEN 15 END
        FROM pg_attribute JOIN pg_type ON pg_type.oid = atttypid WHERE (attrelid, attname) = ("table", "column"));
    codes text[];
BEGIN
    IF format IS NULL THEN
        EXECUTE format('SELECT array_agg(DISTINCT %1$I::bigint), 0 FROM %2$s WHERE %1$I IS NOT NULL',
                       "column", "table") INTO numbers, misfits;
    ELSIF (idmint_internal.describe_format(format)).digits > exact_digits THEN
        RAISE 'column "%" of % keeps only % digits, and codes of the format ''%'' have more',
            "column", "table", exact_digits, format USING ERRCODE = 'datatype_mismatch';
    ELSE
        EXECUTE format('SELECT array_agg(%s::text) FROM %s',
                       format(CASE WHEN are_integers THEN 'trim_scale(%I::text::numeric)' ELSE '%I' END, "column"),
                       "table") INTO codes;
        -- As text, 123.456 would be the code 123456 in two groups.
        IF are_integers AND strpos(codes::text, '.') > 0 THEN
            RAISE 'column "%" of % has a number with a fraction, which stands for no code', "column", "table"
                USING ERRCODE = 'invalid_text_representation';
        END IF;
        SELECT * INTO numbers, misfits FROM idmint_internal.code_values(format, codes, are_integers, skip_misfits);
    END IF;
END $$;

-- The column's default, less the schema.
CREATE OR REPLACE FUNCTION idmint_internal.column_default(pool_name text, format text, "table" regclass,
                                                          "column" name)
RETURNS text LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF format IS NULL THEN
        RETURN format('idmint_draw(%L)', pool_name);
    ELSIF NOT idmint_internal.holds_numbers("table", "column") THEN
        RETURN format('idmint_draw_code(%L)', pool_name);
    ELSIF (idmint_internal.describe_format(format)).digits IS NULL
          OR split_part(format COLLATE "C", ',', 1) ~ '[^#*?0-9]' THEN
        RAISE 'column "%" of % holds numbers, and codes of the format ''%'' are not only digits',
            "column", "table", format USING ERRCODE = 'datatype_mismatch';
    END IF;
    RETURN format('idmint_draw_code(%L)::numeric', pool_name);
END $$;
