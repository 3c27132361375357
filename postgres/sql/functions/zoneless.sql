-- The ID functions for times that have no zone. Without these forms the server would read such a time in the
-- session's zone, whereas `idmint backfill` reads it as UTC. A literal or a parameter of no type still goes
-- to the form for timestamptz, which the server prefers.

-- The low cost lets the planner put idmint_between's body in place of a call.
CREATE OR REPLACE FUNCTION idmint_internal.zoned(moment timestamp) RETURNS timestamptz
LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE COST 1 SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF moment::timestamptz <> moment AT TIME ZONE 'UTC' THEN
        RAISE '% has no time zone, and is not the same time in UTC as in this session''s zone, %',
            moment, current_setting('TimeZone')
            USING ERRCODE = 'invalid_parameter_value',
                  HINT = 'Name its zone, as in created::timestamp AT TIME ZONE ''UTC'', '
                         'or write created::timestamptz for the session''s.';
    END IF;
    RETURN moment;
END $$;

DO $do$
DECLARE
    kind text;
    form record;
BEGIN
    FOREACH kind IN ARRAY '{timestamp,date}'::text[] LOOP
        EXECUTE pg_catalog.format($sql$
CREATE OR REPLACE FUNCTION idmint_at("time" %1$s, key bigint, layout text DEFAULT '16')
RETURNS text LANGUAGE sql STABLE PARALLEL SAFE
RETURN idmint_at(idmint_internal.zoned("time"), key, layout);
CREATE OR REPLACE FUNCTION idmint_floor("time" %1$s, layout text DEFAULT idmint_internal.unnamed_layout())
RETURNS text LANGUAGE sql STABLE PARALLEL SAFE
RETURN idmint_floor(idmint_internal.zoned("time"), layout)$sql$, kind);
    END LOOP;

    -- Every pair of kinds, or some calls would be ambiguous. A body in quotes passes on the column's collation.
    FOR form IN
        WITH moment (kind, reader) AS (
            VALUES ('timestamptz', ''), ('timestamp', 'idmint_internal.zoned'), ('date', 'idmint_internal.zoned'))
        SELECT id, first.kind AS first_kind, last.kind AS last_kind,
               first.reader AS first_reader, last.reader AS last_reader
        FROM (VALUES ('text'), ('bpchar'), ('idmint')) AS ids (id), moment AS first, moment AS last
        WHERE (first.reader <> '' OR last.reader <> '')
          AND (id <> 'idmint' OR pg_catalog.to_regproc('idmint_internal.id_in') IS NOT NULL)
    LOOP
        EXECUTE pg_catalog.format($sql$
CREATE OR REPLACE FUNCTION idmint_between(id %s, "from" %s, "to" %s,
                                          layout text DEFAULT idmint_internal.unnamed_layout())
RETURNS boolean LANGUAGE sql STABLE PARALLEL SAFE
AS $$SELECT %I.idmint_between($1, %s($2), %s($3), $4)$$$sql$,
            form.id, form.first_kind, form.last_kind, pg_catalog.current_schema(), form.first_reader, form.last_reader);
    END LOOP;
END $do$;
