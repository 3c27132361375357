-- Shuffled values from idmint, for PostgreSQL.
-- Load this into one database, once: a second copy would repeat its values.
-- Sessions may take at once, under READ COMMITTED. No row means none is free.
--
-- To take a value and delete its row:
--   DELETE FROM "old"
--   WHERE RowID = (SELECT RowID FROM "old" WHERE NOT Used
--                  ORDER BY RowID LIMIT 1 FOR UPDATE SKIP LOCKED)
--   RETURNING Value;
--
-- To take a value and mark its row used:
--   UPDATE "old" SET Used = true
--   WHERE RowID = (SELECT RowID FROM "old" WHERE NOT Used
--                  ORDER BY RowID LIMIT 1 FOR UPDATE SKIP LOCKED)
--   RETURNING Value;

BEGIN;
CREATE TABLE "old" (
  RowID bigint PRIMARY KEY,
  Value bigint NOT NULL,
  Used boolean NOT NULL DEFAULT false);
INSERT INTO "old" (RowID, Value) VALUES
(1,3),
(2,1),
(3,2);
CREATE INDEX ON "old" (RowID) WHERE NOT Used;
ANALYZE "old";
COMMIT;
