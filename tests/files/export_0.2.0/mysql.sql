-- Shuffled values from idmint, for MySQL 8.0.29 or MariaDB 10.6, or later.
-- Load this into one database only: a second copy would repeat its values.
-- It adds them to old_pool, which it creates if need be. A second run adds nothing.
-- Unless it is a top-up, it also makes what the following statements use.
--
-- To take a value and delete its row:
--   CALL `old_pool_take`(@value); SELECT @value;
--
-- To take a value and mark its row used:
--   CALL `old_pool_mark`(@value); SELECT @value;
--
-- To see what is left:
--   SELECT Remaining FROM `old_pool_left`;
--
-- To fill a column (which idmint's --default-for TABLE.COLUMN sets up):
--   DELIMITER //
--   CREATE TRIGGER IF NOT EXISTS `idmint_default_c50261ab1f367b5c` BEFORE INSERT ON `old_sale`
--   FOR EACH ROW BEGIN
--     DECLARE low, high bigint;
--     DECLARE taken bigint;
--     IF NEW.`number` IS NULL THEN
--       SELECT min(RowID), max(RowID) INTO low, high FROM `old_pool` WHERE Used = 0;
--       SET @idmint_f2db2fc709e4356f_at = NOW(6), @idmint_f2db2fc709e4356f =
--         coalesce(low - 1 + CAST(floor(RAND() * (high - low + 1)) AS signed), 0);
--       CALL `old_pool_take`(taken);
--       SET NEW.`number` = taken;
--     END IF;
--   END//
--   DELIMITER ;

DROP TABLE IF EXISTS idmint_loading_50eb470712d77a1d;
CREATE TABLE idmint_loading_50eb470712d77a1d (
  RowID bigint PRIMARY KEY, Value bigint NOT NULL) ENGINE = InnoDB;
START TRANSACTION;
INSERT INTO idmint_loading_50eb470712d77a1d (RowID, Value) VALUES
(1,431845),
(2,345277),
(3,882681),
(4,911905),
(5,509406),
(6,660215);
COMMIT;
CREATE TABLE IF NOT EXISTS idmint_exports (
  Name varbinary(63) PRIMARY KEY,
  Pool varchar(32) NOT NULL,
  Type varchar(32) NOT NULL) ENGINE = InnoDB;
DROP PROCEDURE IF EXISTS idmint_loading_50eb470712d77a1d;
DELIMITER //
CREATE PROCEDURE idmint_loading_50eb470712d77a1d() SQL SECURITY INVOKER BEGIN
  DECLARE filler, held varchar(32);
  DECLARE shift bigint;
  DECLARE EXIT HANDLER FOR SQLEXCEPTION BEGIN
    ROLLBACK;
    DROP TABLE IF EXISTS idmint_loading_50eb470712d77a1d;
    RESIGNAL;
  END;
  IF EXISTS (SELECT 1 FROM idmint_exports WHERE Name = 'idmint_loading_50eb470712d77a1d') THEN
    SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT =
      'idmint: this export was already loaded; nothing was added';
  ELSEIF (SELECT count(*) FROM idmint_loading_50eb470712d77a1d) <> 6 THEN
    SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT =
      'idmint: rows of this export are missing; nothing was added';
  ELSEIF NOT EXISTS (SELECT 1 FROM information_schema.columns
      WHERE table_schema = DATABASE() AND table_name = 'old_sale'
      AND column_name = 'number' AND extra = ''
      AND coalesce(column_default, 'NULL') = 'NULL'
      AND ('bigint' = 'bigint' OR character_maximum_length >= 0)) THEN
    SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT =
      'idmint: a default needs a column that exists, can hold the values and has no other default';
  ELSEIF NOT EXISTS (SELECT 1 FROM information_schema.tables
      WHERE table_schema = DATABASE() AND table_name = 'old_pool') THEN
    REPLACE INTO idmint_exports VALUES ('old_pool', 'c4cae495d767879c', 'bigint');
    CREATE TABLE `old_pool` (
      RowID bigint PRIMARY KEY,
      Value bigint NOT NULL,
      Used boolean NOT NULL DEFAULT 0,
      INDEX free_rows (Used, RowID)) ENGINE = InnoDB;
  END IF;
  START TRANSACTION;
  SELECT max(Pool), max(Type) INTO filler, held FROM idmint_exports
  WHERE Name = 'old_pool' FOR UPDATE;
  IF coalesce(filler, '') <> 'c4cae495d767879c' THEN
    SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT =
      'idmint: the table exists and is not known to be from this pool; see --table and --take-over';
  ELSEIF coalesce(held, 'bigint') <> 'bigint' THEN
    SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT =
      'idmint: the table holds another type than bigint; name another with --table';
  END IF;
  REPLACE INTO idmint_exports VALUES ('old_pool', 'c4cae495d767879c', 'bigint');
  INSERT INTO idmint_exports VALUES ('idmint_loading_50eb470712d77a1d', 'c4cae495d767879c', 'bigint');
  SELECT greatest(coalesce(max(RowID), 0) - 0, 0) INTO shift FROM `old_pool`;
  INSERT INTO `old_pool` (RowID, Value) SELECT RowID + shift, Value FROM idmint_loading_50eb470712d77a1d;
  COMMIT;
  DROP TABLE IF EXISTS idmint_loading_50eb470712d77a1d;
  SET @idmint_guard = 'DO 0';
END//
-- After a refusal, a client that goes on must not make what follows.
SET @idmint_guard = 'SET SESSION TRANSACTION READ ONLY'//
CALL idmint_loading_50eb470712d77a1d()//
DROP PROCEDURE idmint_loading_50eb470712d77a1d//
PREPARE idmint_guard FROM @idmint_guard//
EXECUTE idmint_guard//
DEALLOCATE PREPARE idmint_guard//
CREATE PROCEDURE IF NOT EXISTS `old_pool_take`(OUT taken bigint) MODIFIES SQL DATA
take: BEGIN
  DECLARE place bigint;
  DECLARE previous bigint DEFAULT IF(@idmint_f2db2fc709e4356f_at = NOW(6), @idmint_f2db2fc709e4356f, 0);
  DECLARE CONTINUE HANDLER FOR NOT FOUND SET place = NULL;
  LOOP
    SELECT RowID, Value INTO place, taken FROM `old_pool` FORCE INDEX (free_rows)
    WHERE Used = 0 AND RowID > previous ORDER BY RowID LIMIT 1 FOR UPDATE SKIP LOCKED;
    IF place IS NOT NULL THEN
      DELETE FROM `old_pool`
      WHERE RowID = place AND Used + 0 = 0
      AND CAST(Value AS binary) = CAST(taken AS binary);
      IF ROW_COUNT() = 1 THEN
        LEAVE take;
      END IF;
    ELSEIF previous = 0 THEN
      SIGNAL SQLSTATE '2200H' SET MESSAGE_TEXT =
      'idmint: old_pool has no free value; load another export';
    END IF;
    SET previous = 0;
  END LOOP;
END//
CREATE PROCEDURE IF NOT EXISTS `old_pool_mark`(OUT taken bigint) MODIFIES SQL DATA
take: BEGIN
  DECLARE place bigint;
  DECLARE previous bigint DEFAULT IF(@idmint_f2db2fc709e4356f_at = NOW(6), @idmint_f2db2fc709e4356f, 0);
  DECLARE CONTINUE HANDLER FOR NOT FOUND SET place = NULL;
  LOOP
    SELECT RowID, Value INTO place, taken FROM `old_pool` FORCE INDEX (free_rows)
    WHERE Used = 0 AND RowID > previous ORDER BY RowID LIMIT 1 FOR UPDATE SKIP LOCKED;
    IF place IS NOT NULL THEN
      UPDATE `old_pool` SET Used = 1
      WHERE RowID = place AND Used + 0 = 0
      AND CAST(Value AS binary) = CAST(taken AS binary);
      IF ROW_COUNT() = 1 THEN
        LEAVE take;
      END IF;
    ELSEIF previous = 0 THEN
      SIGNAL SQLSTATE '2200H' SET MESSAGE_TEXT =
      'idmint: old_pool has no free value; load another export';
    END IF;
    SET previous = 0;
  END LOOP;
END//
CREATE OR REPLACE VIEW `old_pool_left` AS
SELECT count(*) AS Remaining FROM `old_pool` WHERE Used = 0//
CREATE TRIGGER IF NOT EXISTS `idmint_default_c50261ab1f367b5c` BEFORE INSERT ON `old_sale`
FOR EACH ROW BEGIN
  DECLARE low, high bigint;
  DECLARE taken bigint;
  IF NEW.`number` IS NULL THEN
    SELECT min(RowID), max(RowID) INTO low, high FROM `old_pool` WHERE Used = 0;
    SET @idmint_f2db2fc709e4356f_at = NOW(6), @idmint_f2db2fc709e4356f =
      coalesce(low - 1 + CAST(floor(RAND() * (high - low + 1)) AS signed), 0);
    CALL `old_pool_take`(taken);
    SET NEW.`number` = taken;
  END IF;
END//
DELIMITER ;
SET SESSION TRANSACTION READ WRITE;
