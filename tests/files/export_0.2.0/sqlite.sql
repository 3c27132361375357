-- Shuffled values from idmint, for SQLite 3.35 or later.
-- Load this into one database only: a second copy would repeat its values.
-- It adds them to old_pool, which it creates if need be. A second run adds nothing.
-- Unless it is a top-up, it also makes what the following statements use.
--
-- To take a value and delete its row:
--   DELETE FROM "old_pool_next" RETURNING Value;
--
-- To take a value and mark its row used:
--   DELETE FROM "old_pool_next_to_mark" RETURNING Value;
--
-- To see what is left:
--   SELECT Remaining FROM "old_pool_left";
--
-- To fill a column (which idmint's --default-for TABLE.COLUMN sets up):
--   CREATE TRIGGER "idmint_default_c50261ab1f367b5c" AFTER INSERT ON "old_sale"
--   WHEN NEW."number" IS NULL BEGIN
--     UPDATE "old_sale" SET "number" = (SELECT Value FROM "old_pool_next")
--     WHERE _rowid_ = NEW._rowid_;
--     DELETE FROM "old_pool_next";
--   END;

BEGIN IMMEDIATE;
DROP TABLE IF EXISTS idmint_loading_ec0e9871918d3170;
CREATE TABLE idmint_loading_ec0e9871918d3170 (RowID INTEGER PRIMARY KEY, Value bigint NOT NULL);
INSERT INTO idmint_loading_ec0e9871918d3170 (RowID, Value) VALUES
(1,754376),
(2,839288),
(3,159871),
(4,785440),
(5,520799),
(6,334783);
CREATE TABLE IF NOT EXISTS idmint_exports (
  Name TEXT PRIMARY KEY COLLATE NOCASE, Pool TEXT NOT NULL, Type TEXT NOT NULL);
REPLACE INTO idmint_exports SELECT * FROM (
  SELECT 'old_pool', '3cc4ed87164e3131', 'bigint' WHERE NOT EXISTS (
    SELECT 1 FROM sqlite_master WHERE name = 'old_pool' COLLATE NOCASE));
CREATE TABLE IF NOT EXISTS "old_pool" (
  RowID INTEGER PRIMARY KEY,
  Value bigint NOT NULL,
  Used INTEGER NOT NULL DEFAULT 0);
CREATE INDEX IF NOT EXISTS "old_pool_free" ON "old_pool" (RowID) WHERE Used = 0;
CREATE VIEW IF NOT EXISTS "old_pool_left" AS
SELECT count(*) AS Remaining FROM "old_pool" WHERE Used = 0;
CREATE VIEW IF NOT EXISTS "old_pool_next" AS
SELECT free.RowID AS Place, Value FROM (SELECT 1) LEFT JOIN "old_pool" AS free
ON free.RowID = (SELECT min(RowID) FROM "old_pool" WHERE Used = 0);
CREATE TRIGGER IF NOT EXISTS "old_pool_take"
INSTEAD OF DELETE ON "old_pool_next" BEGIN
  SELECT RAISE(ABORT, 'idmint: old_pool has no free value; load another export')
  WHERE OLD.Place IS NULL;
  DELETE FROM "old_pool" WHERE RowID = OLD.Place;
END;
CREATE VIEW IF NOT EXISTS "old_pool_next_to_mark" AS
SELECT free.RowID AS Place, Value FROM (SELECT 1) LEFT JOIN "old_pool" AS free
ON free.RowID = (SELECT min(RowID) FROM "old_pool" WHERE Used = 0);
CREATE TRIGGER IF NOT EXISTS "old_pool_mark"
INSTEAD OF DELETE ON "old_pool_next_to_mark" BEGIN
  SELECT RAISE(ABORT, 'idmint: old_pool has no free value; load another export')
  WHERE OLD.Place IS NULL;
  UPDATE "old_pool" SET Used = 1 WHERE RowID = OLD.Place;
END;
DROP TRIGGER IF EXISTS "idmint_default_c50261ab1f367b5c";
CREATE TRIGGER "idmint_default_c50261ab1f367b5c" AFTER INSERT ON "old_sale"
WHEN NEW."number" IS NULL BEGIN
  UPDATE "old_sale" SET "number" = (SELECT Value FROM "old_pool_next")
  WHERE _rowid_ = NEW._rowid_;
  DELETE FROM "old_pool_next";
END;
CREATE TEMP VIEW IF NOT EXISTS idmint_loading_ec0e9871918d3170_add AS SELECT
  (SELECT Pool FROM idmint_exports WHERE Name = 'old_pool') AS filler,
  (SELECT Type FROM idmint_exports WHERE Name = 'old_pool') AS held,
  (SELECT max(coalesce(max(RowID), 0) - 0, 0) FROM "old_pool") AS shift;
CREATE TEMP TRIGGER IF NOT EXISTS idmint_loading_ec0e9871918d3170_copy
INSTEAD OF DELETE ON idmint_loading_ec0e9871918d3170_add BEGIN
  SELECT RAISE(ROLLBACK, 'idmint: this export was already loaded; nothing was added')
  FROM idmint_exports WHERE Name = 'idmint_loading_ec0e9871918d3170';
  SELECT RAISE(ROLLBACK, 'idmint: rows of this export are missing; nothing was added')
  WHERE (SELECT count(*) FROM idmint_loading_ec0e9871918d3170) <> 6;
  SELECT RAISE(ROLLBACK, 'idmint: the table exists and is not known to be from this pool; see --table and --take-over')
  FROM idmint_loading_ec0e9871918d3170_add WHERE coalesce(filler, '') <> '3cc4ed87164e3131';
  SELECT RAISE(ROLLBACK, 'idmint: the table holds another type than bigint; name another with --table')
  WHERE coalesce(OLD.held, 'bigint') <> 'bigint';
  SELECT RAISE(ROLLBACK, 'idmint: a default needs a column of the right type that allows NULL and is no primary key, in a table with rowids')
  WHERE NOT EXISTS (
    SELECT 1 FROM pragma_table_info('old_sale')
    WHERE name = 'number' COLLATE NOCASE AND NOT "notnull" AND NOT pk
    AND ('bigint' = 'bigint' OR type LIKE '%CHAR%' OR type LIKE '%TEXT%'))
  OR EXISTS (SELECT 1 FROM pragma_index_info('old_sale'));
  REPLACE INTO idmint_exports VALUES ('old_pool', '3cc4ed87164e3131', 'bigint');
  INSERT INTO idmint_exports VALUES ('idmint_loading_ec0e9871918d3170', '3cc4ed87164e3131', 'bigint');
  INSERT INTO "old_pool" (RowID, Value)
  SELECT RowID + OLD.shift, Value FROM idmint_loading_ec0e9871918d3170;
END;
DELETE FROM idmint_loading_ec0e9871918d3170_add;
DROP VIEW IF EXISTS idmint_loading_ec0e9871918d3170_add;
DROP TABLE IF EXISTS idmint_loading_ec0e9871918d3170;
COMMIT;
