-- With 20 bits a round has only 1,024 inputs, so one call can encrypt those of all ten. That pays for many values, and in a
-- small range, which takes many steps for each.

-- Block 1024 * round + input is that round's CBC-MAC, which goes on from the one of the header and the tweak.
CREATE OR REPLACE FUNCTION idmint_internal.round_blocks(key bytea, min bigint, max bigint) RETURNS bytea
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    state constant bytea := substr(idmint_internal.encrypt_round(key, idmint_internal.round_prefix(20, min, max), 0), 17, 16);
    -- The last bytes of 256 blocks in hexadecimal, each after a "-" that stands for the other 15.
    pattern constant text := (SELECT string_agg('-' || lpad(to_hex(byte # get_byte(state, 15)), 2, '0'), '')
                              FROM generate_series(0, 255) AS byte);
BEGIN
    RETURN @pgcrypto@.encrypt((
        SELECT string_agg(decode(replace(pattern, '-', encode(set_byte(set_byte(substr(state, 1, 15),
            13, get_byte(state, 13) # (part / 4)), 14, get_byte(state, 14) # (part % 4)), 'hex')), 'hex'), '')
        FROM generate_series(0, 39) AS part), key, 'aes-ecb/pad:none');
END $$;

-- One round: what the `older` half becomes, where the block for the newer one starts `at`.
CREATE OR REPLACE FUNCTION idmint_internal.look_up(blocks bytea, sign integer, older integer, at integer) RETURNS integer
LANGUAGE sql IMMUTABLE RETURN (older + sign * (get_byte(blocks, at + 6) * 256 + get_byte(blocks, at + 7))) & 1023;

-- As walk_together. Each OFFSET keeps a round from being worked out again wherever its result is used.
CREATE OR REPLACE FUNCTION idmint_internal.walk_table(blocks bytea, span bigint, numbers bigint[], forward boolean)
RETURNS bigint[] LANGUAGE plpgsql IMMUTABLE SET plan_cache_mode = force_generic_plan SET jit = off AS $$
DECLARE
    sign constant integer := CASE WHEN forward THEN 1 ELSE -1 END;
    first constant integer := CASE WHEN forward THEN 0 ELSE 9 * 16384 END;
    step constant integer := sign * 16384;
    shift constant integer := CASE WHEN forward THEN 10 ELSE 0 END; -- of the half that the first round changes
BEGIN
    RETURN ARRAY(
        WITH RECURSIVE walk AS (
            SELECT place, number::integer, false AS is_done FROM unnest(numbers) WITH ORDINALITY AS each (number, place)
            UNION ALL
            SELECT place, number, number <= span FROM (
            SELECT place, (a << shift) + (idmint_internal.look_up(blocks, sign, b, first + 9 * step + a * 16) << 10 - shift) AS number FROM (
            SELECT place, b, idmint_internal.look_up(blocks, sign, a, first + 8 * step + b * 16) AS a FROM (
            SELECT place, a, idmint_internal.look_up(blocks, sign, b, first + 7 * step + a * 16) AS b FROM (
            SELECT place, b, idmint_internal.look_up(blocks, sign, a, first + 6 * step + b * 16) AS a FROM (
            SELECT place, a, idmint_internal.look_up(blocks, sign, b, first + 5 * step + a * 16) AS b FROM (
            SELECT place, b, idmint_internal.look_up(blocks, sign, a, first + 4 * step + b * 16) AS a FROM (
            SELECT place, a, idmint_internal.look_up(blocks, sign, b, first + 3 * step + a * 16) AS b FROM (
            SELECT place, b, idmint_internal.look_up(blocks, sign, a, first + 2 * step + b * 16) AS a FROM (
            SELECT place, a, idmint_internal.look_up(blocks, sign, b, first + 1 * step + a * 16) AS b FROM (
            SELECT place, b, idmint_internal.look_up(blocks, sign, a, first + 0 * step + b * 16) AS a FROM (
            SELECT place, (number >> shift) & 1023 AS a, (number >> 10 - shift) & 1023 AS b FROM walk WHERE NOT is_done
            OFFSET 0) AS r OFFSET 0) AS r OFFSET 0) AS r OFFSET 0) AS r OFFSET 0) AS r OFFSET 0) AS r OFFSET 0) AS r
            OFFSET 0) AS r OFFSET 0) AS r OFFSET 0) AS r OFFSET 0) AS r)
        SELECT number::bigint FROM walk WHERE is_done ORDER BY place);
END $$;
