-- What keeps new IDs apart. For each unit of time, a sequence holds the mark: the last nanosecond
-- since 1970 that an ID has used. It is logged, so it outlasts a crash and reaches standbys and dumps.
DO $$
DECLARE
    unit text;
BEGIN
    IF to_regproc('idmint_internal.host_seed') IS NULL THEN
        FOREACH unit IN ARRAY '{day,hour,minute,s,ms,us,100ns}'::text[] LOOP
            EXECUTE format('CREATE SEQUENCE idmint_internal.mark_%s MINVALUE 0', unit);
        END LOOP;
        -- SQL cannot read the host's name, so each database draws its default host code.
        EXECUTE format('CREATE FUNCTION idmint_internal.host_seed() RETURNS bigint LANGUAGE sql '
                       'IMMUTABLE RETURN %s', idmint_internal.random_below(9223372036854775807));
    END IF;
END $$;

-- Moves the mark on and gives it: to a random place in the clock's tick if it is before that, and
-- otherwise by `step`. Ticks begin `phase` nanoseconds after those that count from 1970.
CREATE OR REPLACE FUNCTION idmint_internal.advance_mark(tick bigint, phase bigint, step bigint)
RETURNS bigint LANGUAGE plpgsql STRICT AS $$
DECLARE
    mark constant regclass := CASE tick
        WHEN 100 THEN 'idmint_internal.mark_100ns'::regclass
        WHEN 1000 THEN 'idmint_internal.mark_us'
        WHEN 1000000 THEN 'idmint_internal.mark_ms'
        WHEN 1000000000 THEN 'idmint_internal.mark_s'
        WHEN 60000000000 THEN 'idmint_internal.mark_minute'
        WHEN 3600000000000 THEN 'idmint_internal.mark_hour'
        WHEN 86400000000000 THEN 'idmint_internal.mark_day' END;
    turn constant bigint := hashtextextended('idmint', tick);
    clock constant bigint := extract(epoch FROM clock_timestamp()) * 1000000000;
    start constant bigint := clock - (clock - phase % tick) % tick;
    -- A long tick keeps its upper half for the IDs that follow.
    fresh constant bigint := start + idmint_internal.random_below(
        CASE WHEN tick > 1000000 THEN tick / 2 ELSE tick END);
    last bigint;
    done boolean;
BEGIN
    IF mark IS NULL OR step NOT BETWEEN 1 AND tick THEN
        RAISE 'no layout has a tick of % ns and a step of %', tick, step
            USING ERRCODE = 'invalid_parameter_value';
    END IF;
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
