-- Shuffled values from idmint, for MySQL 8 or MariaDB 10.6, or later.
-- Load this into one database, once: a second copy would repeat its values.
-- Sessions may take at once. NULL means that no value is free.
--
-- To take a value and delete its row:
--   SET @row = NULL, @value = NULL;
--   SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
--   START TRANSACTION;
--   SELECT RowID, Value INTO @row, @value FROM `old` WHERE Used = 0
--   ORDER BY RowID LIMIT 1 FOR UPDATE SKIP LOCKED;
--   DELETE FROM `old` WHERE RowID = @row;
--   COMMIT;
--   SELECT @value;
--
-- To take a value and mark its row used:
--   SET @row = NULL, @value = NULL;
--   SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
--   START TRANSACTION;
--   SELECT RowID, Value INTO @row, @value FROM `old` WHERE Used = 0
--   ORDER BY RowID LIMIT 1 FOR UPDATE SKIP LOCKED;
--   UPDATE `old` SET Used = 1 WHERE RowID = @row;
--   COMMIT;
--   SELECT @value;

DROP TABLE IF EXISTS idmint_loading_251ad65e;
CREATE TABLE idmint_loading_251ad65e (
  RowID bigint PRIMARY KEY,
  Value bigint NOT NULL,
  Used boolean NOT NULL DEFAULT 0,
  INDEX free_rows (Used, RowID)) ENGINE = InnoDB;
START TRANSACTION;
INSERT INTO idmint_loading_251ad65e (RowID, Value) VALUES
(1,1),
(2,3),
(3,2);
COMMIT;
RENAME TABLE idmint_loading_251ad65e TO `old`;
DROP TABLE IF EXISTS idmint_loading_251ad65e;
