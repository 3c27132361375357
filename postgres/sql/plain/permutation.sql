-- The permutation of a range: FF1 over pgcrypto's AES, walked until it lands in the range.
--
-- PL/pgSQL prepares each expression anew in every transaction, which costs more than running it. So
-- these functions have few expressions, and their helpers are ones that the planner inlines.

CREATE OR REPLACE FUNCTION idmint_internal.width(min bigint, max bigint, in_scope boolean) RETURNS integer
LANGUAGE sql IMMUTABLE RETURN greatest(CASE WHEN in_scope THEN 2 ELSE 20 END, 65 - position(B'1' IN ((max - min) | 1)::bit(64)));

-- FF1's header, the tweak and eight zeros: all of a round's input but its last eight bytes.
CREATE OR REPLACE FUNCTION idmint_internal.round_prefix(bits integer, min bigint, max bigint) RETURNS bytea
LANGUAGE sql IMMUTABLE
RETURN int8send(x'0102010000020a00'::bigint + bits / 2) || int8send(bits * 4294967296 + 16)
       || int8send(min) || int8send(max) || int8send(0);

-- The third block of this is the round's CBC-MAC. A call of pgcrypto costs far more than two blocks do.
CREATE OR REPLACE FUNCTION idmint_internal.encrypt_round(key bytea, prefix bytea, ending bigint)
RETURNS bytea LANGUAGE sql IMMUTABLE
RETURN @pgcrypto@.encrypt(prefix || int8send(ending), key, 'aes-cbc/pad:none');

CREATE OR REPLACE FUNCTION idmint_internal.round_result(blocks bytea) RETURNS bigint LANGUAGE sql IMMUTABLE
RETURN get_byte(blocks, 36) * 16777216::bigint
       + (get_byte(blocks, 37) * 65536 + get_byte(blocks, 38) * 256 + get_byte(blocks, 39));

-- Maps an offset within min..max: forward from an index to a value, or back.
CREATE OR REPLACE FUNCTION idmint_internal.walk_any_width(key bytea, min bigint, max bigint, number bigint,
                                                          forward boolean, in_scope boolean)
RETURNS bigint LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    bits constant integer := idmint_internal.width(min, max, in_scope);
    prefix constant bytea := idmint_internal.round_prefix(bits, min, max);
    round_unit constant bigint := 1::bigint << ((bits + 15) / 16 * 8);
    low_size constant bigint := 1::bigint << ((bits + 1) / 2);
    high_mask constant bigint := (1::bigint << (bits / 2)) - 1;
    high bigint := number / low_size;
    low bigint := number % low_size;
    blocks bytea;
BEGIN
    LOOP
        IF forward THEN
            FOR round IN 0..8 BY 2 LOOP
                blocks := idmint_internal.encrypt_round(key, prefix, round * round_unit + low);
                high := (high + idmint_internal.round_result(blocks)) & high_mask;
                blocks := idmint_internal.encrypt_round(key, prefix, (round + 1) * round_unit + high);
                low := (low + idmint_internal.round_result(blocks)) & (low_size - 1);
            END LOOP;
        ELSE
            FOR round IN REVERSE 8..0 BY 2 LOOP
                blocks := idmint_internal.encrypt_round(key, prefix, (round + 1) * round_unit + high);
                low := (low - idmint_internal.round_result(blocks)) & (low_size - 1);
                blocks := idmint_internal.encrypt_round(key, prefix, round * round_unit + low);
                high := (high - idmint_internal.round_result(blocks)) & high_mask;
            END LOOP;
        END IF;
        number := high * low_size + low;
        EXIT WHEN number <= max - min;
    END LOOP;
    RETURN number;
END $$;

\ir plain/round_table.sql

-- The same for many offsets. Each round encrypts one block for each of them in a single call, going on from the CBC-MAC of
-- the header and the tweak. A round changes the half that is `older` by the `blocks` of the `newer` one.
CREATE OR REPLACE FUNCTION idmint_internal.walk_together(key bytea, min bigint, max bigint, numbers bigint[], forward boolean,
                                                         in_scope boolean)
RETURNS bigint[] LANGUAGE plpgsql IMMUTABLE SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    bits constant integer := idmint_internal.width(min, max, in_scope);
    state constant bytea := idmint_internal.encrypt_round(key, idmint_internal.round_prefix(bits, min, max), 0);
    head constant bytea := substr(state, 17, 8);
    tail constant bigint := ('x' || encode(substr(state, 25, 8), 'hex'))::bit(64)::bigint;
    low_bits constant integer := (bits + 1) / 2;
    low_mask constant bigint := (1::bigint << low_bits) - 1;
    sign constant bigint := CASE WHEN forward THEN 1 ELSE -1 END;
    places integer[] := ARRAY(SELECT generate_series(1, cardinality(numbers)));
    older bigint[];
    newer bigint[];
    blocks bytea;
    mask bigint;
    mix bigint;
BEGIN
    WHILE places IS NOT NULL LOOP
        SELECT array_agg(CASE WHEN forward THEN number & low_mask ELSE number >> low_bits END),
               array_agg(CASE WHEN forward THEN number >> low_bits ELSE number & low_mask END)
        INTO older, newer FROM (SELECT numbers[unnest(places)] AS number) AS each;
        blocks := NULL;
        FOR turn IN 0..10 LOOP
            mask := CASE WHEN (turn % 2 = 0) = forward THEN low_mask ELSE (1::bigint << (bits / 2)) - 1 END;
            mix := tail # (CASE WHEN forward THEN turn ELSE 9 - turn END::bigint << ((bits + 15) / 16 * 8));
            SELECT newer, array_agg(half), @pgcrypto@.encrypt(string_agg(head || int8send(mix # half), ''), key, 'aes-ecb/pad:none')
            INTO older, newer, blocks
            FROM (SELECT (half + sign * coalesce(get_byte(blocks, at + 1) * 65536 + get_byte(blocks, at + 2) * 256
                                                 + get_byte(blocks, at + 3) + get_byte(blocks, at) * 16777216::bigint, 0)) & mask AS half
                  FROM (SELECT unnest(older) AS half, generate_series(4, 16 * cardinality(older), 16) AS at) AS each OFFSET 0) AS halves;
        END LOOP;
        FOR at IN 1..cardinality(places) LOOP
            numbers[places[at]] := CASE WHEN forward THEN older[at] << low_bits | newer[at] ELSE newer[at] << low_bits | older[at] END;
        END LOOP;
        places := (SELECT array_agg(place) FROM unnest(places) AS place WHERE numbers[place] > max - min);
    END LOOP;
    RETURN numbers;
END $$;

-- Picks the quickest of the three ways.
CREATE OR REPLACE FUNCTION idmint_internal.walk_all(key bytea, min bigint, max bigint, numbers bigint[], forward boolean,
                                                         in_scope boolean)
RETURNS bigint[] LANGUAGE plpgsql IMMUTABLE STRICT AS $$
DECLARE
    count constant integer := cardinality(numbers);
BEGIN
    -- A value takes 2^20 / size steps, and making a table costs about as much as 40 single ones.
    IF idmint_internal.width(min, max, in_scope) = 20 AND count::bigint * 1048576 / 40 > max - min THEN
        RETURN idmint_internal.walk_table(idmint_internal.round_blocks(key, min, max), max - min, numbers, forward);
    ELSIF count >= 32 THEN
        RETURN ARRAY(SELECT unnest(idmint_internal.walk_together(key, min, max, numbers[first:first + 4095], forward, in_scope))
                     FROM generate_series(1, count, 4096) AS first);
    END IF;
    RETURN ARRAY(SELECT idmint_internal.walk_any_width(key, min, max, unnest(numbers), forward, in_scope));
END $$;

CREATE OR REPLACE FUNCTION idmint_internal.permute(key bytea, min bigint, max bigint, index bigint)
RETURNS bigint LANGUAGE sql IMMUTABLE
RETURN min + CASE WHEN max - min >= 32768 THEN idmint_internal.walk_any_width(key, min, max, index, true, false)
                  ELSE (idmint_internal.walk_all(key, min, max, ARRAY[index], true, false))[1] END;

CREATE OR REPLACE FUNCTION idmint_internal.permute(key bytea, min bigint, max bigint, index bigint, in_scope boolean)
RETURNS bigint LANGUAGE sql IMMUTABLE RETURN min + idmint_internal.walk_any_width(key, min, max, index, true, in_scope);

CREATE OR REPLACE FUNCTION idmint_internal.permute_all(key bytea, min bigint, max bigint, indices bigint[], in_scope boolean)
RETURNS bigint[] LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN ARRAY(SELECT min + unnest(idmint_internal.walk_all(key, min, max, indices, true, in_scope)));
END $$;

CREATE OR REPLACE FUNCTION idmint_internal.unpermute(key bytea, min bigint, max bigint, numbers bigint[], in_scope boolean)
RETURNS bigint[] LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN idmint_internal.walk_all(key, min, max, ARRAY(SELECT unnest(numbers) - min), false, in_scope);
END $$;
