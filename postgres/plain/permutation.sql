-- The permutation of a range: FF1 over pgcrypto's AES, walked until it lands in the range.
--
-- PL/pgSQL prepares each expression anew in every transaction, which costs more than running it. So
-- these functions have few expressions, and their helpers are ones that the planner inlines.

CREATE OR REPLACE FUNCTION idmint_internal.width(min bigint, max bigint) RETURNS integer
LANGUAGE sql IMMUTABLE RETURN greatest(20, 65 - position(B'1' IN ((max - min) | 1)::bit(64)));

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
                                                          forward boolean)
RETURNS bigint LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    bits constant integer := idmint_internal.width(min, max);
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

-- The same forward, for the width of every range of up to 2^20 values. Its halves are alike, so they
-- can swap places in each round.
CREATE OR REPLACE FUNCTION idmint_internal.walk_20_bits(key bytea, min bigint, max bigint, number integer)
RETURNS integer LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    prefix constant bytea := idmint_internal.round_prefix(20, min, max);
    blocks bytea;
BEGIN
    LOOP
        FOR round IN 0..9 LOOP
            blocks := idmint_internal.encrypt_round(key, prefix, round * 65536 + (number & 1023));
            number := (number & 1023) * 1024
                      + (((number >> 10) + get_byte(blocks, 38) * 256 + get_byte(blocks, 39)) & 1023);
        END LOOP;
        IF number <= max - min THEN
            RETURN number;
        END IF;
    END LOOP;
END $$;

\ir plain/round_table.sql

CREATE OR REPLACE FUNCTION idmint_internal.permute(key bytea, min bigint, max bigint, index bigint)
RETURNS bigint LANGUAGE sql IMMUTABLE
RETURN min + CASE
    WHEN max - min >= 1048576 THEN idmint_internal.walk_any_width(key, min, max, index, true)
    WHEN idmint_internal.is_table_quicker(min, max, 1)
        THEN idmint_internal.walk_table(idmint_internal.round_table(key, min, max), max - min, index)
    ELSE idmint_internal.walk_20_bits(key, min, max, index::integer) END;

CREATE OR REPLACE FUNCTION idmint_internal.unpermute(key bytea, min bigint, max bigint, numbers bigint[])
RETURNS bigint[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    rounds idmint_internal.rounds;
    indices bigint[] := '{}';
    number bigint;
BEGIN
    -- A standby cannot read an unlogged table, and any role may reveal a hidden key.
    IF max - min < 524288 AND NOT pg_is_in_recovery()
       AND has_table_privilege('idmint.round_table', 'SELECT') THEN
        rounds := idmint_internal.find_round_table(key, min, max);
    END IF;
    IF rounds IS NULL AND max - min < 1048576
       AND idmint_internal.is_table_quicker(min, max, cardinality(numbers)) THEN
        rounds := idmint_internal.round_table(key, min, max);
    ELSIF rounds IS NULL THEN
        RETURN ARRAY(SELECT idmint_internal.walk_any_width(key, min, max, unnest(numbers) - min, false));
    END IF;
    FOREACH number IN ARRAY numbers LOOP
        indices := array_append(indices, idmint_internal.walk_table_back(rounds, max - min, number - min));
    END LOOP;
    RETURN indices;
END $$;

-- As permute, for a draw. Reading a stored table costs about as much as one step.
CREATE OR REPLACE FUNCTION idmint_internal.drawn_value(pool integer, key bytea, min bigint, max bigint,
                                                       index bigint)
RETURNS bigint LANGUAGE sql
RETURN min + CASE
    WHEN max - min >= 1048576 THEN idmint_internal.walk_any_width(key, min, max, index, true)
    WHEN max - min >= 524288 THEN idmint_internal.walk_20_bits(key, min, max, index::integer)
    ELSE idmint_internal.walk_table(idmint_internal.stored_round_table(pool, key, min, max), max - min, index)
    END;

-- Release 0.1.0 had these.
DO $$
BEGIN
    IF to_regproc('idmint_internal.walk') IS NOT NULL THEN
        DROP FUNCTION idmint_internal.walk, idmint_internal.walk_by_table,
            idmint_internal.round_table(bytea, bytea);
    END IF;
END $$;
