-- The check characters of codes. docs/internals/formulas.md has the definitions.

-- idmint's own, over the characters of the places that vary.
CREATE OR REPLACE FUNCTION idmint_internal.own_check(alphabet text, characters text) RETURNS text
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    size constant integer := length(alphabet);
    top constant integer := size & -size;
    odd constant integer := size / top;
    -- Digits that the alphabet lacks count as its first letters.
    counted constant text := translate(characters, translate('0123456789', alphabet, ''),
                                       translate(alphabet, '0123456789', ''));
    bits integer := 0;
    rest integer := 0;
    value integer;
BEGIN
    IF top <> 2 THEN
        FOR place IN 1..length(counted) LOOP
            value := strpos(alphabet, substr(counted, place, 1)) - 1;
            bits := ((bits # (value / odd)) * 2) # ((bits # (value / odd)) * 2 / top * (top | 3));
            rest := (rest + value) * 2 % odd;
        END LOOP;
        RETURN substr(alphabet, bits * odd + (odd - rest) % odd + 1, 1);
    END IF;
    -- Here `bits` says whether the polygon is flipped, and `rest` is its turn.
    FOR place IN 1..length(counted) LOOP
        value := strpos(alphabet, substr(counted, place, 1)) - 1;
        rest := (rest + size + (1 - 2 * bits) * CASE WHEN place % 2 = 0 AND value < odd THEN 1 - value
                                                     ELSE value END) % odd;
        bits := bits # (value / odd);
    END LOOP;
    RETURN substr(alphabet, 1 + CASE WHEN bits = 1 THEN odd + rest
                                     WHEN length(counted) % 2 = 1 THEN (1 + rest) % odd
                                     ELSE (odd - rest) % odd END, 1);
END $$;

CREATE OR REPLACE FUNCTION idmint_internal.standard_check(scheme text, digits text) RETURNS text
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    state integer := 0;
    digit integer;
BEGIN
    IF scheme = 'mod97' THEN
        RETURN lpad((98 - digits::numeric * 100 % 97)::text, 2, '0');
    END IF;
    FOR from_end IN REVERSE length(digits)..1 LOOP
        digit := ascii(right(digits, from_end)) - 48;
        IF scheme = 'luhn' THEN
            state := state + CASE from_end % 2 WHEN 1 THEN 2 * digit % 10 + digit / 5 ELSE digit END;
        ELSIF scheme = 'damm' THEN
            state := get_byte('03175986427092154863420687135917509834266123045978'
                              '36742095815869720134894536201794386172052581436790', state * 10 + digit) - 48;
        ELSE
            -- The powers of Verhoeff's permutation, and then the product of a pentagon's symmetries.
            digit := get_byte('0123456789157628309458037961428916043527'
                              '9453126870428657390127938064157046913258', from_end % 8 * 10 + digit) - 48;
            state := ((digit / 5) # (state / 5)) * 5
                     + CASE WHEN digit < 5 THEN digit + state ELSE digit + 10 - state END % 5;
        END IF;
    END LOOP;
    RETURN CASE scheme WHEN 'luhn' THEN (10 - state % 10) % 10 WHEN 'damm' THEN state
                       ELSE CASE WHEN state < 5 THEN (5 - state) % 5 ELSE state END END;
END $$;

-- The whole code, from the printed characters of its places that vary.
CREATE OR REPLACE FUNCTION idmint_internal.printed_code(format idmint_internal.code_format, characters text)
RETURNS text LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    body constant text COLLATE "C" := format(format.template, VARIADIC string_to_array(characters, NULL));
BEGIN
    IF format.scheme IS NULL THEN
        RETURN body;
    ELSIF format.scheme = 'own' THEN
        RETURN body || idmint_internal.own_check(
            CASE right(format.places, 1) WHEN '=' THEN '0123456789' ELSE format.alphabet END, characters);
    END IF;
    RETURN body || idmint_internal.standard_check(format.scheme, regexp_replace(body, '[^0-9]', '', 'g'));
END $$;
