-- From text to a code, as src/code/read.c does and with its messages.

-- The letters and digits of narrowed text that was typed or pasted, or else what is wrong with it.
CREATE OR REPLACE FUNCTION idmint_internal.typed_characters(typed text, OUT characters text, OUT fault text)
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    -- Delimiters, white space, and the dashes that narrowing leaves.
    ignored constant int4multirange := '{[9,13],[32,32],[45,47],[58,58],[95,95],[133,133],[160,160],[173,173],
        [8192,8203],[8232,8233],[8239,8239],[8287,8288],[11834,11835],[12288,12288],[65112,65112],[65279,65279]}';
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

-- A slip in a secret code is nearly the code, and messages end up in logs.
CREATE OR REPLACE FUNCTION idmint_internal.mention(format idmint_internal.code_format, typed text, secret text)
RETURNS text LANGUAGE sql STABLE
RETURN CASE WHEN format.random_count > 0 THEN secret ELSE idmint_internal.quoted(typed) END;

CREATE OR REPLACE FUNCTION idmint_internal.refuse_text(format idmint_internal.code_format, given text, words text)
RETURNS void LANGUAGE sql STABLE
RETURN idmint_internal.refuse('22P02', idmint_internal.mention(format, given, 'the text') || ' ' || words,
                              format.random_count > 0 AND length(given) > 3
                              AND strpos(current_query(), replace(given COLLATE "C", '''', '''''')) > 0);

-- From letters and digits in upper case: the code as it is printed and its value, or else a fault.
CREATE OR REPLACE FUNCTION idmint_internal.read_places(format idmint_internal.code_format, typed text,
                                                       OUT code text, OUT value bigint, OUT fault text)
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    capitals constant text COLLATE "C" := upper(format.alphabet);
    characters text COLLATE "C" := '';
    total bigint := 0;
    at integer := 0;
    place text COLLATE "C";
    one text COLLATE "C";
    index integer;
BEGIN
    IF length(typed) <> length(format.places) THEN
        fault := format('it has %s letters and digits, and the format has %s', length(typed),
                        length(format.places));
        RETURN;
    END IF;
    FOREACH place IN ARRAY string_to_array(format.places, NULL) LOOP
        at := at + 1;
        one := substr(typed, at, 1);
        IF strpos('#=!$&()+<>', place) > 0 THEN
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
            fault := format('it has %s at character %s, ', idmint_internal.mention(format, one, 'a slip'), at)
                     || CASE WHEN strpos('#=!$&()+<>', place) > 0 THEN 'which takes one of 0123456789'
                             WHEN place IN ('*', '?') THEN 'which takes one of ' || format.alphabet
                             ELSE format('where the format has ''%s''', place) END;
            RETURN;
        END IF;
    END LOOP;
    code := idmint_internal.printed_code(format, left(characters, length(characters) - format.check_width));
    IF right(code COLLATE "C", format.check_width) <> right(characters, format.check_width) THEN
        fault := 'its check does not match, so a character is wrong or two are swapped';
    ELSIF strpos(format.description, '{') > 0 AND idmint_internal.shown_period(format, code) IS NULL THEN
        fault := 'its date does not exist';
    ELSE
        value := total;
        RETURN;
    END IF;
    code := NULL;
END $$;

-- The digits of a sure integer, with the leading zeros that fill the format. Any other outline gives none.
CREATE OR REPLACE FUNCTION idmint_internal.padded(format idmint_internal.code_format, plain text) RETURNS text
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    digits constant text := ltrim(split_part(plain, '.', 1), '0');
BEGIN
    RETURN CASE WHEN idmint_internal.is_sure_integer(format, plain)
                THEN repeat('0', length(format.places) - length(digits)) || digits ELSE '' END;
END $$;

-- The code as it is printed, and its value. Text that is no code gives NULLs, or an error if `must_fit`.
CREATE OR REPLACE FUNCTION idmint_internal.read_code(format idmint_internal.code_format, given text,
                                                     must_fit boolean, OUT code text, OUT value bigint)
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    typed text COLLATE "C" := translate(given COLLATE "C", '-_.:/ ', '');
    plain text COLLATE "C";
    cleaned record;
    reading record;
BEGIN
    IF typed ~ '[^0-9A-Za-z]' THEN
        cleaned := idmint_internal.typed_characters(idmint_internal.narrowed(given COLLATE "C"));
        IF cleaned.fault IS NOT NULL THEN
            PERFORM idmint_internal.refuse_text(format, given, 'is not a code' || CASE format.random_count
                WHEN 0 THEN ': ' || cleaned.fault
                ELSE format(' of the format ''%s'': ', format.description)
                     || regexp_replace(cleaned.fault, '.* at position', 'the character at position') END)
            WHERE must_fit;
            RETURN;
        END IF;
        typed := cleaned.characters;
    END IF;
    reading := idmint_internal.read_places(format, upper(typed));
    IF length(typed) <> length(format.places) OR reading.fault IS NULL AND upper(given COLLATE "C")
                                                 NOT IN (upper(typed), upper(reading.code)) THEN
        plain := idmint_internal.outline(given);
        IF length(typed) = length(format.places) THEN
            reading.fault := 'it looks like ' || idmint_internal.other_meaning(format, plain, reading.code);
        ELSIF length(split_part(plain, '.', 1)) = length(format.places)
              AND idmint_internal.is_sure_integer(format, plain) THEN
            reading := idmint_internal.read_places(format, split_part(plain, '.', 1));
        END IF;
        IF reading.fault IS NOT NULL AND must_fit AND length(split_part(plain, '.', 1)) < length(format.places)
           AND (idmint_internal.read_places(format, idmint_internal.padded(format, plain))).fault IS NULL THEN
            reading.fault := reading.fault || '; it may be a code without its leading zeros';
        END IF;
    END IF;
    IF reading.fault IS NULL THEN
        code := reading.code;
        value := reading.value;
    ELSIF must_fit THEN
        PERFORM idmint_internal.refuse_text(
            format, given, format('is not a code of the format ''%s'': %s', format.description, reading.fault));
    END IF;
END $$;

-- What pools of codes ask of recover_code.
CREATE OR REPLACE FUNCTION idmint_internal.recover(format idmint_internal.code_format, given text,
                                                   may_pad boolean, must_fit boolean)
RETURNS bigint LANGUAGE plpgsql IMMUTABLE STRICT AS $$
DECLARE
    value bigint := (idmint_internal.read_code(format, given, false)).value;
    plain text COLLATE "C";
    whole text COLLATE "C";
    form text;
BEGIN
    IF value IS NOT NULL THEN
        RETURN value;
    END IF;
    plain := idmint_internal.outline(given);
    whole := idmint_internal.less_zero_fraction(plain);
    form := idmint_internal.lost_form(format, plain);
    IF form IS NULL AND length(whole) <> length(format.places) THEN
        value := (idmint_internal.read_places(format, idmint_internal.padded(format, plain))).value;
    END IF;
    IF value IS NOT NULL AND may_pad THEN
        RETURN value;
    ELSIF value IS NULL AND form IS NULL THEN
        form := CASE
            WHEN idmint_internal.is_sure_integer(format, plain) AND whole ~ '0$'
                 AND length(ltrim(whole, '0')) BETWEEN 16 AND length(format.places) THEN 'a number that was rounded'
            WHEN (idmint_internal.read_places(format, translate(whole, '-+.,/:# ', ''))).fault IS NULL
                 OR (idmint_internal.read_places(format, translate(plain, '-+.,/:# ', ''))).fault IS NULL
                THEN 'one with a sign, a fraction or a stray character' END;
    END IF;
    IF must_fit AND form IS NOT NULL THEN
        PERFORM idmint_internal.refuse_text(format, given, format(
            'may have been a code of the format ''%s'', but it looks like %s; mend it, or export the codes as text',
            format.description, form));
    ELSIF must_fit THEN
        PERFORM idmint_internal.read_code(format, given, true);
    END IF;
    RETURN CASE WHEN form IS NOT NULL THEN -1 END;
END $$;

CREATE OR REPLACE FUNCTION idmint_internal.recovered_period(format idmint_internal.code_format, given text) RETURNS date
LANGUAGE plpgsql IMMUTABLE STRICT AS $$
BEGIN
    RETURN idmint_internal.shown_period(format, coalesce(
        (idmint_internal.read_code(format, given, false)).code,
        CASE WHEN idmint_internal.recover(format, given, true, false) >= 0 THEN
            (idmint_internal.read_places(format, idmint_internal.padded(format, idmint_internal.outline(given)))).code END));
END $$;
