-- Shuffled values from idmint, for PostgreSQL.
-- Load this into one database only: a second copy would repeat its values.
-- It adds them to old_pool, which it creates if need be. A second run adds nothing.
-- Unless it is a top-up, it also makes what the following statements use.
--
-- To take a value and delete its row:
--   SELECT "old_pool_take"();
--
-- To take a value and mark its row used:
--   SELECT "old_pool_mark"();
--
-- To see what is left:
--   SELECT Remaining FROM "old_pool_left";
--
-- To fill a column (which idmint's --default-for TABLE.COLUMN sets up):
--   ALTER TABLE "old_sale" ALTER "number" SET DEFAULT "old_pool_take"();

BEGIN;
SET LOCAL client_min_messages = warning;
DROP TABLE IF EXISTS idmint_loading_8cb9b2b07ebb2497;
CREATE TABLE idmint_loading_8cb9b2b07ebb2497 (RowID bigint PRIMARY KEY, Value bigint NOT NULL);
INSERT INTO idmint_loading_8cb9b2b07ebb2497 (RowID, Value) VALUES
(1,731589),
(2,564108),
(3,639223),
(4,210411),
(5,862828),
(6,176124);
DO $load$
DECLARE
  home text := (SELECT relnamespace::regnamespace FROM pg_class
                WHERE oid = to_regclass('"old_pool"'));
  path text := current_setting('search_path');
  filler text;
  held text;
  shift bigint;
BEGIN
  -- The list of exports stands beside the table, whoever runs this.
  PERFORM set_config('search_path', concat_ws(', ', home,
    quote_ident(current_schema()), 'pg_temp'), true);
  IF to_regclass(quote_ident(current_schema()) || '.idmint_exports') IS NULL THEN
    CREATE TABLE idmint_exports (
      Name text PRIMARY KEY, Pool text NOT NULL, Type text NOT NULL);
  END IF;
  LOCK idmint_exports IN EXCLUSIVE MODE;
  SELECT Pool, Type INTO filler, held FROM idmint_exports WHERE Name = 'old_pool';
  IF EXISTS (SELECT FROM idmint_exports WHERE Name = 'idmint_loading_8cb9b2b07ebb2497') THEN
    RAISE 'idmint: this export was already loaded; nothing was added';
  ELSIF (SELECT count(*) FROM idmint_loading_8cb9b2b07ebb2497) <> 6 THEN
    RAISE 'idmint: rows of this export are missing; nothing was added';
  ELSIF to_regclass('"old_pool"') IS NULL THEN
    CREATE TABLE "old_pool" (
      RowID bigint PRIMARY KEY,
      Value bigint NOT NULL,
      Used boolean NOT NULL DEFAULT false);
    CREATE INDEX ON "old_pool" (RowID) WHERE NOT Used;
  ELSIF coalesce(filler, '') <> '3c46b2c3cc1a16bb' THEN
    RAISE 'idmint: the table exists and is not known to be from this pool; see --table and --take-over';
  ELSIF coalesce(held, 'bigint') <> 'bigint' THEN
    RAISE 'idmint: the table holds another type than bigint; name another with --table';
  END IF;
  DELETE FROM idmint_exports WHERE Name = 'old_pool';
  INSERT INTO idmint_exports VALUES
    ('old_pool', '3c46b2c3cc1a16bb', 'bigint'), ('idmint_loading_8cb9b2b07ebb2497', '3c46b2c3cc1a16bb', 'bigint');
  shift := (SELECT greatest(max(RowID) - 0, 0) FROM "old_pool");
  INSERT INTO "old_pool" (RowID, Value) SELECT RowID + shift, Value FROM idmint_loading_8cb9b2b07ebb2497;
  ANALYZE "old_pool";
  IF to_regprocedure('"old_pool_take"()') IS NULL THEN
    CREATE FUNCTION "old_pool_take"(OUT taken bigint)
    LANGUAGE plpgsql SET search_path FROM CURRENT AS $take$
    DECLARE
      previous bigint := nullif(current_setting('idmint_export.tf2db2fc709e4356f', true), '');
      place bigint;
    BEGIN
      FOREACH previous IN ARRAY ARRAY[coalesce(previous, 0), 0] LOOP
        DELETE FROM "old_pool"
        WHERE RowID = (SELECT RowID FROM "old_pool" WHERE NOT Used AND RowID > previous
                       ORDER BY RowID LIMIT 1 FOR UPDATE SKIP LOCKED)
        RETURNING RowID, Value INTO place, taken;
        IF FOUND THEN
          PERFORM set_config('idmint_export.tf2db2fc709e4356f', place::text, true);
          RETURN;
        END IF;
      END LOOP;
      RAISE sequence_generator_limit_exceeded USING MESSAGE =
        'idmint: old_pool has no free value; load another export';
    END $take$;
  END IF;
  IF to_regprocedure('"old_pool_mark"()') IS NULL THEN
    CREATE FUNCTION "old_pool_mark"(OUT taken bigint)
    LANGUAGE plpgsql SET search_path FROM CURRENT AS $take$
    DECLARE
      previous bigint := nullif(current_setting('idmint_export.tf2db2fc709e4356f', true), '');
      place bigint;
    BEGIN
      FOREACH previous IN ARRAY ARRAY[coalesce(previous, 0), 0] LOOP
        UPDATE "old_pool" SET Used = true
        WHERE RowID = (SELECT RowID FROM "old_pool" WHERE NOT Used AND RowID > previous
                       ORDER BY RowID LIMIT 1 FOR UPDATE SKIP LOCKED)
        RETURNING RowID, Value INTO place, taken;
        IF FOUND THEN
          PERFORM set_config('idmint_export.tf2db2fc709e4356f', place::text, true);
          RETURN;
        END IF;
      END LOOP;
      RAISE sequence_generator_limit_exceeded USING MESSAGE =
        'idmint: old_pool has no free value; load another export';
    END $take$;
  END IF;
  IF to_regclass('"old_pool_left"') IS NULL THEN
    CREATE VIEW "old_pool_left" AS
    SELECT count(*) AS Remaining FROM "old_pool" WHERE NOT Used;
  END IF;
  PERFORM set_config('search_path', path, true);
  ALTER TABLE "old_sale" ALTER "number" SET DEFAULT "old_pool_take"();
END $load$;
DROP TABLE IF EXISTS idmint_loading_8cb9b2b07ebb2497;
COMMIT;
