-- Writing and reading the text of IDs.

CREATE OR REPLACE FUNCTION idmint_internal.digits(alphabet text, number bigint, width integer)
RETURNS text LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    radix constant integer := octet_length(alphabet);
    letters constant bytea := decode(alphabet, 'escape'); -- to index text, the server counts characters
    digits bytea := substr(letters, 1, width);
BEGIN
    FOR place IN REVERSE width - 1..0 LOOP
        digits := set_byte(digits, place, get_byte(letters, (number % radix)::integer));
        number := number / radix;
    END LOOP;
    RETURN encode(digits, 'escape');
END $$;

CREATE OR REPLACE FUNCTION idmint_internal.number(alphabet text, digits text) RETURNS bigint
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    number bigint := 0;
BEGIN
    FOR place IN 1..length(digits) LOOP
        number := number * octet_length(alphabet) + (strpos(alphabet, substr(digits, place, 1)) - 1);
    END LOOP;
    RETURN number;
END $$;

-- For each digit, add it and multiply by x. In base 36 the digit a + 6b stands for a + bx modulo 6,
-- with x^2 = x + 1; in base 32 its bits are an element of GF(32), with x^5 = x^2 + 1. In base 27 x is 2,
-- and the result is negated.
CREATE OR REPLACE FUNCTION idmint_internal.check_character(alphabet text, digits text) RETURNS text
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    total integer := 0;
    digit integer;
BEGIN
    FOR place IN 1..length(digits) LOOP
        digit := strpos(alphabet, substr(digits, place, 1)) - 1;
        IF octet_length(alphabet) = 36 THEN
            total := (total / 6 + digit / 6) % 6 + (total + digit + total / 6 + digit / 6) % 6 * 6;
        ELSIF octet_length(alphabet) = 27 THEN
            total := (total + 27 - digit) * 2 % 27;
        ELSE
            total := ((total # digit) << 1) # ((total # digit) / 16 * 37);
        END IF;
    END LOOP;
    RETURN substr(alphabet, total + 1, 1);
END $$;

-- The time is in nanoseconds since 1970. Any tail is zeros.
CREATE OR REPLACE FUNCTION idmint_internal.compose(layout idmint_internal.layout, moment numeric,
                                                   host bigint, random bigint)
RETURNS text LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    ticks constant numeric := div(moment - layout.epoch, layout.tick);
    era constant numeric := div(ticks, layout.time_values);
    id text;
BEGIN
    IF moment < layout.epoch THEN
        RAISE '% is before the layout''s epoch, %', idmint_internal.to_time(moment),
            idmint_internal.to_time(layout.epoch) USING ERRCODE = 'numeric_value_out_of_range';
    ELSIF era > layout.has_era::integer * (layout.radix - 1) THEN
        RAISE '% does not fit the layout; use a wider time field, a coarser unit or a later epoch',
            idmint_internal.to_time(moment) USING ERRCODE = 'numeric_value_out_of_range';
    END IF;
    id := idmint_internal.digits(layout.alphabet, (ticks % layout.time_values)::bigint, layout.time_width)
          || idmint_internal.digits(layout.alphabet, host, layout.host_width)
          || CASE WHEN layout.has_era THEN substr(layout.alphabet, layout.radix - era::integer, 1)
                  ELSE layout.reserved END
          || idmint_internal.digits(layout.alphabet, random, layout.random_width)
          || repeat(left(layout.alphabet, 1), idmint_internal.tail_width(layout));
    RETURN idmint_internal.prefix_of(layout)
           || CASE WHEN layout.has_check THEN id || idmint_internal.check_character(layout.alphabet, id)
                   ELSE id END;
END $$;

-- Rounds down to a microsecond.
CREATE OR REPLACE FUNCTION idmint_internal.to_time(moment numeric) RETURNS timestamptz
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    IF moment >= 9223372036854775807000 THEN
        RAISE 'the ID''s time is past the last that a timestamp can hold'
            USING ERRCODE = 'datetime_field_overflow';
    END IF;
    RETURN to_timestamp(0) + (floor(moment * 0.001) || ' microseconds')::interval;
END $$;

-- As the alphabet spells them: in upper case, and in Crockford's with digits for O, I and L.
CREATE OR REPLACE FUNCTION idmint_internal.spelt(radix integer, letters text) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN translate(idmint_internal.capitals(letters), CASE radix WHEN 32 THEN 'OIL' ELSE '' END, '011');

-- With ASCII in place of dashes, and of the wider forms that keyboards for Chinese and Japanese type.
CREATE OR REPLACE FUNCTION idmint_internal.narrowed(typed text) RETURNS text LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    IF typed !~ '[^ -~]' THEN
        RETURN typed;
    END IF;
    RETURN (SELECT string_agg(CASE WHEN point BETWEEN 65281 AND 65374 THEN chr(point - 65248)
                                   WHEN point BETWEEN 8208 AND 8213 OR point IN (8722, 12540, 65123) THEN '-'
                                   ELSE one END, '' ORDER BY at)
            FROM string_to_table(typed, NULL) WITH ORDINALITY AS each (one, at), ascii(one) AS point);
END $$;

-- The plain ID in text that was typed or pasted.
CREATE OR REPLACE FUNCTION idmint_internal.read_id(layout idmint_internal.layout, typed text) RETURNS text
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    -- Delimiters, white space and the dashes that narrowing leaves.
    -- In plain quotes, a session's settings could alter backslashes.
    ignored constant text := $re$[-./:_ \t-\r\u0085\u00A0\u2000-\u200B\u2028\u2029\u202F\u205F\u2060$re$
                             || $re$\u3000\uFEFF\u00AD\u2E3A\u2E3B\uFE58]$re$;
    wrapped constant text := $re$^(\{.*\}|".*"|'.*'|`.*`|\u2018.*\u2019|\u201C.*\u201D|\u201E.*\u201C$re$
                             || $re$|\u00AB.*\u00BB)\Z$re$;
    prefix constant text := idmint_internal.prefix_of(layout);
    id text COLLATE "C" := idmint_internal.spelt(layout.radix, substr(typed, length(prefix) + 1));
    prefix_letters text COLLATE "C";
    fault text;
BEGIN
    IF ltrim(id, layout.alphabet) <> '' OR NOT starts_with(typed COLLATE "C", prefix) THEN
        id := regexp_replace(idmint_internal.capitals(idmint_internal.narrowed(typed COLLATE "C")), ignored, '', 'g');
        FOR depth IN 1..4 LOOP
            EXIT WHEN id !~ wrapped;
            id := substr(id, 2, length(id) - 2);
        END LOOP;
        prefix_letters := translate(idmint_internal.capitals(prefix), '-_.:/', '');
        id := CASE WHEN starts_with(id, prefix_letters)
                   THEN idmint_internal.spelt(layout.radix, substr(id, length(prefix_letters) + 1)) END;
    END IF;
    fault := CASE
        WHEN id IS NULL THEN format('it does not have the layout''s prefix, %L', prefix)
        WHEN ltrim(id, layout.alphabet) <> ''
            THEN format('%L is not in the alphabet', left(ltrim(id, layout.alphabet), 1))
        WHEN length(prefix) + length(id) NOT IN (idmint_internal.short_length(layout), layout.length)
            THEN format('it has %s characters%s, and the layout has %s', length(id),
                        CASE WHEN prefix <> '' THEN ' after the prefix' END,
                        concat_ws(' or ', nullif(idmint_internal.short_length(layout), layout.length) - length(prefix),
                                  layout.length - length(prefix)))
        WHEN NOT starts_with(substr(id, layout.time_width + layout.host_width + 1), layout.reserved)
            THEN format('it lacks the layout''s reserved text, %L', layout.reserved)
        WHEN layout.has_check
             AND right(id, 1) <> idmint_internal.check_character(layout.alphabet, left(id, -1))
            THEN 'its check character does not match, so a character is wrong or two are swapped'
        END;
    IF fault IS NOT NULL THEN
        RAISE '% is not an ID: %', quote_literal(left(typed, 90)), fault
            USING ERRCODE = 'invalid_text_representation';
    END IF;
    RETURN prefix || id;
END $$;
