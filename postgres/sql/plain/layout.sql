-- Reading the string that describes a layout of IDs.

DO $$
BEGIN
    IF to_regtype('idmint_internal.layout') IS NULL THEN
        CREATE TYPE idmint_internal.layout AS (
            alphabet text, radix integer, time_width integer, host_width integer, random_width integer,
            tick bigint, epoch numeric, -- in nanoseconds
            has_era boolean, reserved text, has_check boolean, length integer, groups integer[],
            time_values bigint, host_values bigint, random_values bigint);
    END IF;
    -- Release 0.1.0 made the type without it. The length counts the prefix.
    IF NOT EXISTS (SELECT FROM pg_attribute
                   WHERE attrelid = 'idmint_internal.layout'::text::regclass::oid AND attname = 'prefix') THEN
        ALTER TYPE idmint_internal.layout ADD ATTRIBUTE prefix text;
    END IF;
END $$;

-- A session that is open during an upgrade keeps the layouts in its index expressions as it read
-- them before, and so without the attribute.
CREATE OR REPLACE FUNCTION idmint_internal.prefix_of(layout idmint_internal.layout) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN coalesce(layout.prefix, '');

-- The tail is what the other fields leave of the length.
CREATE OR REPLACE FUNCTION idmint_internal.tail_width(layout idmint_internal.layout) RETURNS integer
LANGUAGE sql IMMUTABLE
RETURN layout.length - length(idmint_internal.prefix_of(layout)) - layout.time_width - layout.host_width
       - layout.has_era::integer - length(layout.reserved) - layout.random_width - layout.has_check::integer;

-- A layout with the fields of the preset 24 also reads IDs that end before the tail. Others have one length.
CREATE OR REPLACE FUNCTION idmint_internal.short_length(layout idmint_internal.layout) RETURNS integer
LANGUAGE sql IMMUTABLE
RETURN layout.length - CASE
    WHEN (layout.length - length(idmint_internal.prefix_of(layout)), layout.radix, layout.time_width,
          layout.host_width, layout.has_era, layout.random_width, layout.has_check)
         = (24, 36, 10, 2, true, 3, false) THEN 8 ELSE 0 END;

-- Not upper(), which follows the locale.
CREATE OR REPLACE FUNCTION idmint_internal.capitals(letters text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN translate(letters, 'abcdefghijklmnopqrstuvwxyz', 'ABCDEFGHIJKLMNOPQRSTUVWXYZ');

-- In nanoseconds since 1970, or NULL. The pattern keeps out what a cast would read by DateStyle.
CREATE OR REPLACE FUNCTION idmint_internal.read_epoch(value text) RETURNS numeric
LANGUAGE plpgsql IMMUTABLE SET TimeZone = 'UTC' AS $$
DECLARE
    parts constant text[] := regexp_match(value COLLATE "C",
        $re$^(\d{4}-\d\d-\d\d)(?:([T ]\d\d:\d\d)(?:(:\d\d)(\.\d+)?)? ?(Z|[+-]\d\d(?::?\d\d)?)?)?\Z$re$, 'i');
BEGIN
    RETURN floor((extract(epoch FROM (parts[1] || concat(parts[2], parts[3], parts[5]))::timestamptz)
                  + coalesce(parts[4]::numeric, 0)) * 1000000000);
END $$;

CREATE OR REPLACE FUNCTION idmint_internal.refuse_layout(description text, cause text) RETURNS void
LANGUAGE sql RETURN idmint_internal.refuse('22023', 'bad layout ' || quote_literal(left(description, 90)) || ': ' || cause);

-- The settings by name. A later one has replaced an earlier, and `era` and `reserved` each other.
CREATE OR REPLACE FUNCTION idmint_internal.settings(description text) RETURNS jsonb
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    presets constant jsonb := '{
        "16": {"time": 10, "host": 2, "era": "", "random": 3, "groups": 4},
        "24": {"time": 10, "host": 2, "era": "", "random": 3, "tail": 8, "groups": 4},
        "20": {"time": 11, "host": 4, "random": 5},
        "25": {"time": 12, "host": 6, "random": 7},
        "spoken": {"alphabet": "crockford", "time": 11, "host": 3, "random": 5, "check": ""},
        "public": {"alphabet": "safe", "time": 11, "host": 4, "random": 4, "check": ""}}';
    -- For each setting, a pattern for its value and the words for that.
    rules constant jsonb := '{
        "time": ["0?[1-9]|1[0-2]", "a width from 1 to 12"],
        "host": ["0?[0-9]|1[0-2]", "a width from 0 to 12"],
        "random": ["0?[0-9]|1[0-2]", "a width from 0 to 12"],
        "tail": ["0?[0-9]|1[0-2]", "a width from 0 to 12"],
        "unit": ["day|hour|minute|s|ms|us|100ns", "day, hour, minute, s, ms, us or 100ns"],
        "epoch": [".+", "a date or an RFC 3339 time"],
        "reserved": ["[0-9A-Za-z]*", "characters of the alphabet"],
        "hash": ["sha256|funcular", "sha256 or funcular"],
        "alphabet": ["base36|crockford|safe", "base36, crockford or safe"],
        "prefix": ["([0-9A-Za-z][-0-9A-Za-z_.:/]*)?",
                   "ASCII letters, digits and - _ . : /, starting with a letter or a digit"],
        "groups": ["(0?[1-9]|[1-9][0-9])(/(0?[1-9]|[1-9][0-9]))*", "sizes such as 4/4/4/4"]}';
    blanks constant text := E' \t\r\n';
    list text[] := string_to_array(description, ',');
    settings jsonb := presets -> btrim(list[1], blanks);
    setting text;
    name text;
    value text;
BEGIN
    IF settings IS NOT NULL THEN
        list := list[2:];
    END IF;
    FOREACH setting IN ARRAY list LOOP
        name := btrim(split_part(setting, '=', 1), blanks);
        value := btrim(substring(setting FROM '=(.*)'), blanks);
        IF name IN ('era', 'check') AND value IS NULL THEN
            value := '';
        ELSIF NOT rules ? name THEN
            PERFORM idmint_internal.refuse_layout(description, format(
                '%L is neither a leading preset (16, 20, 24, 25, spoken, public) nor a setting (time=, host=, '
                'random=, tail=, unit=, epoch=, era, reserved=, hash=, alphabet=, check, groups=, prefix=)',
                setting));
        ELSIF (value COLLATE "C" ~ ('^(' || (rules -> name ->> 0) || ')$')) IS NOT TRUE
              OR name = 'epoch' AND idmint_internal.read_epoch(value) IS NULL THEN
            PERFORM idmint_internal.refuse_layout(description, format(
                '%s= takes %s, not %L', name, rules -> name ->> 1, coalesce(value, '')));
        END IF;
        settings := coalesce(settings, '{}')
                    - CASE name WHEN 'era' THEN 'reserved' WHEN 'reserved' THEN 'era' ELSE '' END
                    || jsonb_build_object(name, value);
    END LOOP;
    RETURN coalesce(settings, '{}');
END $$;

-- IMMUTABLE, so that a statement reads a constant layout once, when it is planned.
CREATE OR REPLACE FUNCTION idmint_internal.read_layout(description text) RETURNS idmint_internal.layout
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    settings jsonb;
    layout idmint_internal.layout;
    body_length integer;
    grouped bigint;
    fault text;
BEGIN
    IF octet_length(description) > 1024 THEN
        PERFORM idmint_internal.refuse_layout(description, 'it is longer than 1024 bytes');
    END IF;
    settings := idmint_internal.settings(description);
    layout.alphabet := CASE settings ->> 'alphabet' WHEN 'crockford' THEN '0123456789ABCDEFGHJKMNPQRSTVWXYZ'
                       WHEN 'safe' THEN '2456789BCDFGHJKLMNPQRSTVWXZ'
                       ELSE '0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ' END;
    layout.radix := length(layout.alphabet);
    layout.time_width := settings ->> 'time';
    layout.host_width := coalesce(settings ->> 'host', '0');
    layout.random_width := coalesce(settings ->> 'random', '0');
    layout.tick := CASE settings ->> 'unit' WHEN 'day' THEN 864e11 WHEN 'hour' THEN 36e11
                   WHEN 'minute' THEN 6e10 WHEN 's' THEN 1e9 WHEN 'ms' THEN 1e6 WHEN '100ns' THEN 100
                   ELSE 1000 END;
    layout.epoch := CASE WHEN settings ? 'epoch' THEN idmint_internal.read_epoch(settings ->> 'epoch')
                    ELSE 0 END;
    layout.has_era := settings ? 'era';
    layout.reserved := idmint_internal.capitals(coalesce(settings ->> 'reserved', ''));
    layout.has_check := settings ? 'check';
    layout.prefix := coalesce(settings ->> 'prefix', '');
    body_length := layout.time_width + layout.host_width + layout.has_era::integer
                   + length(layout.reserved) + layout.random_width
                   + coalesce(settings ->> 'tail', '0')::integer + layout.has_check::integer;
    layout.length := length(layout.prefix) + body_length;
    layout.groups := string_to_array(coalesce(settings ->> 'groups', '5'), '/');
    layout.time_values := layout.radix::numeric ^ layout.time_width;
    layout.host_values := layout.radix::numeric ^ layout.host_width;
    layout.random_values := layout.radix::numeric ^ layout.random_width;

    IF cardinality(layout.groups) > 1 THEN
        grouped := (SELECT sum(size) FROM unnest(layout.groups) AS size);
    END IF;
    fault := CASE
        WHEN layout.time_width IS NULL
            THEN 'it has no time field; give time=N, or start with a preset such as 24'
        WHEN ltrim(layout.reserved, layout.alphabet) <> ''
            THEN 'reserved= holds a character that is not in the alphabet'
        WHEN settings ->> 'hash' = 'funcular' AND layout.radix <> 36
            THEN 'hash=funcular gives base 36, so it cannot go with another alphabet'
        WHEN layout.length > 64 THEN format('its IDs have %s characters; the limit is 64', layout.length)
        WHEN grouped <> body_length
            THEN format('groups= adds up to %s, and its IDs have %s characters%s', grouped, body_length,
                        CASE WHEN layout.prefix <> '' THEN ' after the prefix' END)
        END;
    IF fault IS NOT NULL THEN
        PERFORM idmint_internal.refuse_layout(description, fault);
    END IF;
    RETURN layout;
END $$;
