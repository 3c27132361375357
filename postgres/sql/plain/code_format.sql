-- Reading the string that describes a code format, as src/code/format.c does and with its messages.

DO $$
BEGIN
    IF to_regtype('idmint_internal.code_format') IS NULL THEN
        CREATE TYPE idmint_internal.code_format AS (
            description text COLLATE "C",
            alphabet text COLLATE "C", -- as it is printed
            has_lookalikes boolean,
            scheme text COLLATE "C", -- of the check: 'own', a standard one's name, or NULL
            template text COLLATE "C", -- the pattern, with %s for each #, * and ?, and each digit of a date
            -- The pattern less its delimiters, and then the check's places: = for a digit, or else ?.
            -- code_date.sql says what stands for a date.
            places text COLLATE "C",
            check_width integer,
            random_count integer,
            capacity bigint);
    END IF;
END $$;

-- Users' text made fit for a message: in quotes, cut short, with control bytes and all but ASCII as \xNN.
CREATE OR REPLACE FUNCTION idmint_internal.quoted(typed text, most_bytes integer DEFAULT 99) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
    bytes constant bytea := convert_to(left(typed, 99), 'UTF8');
    shown text := '';
    byte integer;
BEGIN
    FOR at IN 0..least(length(bytes), most_bytes) - 1 LOOP
        IF length(shown) > 88 THEN
            RETURN '''' || shown || '...''';
        END IF;
        byte := get_byte(bytes, at);
        shown := shown || CASE WHEN byte BETWEEN 32 AND 126 THEN chr(byte)
                               ELSE chr(92) || 'x' || idmint_internal.capitals(lpad(to_hex(byte), 2, '0')) END;
    END LOOP;
    RETURN '''' || shown || '''';
END $$;

CREATE OR REPLACE FUNCTION idmint_internal.refuse_format(description text, at integer, cause text)
RETURNS void LANGUAGE sql STABLE RETURN idmint_internal.refuse(
    '22023', pg_catalog.format('bad code format %s: at position %s, %s', idmint_internal.quoted(description), at, cause));

-- `at` is where the characters begin in the description.
CREATE OR REPLACE FUNCTION idmint_internal.check_own_alphabet(description text, at integer, characters text)
RETURNS void LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    capitals constant text := idmint_internal.capitals(characters);
    one text;
BEGIN
    FOR place IN 1..length(characters) LOOP
        one := substr(characters, place, 1);
        IF one !~ '[0-9A-Za-z]' THEN
            PERFORM idmint_internal.refuse_format(description, at + place - 1,
                'chars= takes only letters and digits, not ' || idmint_internal.quoted(one, 1));
        ELSIF strpos(capitals, substr(capitals, place, 1)) < place THEN
            PERFORM idmint_internal.refuse_format(description, at + place - 1,
                format('chars= has ''%s'' a second time; case does not count', one));
        END IF;
    END LOOP;
END $$;

-- Raises the first fault of a pattern. One in the places of the check is blamed on `check_at`.
CREATE OR REPLACE FUNCTION idmint_internal.check_pattern(description text, pattern text, size integer,
                                                         check_width integer, check_at integer)
RETURNS void LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    capacity numeric := 1;
    places integer := 0;
    characters integer := 0;
    at integer := 1;
    one text COLLATE "C";
    width integer;
    fault text;
BEGIN
    FOR one IN SELECT (regexp_matches(pattern || repeat('?', check_width), '[{](?:yyyy|yy|mm|dd)[}]|.', 'g'))[1] LOOP
        width := greatest(length(one) - 2, 1);
        places := places + width * (one ~ '[#*?0-9A-Za-z]')::integer;
        capacity := capacity * CASE one WHEN '#' THEN 10 WHEN '*' THEN size ELSE 1 END;
        fault := CASE
            WHEN one = '{' THEN '''{'' must start {yyyy}, {yy}, {mm} or {dd}'
            WHEN one !~ '[-#*?0-9A-Za-z_.:/ ]'
                THEN idmint_internal.quoted(one, 1) || ' cannot stand in a pattern, which takes # * ?, '
                     'a date such as {yyyy}, letters, digits, - _ . : / and spaces'
            WHEN places > 64 THEN 'its codes pass the limit of 64 letters and digits'
            WHEN capacity > 9223372036854775807
                THEN 'the # and * places hold over 2^63 - 1 numbers; write ? for the rest'
            WHEN characters + width > 128 THEN 'its codes pass the limit of 128 characters' END;
        IF fault IS NOT NULL THEN
            PERFORM idmint_internal.refuse_format(
                description, CASE WHEN at > length(pattern) THEN check_at ELSE at END, fault);
        END IF;
        characters := characters + width;
        at := at + length(one);
    END LOOP;
END $$;

-- Each draw reads its pool's format, so a pattern is gone through by the character only to name a fault.
CREATE OR REPLACE FUNCTION idmint_internal.read_code_format(given text) RETURNS idmint_internal.code_format
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    description constant text COLLATE "C" := given;
    pattern constant text COLLATE "C" := split_part(description, ',', 1);
    model text COLLATE "C" := pattern;
    alphabet text COLLATE "C";
    has_lookalikes boolean := false;
    is_lower boolean := false;
    scheme text COLLATE "C";
    check_at integer;
    check_width integer := 0;
    check_place text := '';
    places text COLLATE "C";
    capacity numeric;
    setting text COLLATE "C";
    name text COLLATE "C";
    value text COLLATE "C";
    past integer := octet_length(pattern);
    at integer;
    fault text;
BEGIN
    IF octet_length(description) > 255 THEN
        PERFORM idmint_internal.refuse(
            '22023', format('bad code format %s: it has over 255 characters', idmint_internal.quoted(description)));
    END IF;
    FOREACH setting IN ARRAY (string_to_array(description, ','))[2:] LOOP
        past := past + 1 + octet_length(setting);
        at := past + 1 - octet_length(ltrim(setting));
        name := btrim(split_part(setting, '=', 1));
        value := btrim(substr(setting, nullif(strpos(setting, '='), 0) + 1));
        IF name = 'check' THEN
            fault := CASE WHEN scheme IS NOT NULL THEN 'the check is given a second time'
                          WHEN value NOT IN ('luhn', 'damm', 'verhoeff', 'mod97')
                              THEN 'check= takes luhn, damm, verhoeff or mod97, not '
                                   || idmint_internal.quoted(value) END;
            scheme := coalesce(value, 'own');
            check_at := at;
        ELSIF name = 'lower' THEN
            fault := CASE WHEN value IS NOT NULL THEN 'lower takes no value' END;
            is_lower := true;
        ELSIF name = 'alphabet' THEN
            fault := CASE WHEN coalesce(value, '') NOT IN ('safe', 'crockford', 'base36')
                              THEN 'alphabet= takes safe, crockford or base36, not '
                                   || idmint_internal.quoted(coalesce(value, ''))
                                   || '; for one of your own, use chars='
                          WHEN alphabet IS NOT NULL THEN 'the alphabet is given a second time' END;
            has_lookalikes := value = 'crockford';
            alphabet := CASE value WHEN 'crockford' THEN '0123456789ABCDEFGHJKMNPQRSTVWXYZ'
                                   WHEN 'base36' THEN '0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ' ELSE '' END;
        ELSIF name <> 'chars' THEN
            fault := idmint_internal.quoted(name)
                     || ' is no setting; after a comma come alphabet=, chars=, check or lower';
        ELSIF (octet_length(value) >= 2) IS NOT TRUE THEN
            fault := 'chars= needs at least two letters or digits';
        ELSE
            PERFORM idmint_internal.check_own_alphabet(
                description, past + 1 - octet_length(ltrim(substr(setting, strpos(setting, '=') + 1))), value);
            fault := CASE WHEN alphabet IS NOT NULL THEN 'the alphabet is given a second time' END;
            alphabet := value;
        END IF;
        IF fault IS NOT NULL THEN
            PERFORM idmint_internal.refuse_format(description, at, fault);
        END IF;
    END LOOP;
    alphabet := coalesce(nullif(alphabet, ''), '2456789BCDFGHJKLMNPQRSTVWXZ');

    IF strpos(pattern, '{') > 0 THEN
        model := idmint_internal.with_date(pattern, '00000000');
    END IF;
    places := translate(model, '-_.:/ ', '');
    capacity := 10::numeric ^ (length(places) - length(replace(places, '#', '')))
                * length(alphabet)::numeric ^ (length(places) - length(replace(places, '*', '')));
    IF places !~ '^[#*?0-9A-Za-z]*$' OR length(places) > 64 OR length(model) > 128
       OR capacity NOT BETWEEN 2 AND 9223372036854775807 THEN
        PERFORM idmint_internal.check_pattern(description, pattern, length(alphabet), 0, NULL);
        PERFORM idmint_internal.refuse_format(
            description, 1, 'the pattern has no # or *, so nothing would keep two codes apart');
    END IF;

    IF model <> pattern THEN
        places := translate(idmint_internal.with_date(pattern, '!$&()+<>'), '-_.:/ ', '');
        model := idmint_internal.with_date(pattern, '########');
    END IF;

    IF scheme IS NOT NULL THEN
        at := strpos(replace(pattern, '?', '*'), '*');
        check_place := CASE at WHEN 0 THEN '=' ELSE '?' END;
        check_width := CASE scheme WHEN 'mod97' THEN 2 ELSE 1 END;
        IF at > 0 AND scheme <> 'own' THEN
            PERFORM idmint_internal.refuse_format(description, at, format(
                '''%s'' does not go with a check for digits; use # alone, or plain ''check''',
                substr(pattern, at, 1)));
        ELSIF at > 0 AND length(alphabet) < (CASE strpos(model, '#') WHEN 0 THEN 3 ELSE 10 END) THEN
            PERFORM idmint_internal.refuse_format(description, check_at, format(
                'check needs an alphabet of at least %s characters for this pattern',
                CASE strpos(model, '#') WHEN 0 THEN 3 ELSE 10 END));
        ELSIF length(places) + check_width > 64 OR length(model) + check_width > 128 THEN
            PERFORM idmint_internal.check_pattern(description, pattern, length(alphabet), check_width, check_at);
        END IF;
    END IF;
    RETURN ROW(description, CASE WHEN is_lower THEN lower(alphabet) ELSE alphabet END, has_lookalikes, scheme,
               replace(translate(model, '*?', '##'), '#', '%s'), places || repeat(check_place, check_width),
               check_width, length(places) - length(replace(places, '?', '')),
               capacity)::idmint_internal.code_format;
END $$;
