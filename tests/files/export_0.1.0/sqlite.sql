-- Shuffled values from idmint, for SQLite 3.35 or later.
-- Load this into one database, once: a second copy would repeat its values.
-- Sessions may take at once, given a busy timeout. No row means none is left.
--
-- To take a value and delete its row:
--   DELETE FROM "old"
--   WHERE RowID = (SELECT min(RowID) FROM "old" WHERE Used = 0)
--   RETURNING Value;
--
-- To take a value and mark its row used:
--   UPDATE "old" SET Used = 1
--   WHERE RowID = (SELECT min(RowID) FROM "old" WHERE Used = 0)
--   RETURNING Value;

BEGIN;
CREATE TABLE idmint_loading_e02f1a91 (
  RowID INTEGER PRIMARY KEY,
  Value INTEGER NOT NULL,
  Used INTEGER NOT NULL DEFAULT 0);
INSERT INTO idmint_loading_e02f1a91 (RowID, Value) VALUES
(1,3),
(2,1),
(3,2);
CREATE INDEX idmint_loading_e02f1a91_free ON idmint_loading_e02f1a91 (RowID) WHERE Used = 0;
ALTER TABLE idmint_loading_e02f1a91 RENAME TO "old";
DROP TABLE IF EXISTS idmint_loading_e02f1a91;
COMMIT;
