-- What functions/between.sql needs, as src/id/format/span.c has it.

-- How many of the layout's ticks, through all eras, have ended by then.
CREATE OR REPLACE FUNCTION idmint_internal.ticks_before(layout idmint_internal.layout, moment timestamptz)
RETURNS numeric LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN least(greatest(div(extract(epoch FROM moment) * 1000000000 - layout.epoch, layout.tick), 0),
                 layout.time_values::numeric * CASE WHEN layout.has_era THEN layout.radix ELSE 1 END);
END $$;

CREATE OR REPLACE FUNCTION idmint_internal.bound_of_ticks(layout idmint_internal.layout, first numeric,
                                                          ending numeric, side integer)
RETURNS text LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    is_upper constant boolean := side % 2 = 1;
    tick numeric := CASE WHEN is_upper THEN ending - 1 ELSE first END;
    filler text := CASE WHEN is_upper THEN 'Z' END;
    id text;
BEGIN
    -- These bounds take in everything, or for an empty span nothing.
    IF first >= ending OR div(ending - 1, layout.time_values) - div(first, layout.time_values) <> side / 2 THEN
        filler := CASE WHEN is_upper = (first < ending) THEN 'Z' ELSE '0' END;
        tick := CASE filler WHEN 'Z' THEN layout.time_values - 1 ELSE 0 END;
    END IF;
    id := idmint_internal.compose(layout, layout.epoch + tick * layout.tick, 0, 0);
    RETURN left(coalesce(rpad(left(id, length(layout.prefix) + layout.time_width), length(id), filler), id),
                CASE filler WHEN 'Z' THEN layout.length ELSE idmint_internal.short_length(layout) END);
END $$;

-- A character for the era, and the time field: text that sorts by time, and is quick to cut from an ID.
CREATE OR REPLACE FUNCTION idmint_internal.tick_text(layout idmint_internal.layout, tick numeric)
RETURNS text LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN chr(ascii('0') + div(tick, layout.time_values)::integer)
           || idmint_internal.digits(layout.alphabet, (tick % layout.time_values)::bigint, layout.time_width);
END $$;

CREATE OR REPLACE FUNCTION idmint_internal.is_within(layout idmint_internal.layout, id text, first text,
                                                     ending text)
RETURNS boolean LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    host_at constant integer := length(layout.prefix) + layout.time_width + 1;
    tick text COLLATE "C";
BEGIN
    IF octet_length(id) NOT IN (idmint_internal.short_length(layout), layout.length)
       OR NOT starts_with(id COLLATE "C", layout.prefix) THEN
        id := idmint_internal.read_id(layout, id);
    END IF;
    tick := chr(ascii('0') + CASE WHEN layout.has_era
                THEN layout.radix - strpos(layout.alphabet, substr(id, host_at + layout.host_width, 1))
                ELSE 0 END)
            || substr(id, host_at - layout.time_width, layout.time_width);
    RETURN tick >= first COLLATE "C" AND tick < ending COLLATE "C";
END $$;

CREATE OR REPLACE FUNCTION idmint_internal.span_bound(side integer, "from" timestamptz, "to" timestamptz,
                                                      layout text)
RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN idmint_internal.bound_of_ticks(idmint_internal.read_layout(layout),
    idmint_internal.ticks_before(idmint_internal.read_layout(layout), "from"),
    idmint_internal.ticks_before(idmint_internal.read_layout(layout), "to"), side);

CREATE OR REPLACE FUNCTION idmint_internal.span_holds(id text, "from" timestamptz, "to" timestamptz,
                                                      layout text)
RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN idmint_internal.is_within(idmint_internal.read_layout(layout), id,
    idmint_internal.tick_text(idmint_internal.read_layout(layout),
                              idmint_internal.ticks_before(idmint_internal.read_layout(layout), "from")),
    idmint_internal.tick_text(idmint_internal.read_layout(layout),
                              idmint_internal.ticks_before(idmint_internal.read_layout(layout), "to")));
