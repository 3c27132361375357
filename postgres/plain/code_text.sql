-- Writing and reading codes, with the messages of src/code.

-- Base 64 turns random bytes into digits that are equally likely. Each character of the alphabet stands
-- for the same number of them, and translate drops those that are left over.
CREATE OR REPLACE FUNCTION idmint_internal.random_characters(alphabet text, wanted integer) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    characters text := '';
BEGIN
    WHILE length(characters) < wanted LOOP
        characters := characters || translate(
            encode(@pgcrypto@.gen_random_bytes(least(54, (wanted / 3 + 1) * 3)), 'base64'),
            'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/',
            repeat(alphabet, 64 / length(alphabet)));
    END LOOP;
    RETURN left(characters, wanted);
END $$;

-- `random` has a character for each ? place.
CREATE OR REPLACE FUNCTION idmint_internal.code_for(format idmint_internal.code_format, value bigint,
                                                    random text)
RETURNS text LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    size constant integer := length(format.alphabet);
    characters text COLLATE "C" := '';
    place text COLLATE "C";
BEGIN
    FOREACH place IN ARRAY string_to_array(substr(reverse(format.places), format.check_width + 1), NULL) LOOP
        IF place = '#' THEN
            characters := (value % 10)::text || characters;
            value := value / 10;
        ELSIF place = '*' THEN
            characters := substr(format.alphabet, (value % size)::integer + 1, 1) || characters;
            value := value / size;
        ELSIF place = '?' THEN
            characters := left(random, 1) || characters;
            random := substr(random, 2);
        END IF;
    END LOOP;
    RETURN idmint_internal.printed_code(format, characters);
END $$;

-- The letters and digits of text that was typed or pasted, or else what is wrong with it.
CREATE OR REPLACE FUNCTION idmint_internal.typed_characters(typed text, OUT characters text, OUT fault text)
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    -- Delimiters, white space and dashes.
    ignored constant int4multirange := '{[9,13],[32,32],[45,47],[58,58],[95,95],[133,133],[160,160],[173,173],
        [8192,8203],[8208,8213],[8232,8233],[8239,8239],[8287,8288],[8722,8722],[11834,11835],[12288,12288],
        [65112,65112],[65123,65123],[65279,65279],[65293,65293]}';
    openers constant integer[] := '{123,34,39,96,8216,8220,8222,171}';
    closers constant integer[] := '{125,34,39,96,8217,8221,8220,187}';
    open integer[] := '{}';
    has_begun boolean := false;
    has_ended boolean := false;
    at integer := 0;
    one text;
    point integer;
BEGIN
    FOREACH one IN ARRAY string_to_array(typed, NULL) LOOP
        at := at + 1;
        point := ascii(one);
        IF one ~ '[0-9A-Za-z]' THEN
            fault := CASE WHEN has_ended THEN 'follows the closing quote or brace' END;
            has_begun := true;
        ELSIF point <@ ignored THEN
            CONTINUE;
        ELSIF point = open[1] THEN
            open := open[2:];
            has_ended := true;
        ELSIF NOT (has_begun OR has_ended) AND cardinality(open) < 4 AND point = ANY (openers) THEN
            open := closers[array_position(openers, point)] || open;
        ELSE
            fault := 'is not in the alphabet';
        END IF;
        IF fault IS NOT NULL THEN
            fault := format('%s at position %s %s', CASE
                WHEN point BETWEEN 33 AND 126 THEN '''' || one || ''''
                WHEN point < 128 THEN 'the byte 0x' || upper(lpad(to_hex(point), 2, '0'))
                WHEN point > 65535 THEN 'the byte 0xF' || (point >> 18)
                ELSE 'U+' || upper(lpad(to_hex(point), 4, '0')) END, at, fault);
            RETURN;
        END IF;
    END LOOP;
    fault := CASE WHEN open <> '{}' THEN 'a quote or brace is not closed' END;
    characters := regexp_replace(typed, '[^0-9A-Za-z]', '', 'g');
END $$;

-- The code as it is printed, and its value. Text that is no code gives NULLs, or an error if `must_fit`.
CREATE OR REPLACE FUNCTION idmint_internal.read_code(format idmint_internal.code_format, given text,
                                                     must_fit boolean, OUT code text, OUT value bigint)
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    capitals constant text COLLATE "C" := upper(format.alphabet);
    typed text COLLATE "C" := translate(given COLLATE "C", '-_.:/ ', '');
    cleaned record;
    characters text COLLATE "C" := '';
    total bigint := 0;
    at integer := 0;
    place text COLLATE "C";
    one text COLLATE "C";
    index integer;
    fault text;
BEGIN
    IF typed ~ '[^0-9A-Za-z]' THEN
        cleaned := idmint_internal.typed_characters(given COLLATE "C");
        IF cleaned.fault IS NOT NULL AND must_fit THEN
            RAISE '% is not a code: %', idmint_internal.quoted(given), cleaned.fault
                USING ERRCODE = 'invalid_text_representation';
        ELSIF cleaned.fault IS NOT NULL THEN
            RETURN;
        END IF;
        typed := cleaned.characters;
    END IF;
    typed := upper(typed);

    IF length(typed) <> length(format.places) THEN
        fault := format('it has %s letters and digits, and the format has %s', length(typed),
                        length(format.places));
    ELSE
        FOREACH place IN ARRAY string_to_array(format.places, NULL) LOOP
            at := at + 1;
            one := substr(typed, at, 1);
            IF place = '#' OR place = '=' THEN
                index := strpos('0123456789', one);
                characters := characters || one;
                total := CASE place WHEN '#' THEN total * 10 + (index - 1) ELSE total END;
            ELSIF place = '*' OR place = '?' THEN
                index := strpos(capitals, CASE WHEN format.has_lookalikes THEN translate(one, 'OIL', '011')
                                               ELSE one END);
                characters := characters || substr(format.alphabet, index, 1);
                total := CASE place WHEN '*' THEN total * length(capitals) + (index - 1) ELSE total END;
            ELSE
                index := (one = upper(place))::integer;
            END IF;
            IF index = 0 THEN
                fault := format('it has ''%s'' at character %s, ', one, at) || CASE
                    WHEN place IN ('#', '=') THEN 'which takes one of 0123456789'
                    WHEN place IN ('*', '?') THEN 'which takes one of ' || format.alphabet
                    ELSE format('where the format has ''%s''', place) END;
                EXIT;
            END IF;
        END LOOP;
    END IF;
    IF fault IS NULL THEN
        code := idmint_internal.printed_code(format, left(characters, length(characters) - format.check_width));
        IF right(code COLLATE "C", format.check_width) = right(characters, format.check_width) THEN
            value := total;
            RETURN;
        END IF;
        code := NULL;
        fault := 'its check does not match, so a character is wrong or two are swapped';
    END IF;
    IF must_fit THEN
        RAISE '% is not a code of the format ''%'': %', idmint_internal.quoted(given), format.description, fault
            USING ERRCODE = 'invalid_text_representation';
    END IF;
END $$;
