-- The dates that codes print, as in src/code/date.c. Among a format's places, the characters !$&()+<> stand for
-- the eight digits of YYYYMMDD.

-- The pattern, with each field of the date replaced by its part of these eight characters.
CREATE OR REPLACE FUNCTION idmint_internal.with_date(pattern text, eight text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN replace(replace(replace(replace(pattern, '{yyyy}', substr(eight, 1, 4)), '{yy}', substr(eight, 3, 2)),
                       '{mm}', substr(eight, 5, 2)), '{dd}', substr(eight, 7, 2));

CREATE OR REPLACE FUNCTION idmint_internal.code_period(format text, on_date date) RETURNS date
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    pattern constant text COLLATE "C" := format;
    day constant date := coalesce(on_date, (now() AT TIME ZONE 'UTC')::date);
BEGIN
    IF format IS NULL OR on_date IS NULL AND strpos(pattern, '{') = 0 THEN
        RETURN NULL;
    ELSIF day NOT BETWEEN '0001-01-01' AND '9999-12-31' THEN
        PERFORM idmint_internal.refuse('22023', 'the date of a code must be from 0001-01-01 to 9999-12-31');
    ELSIF strpos(pattern, '{') = 0 THEN
        PERFORM idmint_internal.refuse('22023', format(
            'a date was given, but the format ''%s'' has no {yyyy}, {yy}, {mm} or {dd} to print it', format));
    END IF;
    RETURN make_date(CASE WHEN strpos(pattern, '{yyyy}') > 0 THEN date_part('year', day)::integer
                          WHEN strpos(pattern, '{yy}') > 0 THEN 2000 + date_part('year', day)::integer % 100
                          ELSE 2000 END,
                     CASE strpos(pattern, '{mm}') WHEN 0 THEN 1 ELSE date_part('month', day)::integer END,
                     CASE strpos(pattern, '{dd}') WHEN 0 THEN 1 ELSE date_part('day', day)::integer END);
END $$;

-- The period that a code shows. NULL if the format has no date, if it cannot exist, or if two fields disagree.
CREATE OR REPLACE FUNCTION idmint_internal.shown_period(format idmint_internal.code_format, code text) RETURNS date
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    characters constant text := translate(code, '-_.:/ ', '');
    eight text := '20000101';
    weight integer;
    first_day date;
BEGIN
    FOR at IN 1..length(characters) LOOP
        weight := strpos('!$&()+<>', substr(format.places, at, 1));
        CONTINUE WHEN weight = 0;
        IF substr(characters, strpos(format.places, substr(format.places, at, 1)), 1) <> substr(characters, at, 1) THEN
            RETURN NULL;
        END IF;
        eight := overlay(eight PLACING substr(characters, at, 1) FROM weight);
    END LOOP;
    IF strpos(format.description, '{') = 0 OR eight COLLATE "C" !~ '^(?!0000)....(0[1-9]|1[0-2])(?!00)' THEN
        RETURN NULL;
    END IF;
    first_day := make_date(left(eight, 4)::integer, substr(eight, 5, 2)::integer, 1);
    RETURN CASE WHEN first_day + (right(eight, 2)::integer - 1) < first_day + interval '1 month'
                THEN first_day + (right(eight, 2)::integer - 1) END;
END $$;
