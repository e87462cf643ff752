-- Statement format: each status variable, and the events that precede a statement.
-- record statements-5.7 5.7 --binlog-format=STATEMENT
-- record statements-8.0 8.0 --binlog-format=STATEMENT --binlog-checksum=NONE
-- record statements-8.4 8.4 --binlog-format=STATEMENT
SET timestamp = 1900000000;
CREATE DATABASE app;
CREATE DATABASE `odd``name é`;
USE app;
CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, v BLOB);
CREATE TABLE plain (v INT) ENGINE = MyISAM;
INSERT INTO t (v) VALUES (LAST_INSERT_ID()), (RAND());

SET timestamp = 1900000010.000123;
SET @null = NULL, @int = -5, @unsigned = 18446744073709551615, @real = 0.1e0, @huge = -1.5e300, @decimal = -12.340,
  @text = 'it''s é', @empty = '', @latin = _latin1 X'e9' COLLATE latin1_bin, @bytes = X'00ff', @`odd``name` = 1;
INSERT INTO t (v) VALUES (@null), (@int), (@unsigned), (@real), (@huge), (@decimal), (@text), (@empty), (@latin), (@bytes), (@`odd``name`), (NOW(6));

SET timestamp = 1900000020, auto_increment_increment = 5, auto_increment_offset = 2;
SET foreign_key_checks = 0, unique_checks = 0, sql_auto_is_null = 1, sql_mode = 'ANSI,NO_BACKSLASH_ESCAPES';
SET time_zone = '+05:30', lc_time_names = 'de_DE';
INSERT INTO t (v) VALUES (DATE_FORMAT(NOW(), '%M %H'));
SET NAMES latin1;
SET collation_database = cp1251_bin;
INSERT INTO t (v) VALUES ('latin');
SET NAMES utf8;
SET auto_increment_increment = 1, auto_increment_offset = 1, foreign_key_checks = 1, unique_checks = 1, sql_auto_is_null = 0;
SET sql_mode = DEFAULT, time_zone = DEFAULT, lc_time_names = DEFAULT;

SET timestamp = 1900000030, autocommit = 0;
UPDATE t, plain SET t.v = 1, plain.v = 2;
INSERT INTO t (v) VALUES ('kept');
SAVEPOINT s;
INSERT INTO plain VALUES (1);
ROLLBACK TO s;
COMMIT;
INSERT INTO t (v) VALUES ('rolled back');
INSERT INTO plain VALUES (2);
ROLLBACK;
SET autocommit = 1;

SET timestamp = 1900000040;
USE `odd``name é`;
CREATE TEMPORARY TABLE scratch (v INT);
INSERT INTO scratch VALUES (1);
INSERT INTO app.plain SELECT * FROM scratch; -- a comment
DROP TEMPORARY TABLE scratch;
SET explicit_defaults_for_timestamp = NOT @@explicit_defaults_for_timestamp;
/*!80016 SET sql_require_primary_key = 1, default_table_encryption = 0, default_collation_for_utf8mb4 = utf8mb4_general_ci */;
CREATE TABLE stamped (id INT PRIMARY KEY, at TIMESTAMP);
RENAME TABLE stamped TO app.stamped;

SET timestamp = 1900000050;
USE app;
CREATE DEFINER = CURRENT_USER VIEW v AS SELECT 1;
DELIMITER //
CREATE PROCEDURE p(n INT) BEGIN
  INSERT INTO plain VALUES (n);
END//
DELIMITER ;
CALL p(3);
CREATE USER reader@localhost;
GRANT SELECT ON app.* TO reader@localhost;
DROP DATABASE `odd``name é`;
