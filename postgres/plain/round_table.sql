-- With 20 bits, a round has only 1,024 inputs, so a small range, which takes many steps for each value,
-- looks its rounds up. Element 1024 * round + input + 1 of a table is that round's result.

-- PL/pgSQL unpacks an array argument at each call, which costs more than a walk. It leaves a field alone.
DO $$
BEGIN
    IF to_regtype('idmint_internal.rounds') IS NULL THEN
        CREATE TYPE idmint_internal.rounds AS (results smallint[]);
    END IF;
END $$;

-- The 256 last bytes of a block in hexadecimal, each after a "-" that stands for the other 15.
CREATE OR REPLACE FUNCTION idmint_internal.block_pattern() RETURNS text LANGUAGE sql IMMUTABLE
RETURN (SELECT string_agg('-' || lpad(to_hex(byte), 2, '0'), '' ORDER BY byte)
        FROM generate_series(0, 255) AS byte);

-- Encrypts the inputs of all ten rounds in one call.
CREATE OR REPLACE FUNCTION idmint_internal.round_table(key bytea, min bigint, max bigint)
RETURNS idmint_internal.rounds LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    pattern constant text := idmint_internal.block_pattern();
    -- The CBC-MAC of the header and the tweak, which every round goes on from.
    state constant bytea := substr(idmint_internal.encrypt_round(
        key, idmint_internal.round_prefix(20, min, max), 0), 17, 16);
    twist constant integer := (get_byte(state, 14) & 3) * 256 + get_byte(state, 15);
    parts bytea[];
    blocks bytea;
BEGIN
    FOR part IN 0..39 LOOP
        parts[part] := decode(replace(pattern, '-', encode(
            set_byte(set_byte(substr(state, 1, 15), 13, get_byte(state, 13) # (part / 4)),
                     14, (get_byte(state, 14) & ~3) | (part % 4)), 'hex')), 'hex');
    END LOOP;
    blocks := @pgcrypto@.encrypt((SELECT string_agg(part, '') FROM unnest(parts) AS part), key,
                                 'aes-ecb/pad:none');
    RETURN ROW(ARRAY(
        SELECT (get_byte(blocks, at + 6) % 4 * 256 + get_byte(blocks, at + 7))::smallint
        FROM (SELECT (generate_series(0, 10239) # twist) * 16 AS at) AS inputs));
END $$;

-- The rounds are written out, since a loop's own work would add a quarter.
CREATE OR REPLACE FUNCTION idmint_internal.walk_table(rounds idmint_internal.rounds, span bigint, number bigint)
RETURNS bigint LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    high integer := number >> 10;
    low integer := number & 1023;
BEGIN
    LOOP
        high := (high + rounds.results[low + 1]) & 1023;
        low := (low + rounds.results[high + 1025]) & 1023;
        high := (high + rounds.results[low + 2049]) & 1023;
        low := (low + rounds.results[high + 3073]) & 1023;
        high := (high + rounds.results[low + 4097]) & 1023;
        low := (low + rounds.results[high + 5121]) & 1023;
        high := (high + rounds.results[low + 6145]) & 1023;
        low := (low + rounds.results[high + 7169]) & 1023;
        high := (high + rounds.results[low + 8193]) & 1023;
        low := (low + rounds.results[high + 9217]) & 1023;
        EXIT WHEN high * 1024 + low <= span;
    END LOOP;
    RETURN high * 1024 + low;
END $$;

CREATE OR REPLACE FUNCTION idmint_internal.walk_table_back(rounds idmint_internal.rounds, span bigint,
                                                           number bigint)
RETURNS bigint LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    high integer := number >> 10;
    low integer := number & 1023;
BEGIN
    LOOP
        FOR at IN REVERSE 8193..1 BY 2048 LOOP
            low := (low - rounds.results[at + 1024 + high]) & 1023;
            high := (high - rounds.results[at + low]) & 1023;
        END LOOP;
        EXIT WHEN high * 1024 + low <= span;
    END LOOP;
    RETURN high * 1024 + low;
END $$;
