-- Writing codes.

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

-- `random` has a character for each ? place, and `period` is a date's eight digits.
CREATE OR REPLACE FUNCTION idmint_internal.code_for(format idmint_internal.code_format, value bigint,
                                                    random text, period text)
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
        ELSIF period IS NOT NULL AND strpos('!$&()+<>', place) > 0 THEN
            characters := translate(place, '!$&()+<>', period) || characters;
        END IF;
    END LOOP;
    RETURN idmint_internal.printed_code(format, characters);
END $$;
