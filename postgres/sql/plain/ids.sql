-- The ID functions. Each hands the work on with its layout read, which the planner does just once.
--
-- Here and for codes, what they call is SECURITY DEFINER only so that a default or an index needs no USAGE on this
-- schema, which a restore may leave out.

-- A UUID comes from the server's strong source, and costs less than pgcrypto's bytes.
CREATE OR REPLACE FUNCTION idmint_internal.random_below(bound bigint) RETURNS bigint LANGUAGE sql
RETURN (uuid_hash_extended(gen_random_uuid(), 0) & 9223372036854775807) % bound;

\ir plain/layout.sql
\ir plain/text.sql
\ir plain/mark.sql
\ir plain/host.sql
\ir functions/unnamed_layout.sql

-- The place of the mark within its tick gives the random field, so that IDs ascend with it. Where a
-- nanosecond spans several values, one of them is picked.
CREATE OR REPLACE FUNCTION idmint_internal.new_id(layout idmint_internal.layout) RETURNS text
LANGUAGE plpgsql STRICT SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    phase constant bigint := layout.epoch % layout.tick;
    moment constant bigint := idmint_internal.advance_mark(
        CASE WHEN layout.tick = 1000 AND layout.random_values > 0 THEN 'idmint_internal.mark_us'
             ELSE idmint_internal.mark_of(layout) END,
        layout.tick, phase, (layout.tick - 1) / layout.random_values + 1);
    scaled constant numeric := ((moment - phase) % layout.tick)::numeric * layout.random_values;
    low constant bigint := div(scaled, layout.tick);
    high constant bigint := div(scaled + layout.random_values, layout.tick);
    tail_width constant integer := idmint_internal.tail_width(layout);
    id text := idmint_internal.compose(layout, moment, idmint_internal.host(layout),
                                       low + idmint_internal.random_below(greatest(1, high - low)));
BEGIN
    IF tail_width > 0 THEN
        id := left(id, -tail_width - layout.has_check::integer) || idmint_internal.digits(
            layout.alphabet, idmint_internal.random_below((layout.radix::numeric ^ tail_width)::bigint), tail_width);
        IF layout.has_check THEN
            id := id || idmint_internal.check_character(layout.alphabet, substr(id, length(layout.prefix) + 1));
        END IF;
    END IF;
    RETURN id;
END $$;

CREATE OR REPLACE FUNCTION idmint_internal.id_at(layout idmint_internal.layout, moment timestamptz,
                                                 key bigint)
RETURNS text LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF NOT isfinite(moment) THEN
        RAISE 'no ID has the time %', moment USING ERRCODE = 'numeric_value_out_of_range';
    ELSIF key < 0 OR key / layout.random_values >= layout.host_values THEN
        RAISE 'the key % does not fit: the layout''s host and random fields hold keys from 0 to %',
            key, layout.host_values::numeric * layout.random_values - 1
            USING ERRCODE = 'numeric_value_out_of_range';
    END IF;
    RETURN idmint_internal.compose(layout, extract(epoch FROM moment) * 1000000000,
                                   key / layout.random_values, key % layout.random_values);
END $$;

-- Each era starts again from zero, so the bound of a time in a coming one would fall among the IDs that
-- exist today. The clock only ever turns that refusal into an answer, so the function can be IMMUTABLE.
CREATE OR REPLACE FUNCTION idmint_internal.floor_at(layout idmint_internal.layout, moment timestamptz)
RETURNS text LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    id constant text := idmint_internal.id_at(layout, moment, 0);
    elapsed constant numeric := extract(epoch FROM moment) * 1000000000 - layout.epoch;
    era_start constant numeric := layout.epoch + elapsed - elapsed % (layout.time_values::numeric * layout.tick);
BEGIN
    IF era_start > layout.epoch AND era_start > extract(epoch FROM clock_timestamp()) * 1000000000 THEN
        RAISE '% is in an era that begins at %, where IDs start again from zero, so its bound would sort among '
              'today''s IDs; give an earlier time', moment, idmint_internal.to_time(era_start)
            USING ERRCODE = 'numeric_value_out_of_range';
    END IF;
    RETURN left(id, idmint_internal.short_length(layout));
END $$;

CREATE OR REPLACE FUNCTION idmint_internal.time_of(layout idmint_internal.layout, id text)
RETURNS timestamptz LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SECURITY DEFINER
SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    body constant text := substr(idmint_internal.read_id(layout, id),
        length(idmint_internal.prefix_of(layout)) + 1);
    era numeric := 0;
BEGIN
    IF layout.has_era THEN
        era := layout.radix
               - strpos(layout.alphabet, substr(body, layout.time_width + layout.host_width + 1, 1));
    END IF;
    RETURN idmint_internal.to_time(layout.epoch + layout.tick * (
        era * layout.time_values + idmint_internal.number(layout.alphabet, left(body, layout.time_width))));
END $$;

CREATE OR REPLACE FUNCTION idmint_internal.grouped(layout idmint_internal.layout, id text) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    rest text := substr(idmint_internal.read_id(layout, id),
        length(idmint_internal.prefix_of(layout)) + 1);
    groups text[] := '{}';
    size integer;
BEGIN
    WHILE rest <> '' LOOP
        -- A lone size repeats.
        size := coalesce(layout.groups[cardinality(groups) + 1], layout.groups[1]);
        groups := groups || left(rest, size);
        rest := substr(rest, size + 1);
    END LOOP;
    RETURN idmint_internal.prefix_of(layout) || array_to_string(groups, '-');
END $$;

CREATE OR REPLACE FUNCTION idmint_internal.plain(layout idmint_internal.layout, id text) RETURNS text
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp
RETURN idmint_internal.read_id(layout, id);

CREATE OR REPLACE FUNCTION idmint_new(layout text DEFAULT '16') RETURNS text LANGUAGE sql
RETURN idmint_internal.new_id(idmint_internal.read_layout(layout));

CREATE OR REPLACE FUNCTION idmint_at("time" timestamptz, key bigint, layout text DEFAULT '16')
RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN idmint_internal.id_at(idmint_internal.read_layout(layout), "time", key);

CREATE OR REPLACE FUNCTION idmint_floor("time" timestamptz, layout text DEFAULT idmint_internal.unnamed_layout())
RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN idmint_internal.floor_at(idmint_internal.read_layout(layout), "time");

CREATE OR REPLACE FUNCTION idmint_time(id text, layout text DEFAULT '24') RETURNS timestamptz
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN idmint_internal.time_of(idmint_internal.read_layout(layout), id);

CREATE OR REPLACE FUNCTION idmint_format(id text, layout text DEFAULT '24') RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN idmint_internal.grouped(idmint_internal.read_layout(layout), id);

CREATE OR REPLACE FUNCTION idmint_plain(id text, layout text DEFAULT '24') RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN idmint_internal.plain(idmint_internal.read_layout(layout), id);
