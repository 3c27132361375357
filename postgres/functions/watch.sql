-- Adopting a column while other writers still choose numbers of their own. See the store's watch.sql.
--
-- Each function takes the table's lock before the pool's, as an insert does, and never raises a lock
-- that it holds. Either would deadlock with the writers.

CREATE OR REPLACE FUNCTION idmint_internal.watch_trigger(pool_name text, "column" name) RETURNS name
LANGUAGE sql IMMUTABLE
RETURN 'idmint_watch_' || left(encode(sha256(convert_to(pool_name || ' ' || "column"::text, 'UTF8')), 'hex'), 12);

CREATE OR REPLACE FUNCTION idmint_watch(name text, "table" regclass, "column" name) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM idmint_internal.require_upgraded_store(name), @extschema@.idmint_remaining(name);
    IF idmint_internal.pool_format(name) IS NOT NULL THEN
        RAISE 'pool ''%'' issues codes, and only a column of numbers can be watched', name
            USING ERRCODE = 'feature_not_supported', HINT = 'Use idmint_adopt.';
    END IF;
    EXECUTE format('CREATE OR REPLACE TRIGGER %I BEFORE INSERT OR UPDATE OF %I ON %s FOR EACH ROW '
                   'EXECUTE FUNCTION idmint.note_written(%4$L, %2$L)',
                   idmint_internal.watch_trigger(name, "column"), "column", "table", name);
END $$;

CREATE OR REPLACE FUNCTION idmint_internal.note_drawn(pool_name text, value bigint) RETURNS boolean
LANGUAGE @managing@ SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN idmint.note_drawn(current_user, pool_name, value);
END $$;

CREATE OR REPLACE FUNCTION idmint_draw_watched(name text) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    value bigint;
BEGIN
    LOOP
        value := @extschema@.idmint_draw(name);
        IF idmint_internal.note_drawn(name, value) THEN
            RETURN value;
        END IF;
    END LOOP;
END $$;

-- Gives how many values it took out of use.
CREATE OR REPLACE FUNCTION idmint_exclude_watched(name text) RETURNS bigint
LANGUAGE @managing@ SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM idmint_internal.require_upgraded_store(name);
    RETURN (idmint_internal.exclude(name, idmint.take_seen(name), false, false, false)).added;
END $$;

CREATE OR REPLACE FUNCTION idmint_unwatch(name text, "table" regclass, "column" name) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    trigger constant name := idmint_internal.watch_trigger(name, "column");
BEGIN
    PERFORM idmint_internal.require_upgraded_store(name);
    IF NOT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = "table" AND tgname = trigger) THEN
        RAISE 'pool ''%'' does not watch column "%" of %', name, "column", "table"
            USING ERRCODE = 'undefined_object';
    END IF;
    EXECUTE format('ALTER TABLE %s ALTER COLUMN %I SET DEFAULT %s.idmint_draw(%L)',
                   "table", "column", $schema$@extschema@$schema$, name);
    EXECUTE format('DROP TRIGGER %I ON %s', trigger, "table");
    RETURN @extschema@.idmint_exclude_watched(name);
END $$;
