-- What keeps new IDs apart. A sequence holds a mark: the last nanosecond since 1970 that an ID has used.
-- It is logged, so it outlasts a crash and reaches standbys and dumps.
DO $$
BEGIN
    IF to_regproc('idmint_internal.host_seed') IS NULL THEN
        EXECUTE (SELECT string_agg('CREATE SEQUENCE idmint_internal.mark_' || unit || ' MINVALUE 0;', '')
                 FROM pg_catalog.unnest('{day,hour,minute,s,ms,us,100ns}'::text[]) AS unit);
        -- SQL cannot read the host's name, so each database draws its default host code.
        EXECUTE pg_catalog.format('CREATE FUNCTION idmint_internal.host_seed() RETURNS bigint LANGUAGE sql '
                                  'IMMUTABLE RETURN %s', idmint_internal.random_below(9223372036854775807));
    END IF;
END $$;

-- Layouts of one unit share a mark, unless they could push it into a later tick: by holding fewer IDs than
-- calls can make, or by ticks that begin at other times. Those get one for each size of their random field.
CREATE OR REPLACE FUNCTION idmint_internal.mark_of(layout idmint_internal.layout) RETURNS regclass
LANGUAGE plpgsql AS $$
DECLARE
    shared constant text := 'idmint_internal.mark_' || CASE layout.tick WHEN 100 THEN '100ns' WHEN 1000 THEN 'us'
        WHEN 1e6 THEN 'ms' WHEN 1e9 THEN 's' WHEN 6e10 THEN 'minute' WHEN 36e11 THEN 'hour' WHEN 864e11 THEN 'day' END;
    is_shifted constant boolean := layout.epoch % layout.tick <> 0;
    own constant text := shared || '_' || layout.random_values || CASE WHEN is_shifted THEN '_shifted' ELSE '' END;
BEGIN
    -- Any role can pass a layout that it has put together itself.
    IF (own IS NOT NULL AND layout.radix IN (27, 32, 36) AND layout.random_width >= 0
        AND layout.random_values = layout.radix::numeric ^ layout.random_width) IS NOT TRUE THEN
        RAISE 'no layout has that tick and random field' USING ERRCODE = 'invalid_parameter_value';
    ELSIF layout.tick <= 1000 OR layout.tick / 1000 <= layout.random_values AND NOT is_shifted THEN
        RETURN shared;
    ELSIF to_regclass(own) IS NULL THEN
        BEGIN
            EXECUTE 'CREATE SEQUENCE ' || own || ' MINVALUE 0';
            -- Before release 0.3.0, this layout used the shared one.
            PERFORM idmint.make_private(own), setval(own, pg_sequence_last_value(shared));
        EXCEPTION WHEN unique_violation OR duplicate_table THEN
            -- Another session has made it.
        END;
    END IF;
    RETURN own;
END $$;

-- Moves the mark on and gives it: to a random place in the clock's tick if it is before that, and
-- otherwise by `step`. Ticks begin `phase` nanoseconds after those that count from 1970.
CREATE OR REPLACE FUNCTION idmint_internal.advance_mark(mark regclass, tick bigint, phase bigint, step bigint)
RETURNS bigint LANGUAGE plpgsql STRICT AS $$
DECLARE
    turn constant bigint := hashtextextended('idmint', tick);
    clock constant bigint := extract(epoch FROM clock_timestamp()) * 1000000000;
    start constant bigint := clock - (clock - phase % tick) % tick;
    -- A long tick keeps its upper half for the IDs that follow.
    fresh constant bigint := start + idmint_internal.random_below(
        CASE WHEN tick > 1000000 THEN tick / 2 ELSE tick END);
    last bigint;
    done boolean;
BEGIN
    -- setval needs a lock. This one belongs to the session, so that it can go at once and not at the
    -- commit; it must then also go when the statement is cancelled.
    BEGIN
        done := pg_advisory_lock(turn) IS NULL;
        last := coalesce(pg_sequence_last_value(mark), 0);
        last := setval(mark, CASE WHEN last < start THEN fresh ELSE last + step END);
        done := pg_advisory_unlock(turn);
    EXCEPTION WHEN OTHERS OR query_canceled THEN
        PERFORM set_config('client_min_messages', 'error', true), pg_advisory_unlock(turn);
        RAISE;
    END;
    RETURN last;
END $$;
