-- Brings over the pools of releases 0.1.0 and 0.2.0. Each range had a sequence of its own, an excluded index stayed listed
-- once it was released, and 1000 in the permutation's version marked a pool of codes.
DECLARE
    old record;
    cursor bigint;
BEGIN
    FOR old IN SELECT * FROM idmint.old_pool ORDER BY id LOOP
        cursor := (SELECT coalesce(max(start + least(taken, max - min + 1)), 0)
                   FROM unnest(old.starts, old.mins, old.maxes, old.cursors) AS ranges (start, min, max, sequence),
                        pg_sequence_last_value(sequence) AS taken WHERE taken IS NOT NULL);
        PERFORM idmint.create_pool(
            current_user, old.name, old.identity, ('x' || encode(substr(old.identity, 1, 8), 'hex'))::bit(64)::bigint, old.key,
            old.permutation_version % 1000, (SELECT format FROM idmint.old_code_format WHERE pool_id = old.id),
            old.warn_below, old.grow_to, old.mins, old.maxes, 1, ARRAY[cursor, old.size - cursor], '{0,0,0,0,0}',
            ARRAY(SELECT unnest(items) FROM idmint.old_excluded WHERE pool_id = old.id AND NOT outside
                  EXCEPT SELECT index FROM idmint.old_freed WHERE pool_id = old.id),
            -- What other writers put into a watched column goes in as outside values, and is placed by the next draw.
            ARRAY(SELECT unnest(items) FROM idmint.old_excluded WHERE pool_id = old.id AND outside
                  UNION SELECT value FROM idmint.old_seen WHERE pool_name = old.name AND NOT drawn),
            ARRAY(SELECT unnest(ARRAY[first, count]) FROM idmint.old_returned WHERE pool_id = old.id AND NOT released), '{}',
            ARRAY(SELECT unnest(ARRAY[first, count]) FROM idmint.old_returned WHERE pool_id = old.id AND released), old.retired);
        -- Release 0.2.0 noted in the permit which database a pool was last drawn from. A home of 0 is a setback.
        UPDATE idmint.pool SET drawers = old.drawers, home = CASE WHEN pg_sequence_last_value(old.permit) >> 30
            NOT IN (0, (SELECT oid::bigint FROM pg_database WHERE datname = current_database())) THEN 0 ELSE home END
        WHERE name = old.name;
    END LOOP;
    -- With the triggers that watched columns, since a draw now looks at its column.
    DROP FUNCTION IF EXISTS idmint.note_written CASCADE;
END;
