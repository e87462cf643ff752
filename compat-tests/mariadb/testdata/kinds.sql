-- Every kind of event and column that MariaDB logs. "-- rotate" goes on in a new log and session.
SET timestamp = 1900000000;
SET GLOBAL binlog_row_metadata = FULL;
CREATE DATABASE app;
CREATE DATABASE other;
USE app;
CREATE TABLE kinds (
  id INT PRIMARY KEY, v VARCHAR(10), f FLOAT, d DOUBLE, n DECIMAL(5,2), e ENUM('a', 'b''c'), s SET('x', 'y'), b BIT(3),
  y YEAR, u BIGINT UNSIGNED, t TIME(2), dt DATETIME(3), ts TIMESTAMP(1) NULL, j JSON, day DATE, c CHAR(3) CHARSET latin1,
  address INET6, token UUID, place POINT, packed BLOB COMPRESSED, words VARCHAR(300) COMPRESSED, last CHAR(2));
INSERT INTO kinds VALUES
  (-1, 'a''\\\n\0é', 1.5, 1e100, -1.2, 'a', 'x,y', 5, 2001, 18446744073709551615, '-1:2:3.4', '2020-01-01 1:1:1.2',
   '2020-01-01 1:1:1.2', '{}', '2020-01-02', 'x', '::1', '123e4567-e89b-12d3-a456-426655440000', POINT(1, 2), 'abc', REPEAT('z', 200), 'z');
INSERT INTO kinds (id, packed) VALUES (2, REPEAT('y', 300)), (3, NULL);
INSERT INTO kinds (id, words) VALUES (4, 'w'), (5, NULL);
SET GLOBAL mysql56_temporal_format = OFF;
CREATE TABLE old (t TIME, dt DATETIME, ts TIMESTAMP NULL);
SET GLOBAL mysql56_temporal_format = ON;
INSERT INTO old VALUES ('-838:59:59', '0000-00-00', '2038-01-19 03:14:07'), ('1:2:3', '2020-02-03 04:05:06', NULL);
CREATE TABLE notes (id INT AUTO_INCREMENT PRIMARY KEY, body TEXT);
CREATE TABLE other.audit (id INT PRIMARY KEY);
CREATE TABLE plain (id INT) ENGINE = MyISAM;
CREATE TABLE history (id INT PRIMARY KEY) WITH SYSTEM VERSIONING;
CREATE SEQUENCE numbers;
CREATE TRIGGER audited AFTER INSERT ON notes FOR EACH ROW INSERT INTO other.audit VALUES (NEW.id);
-- rotate
SET timestamp = 1900000010;
USE app;
BEGIN;
INSERT INTO notes VALUES (1, 'a'),

  (2, 'b');
SAVEPOINT here;
UPDATE notes SET body = 'c';
INSERT INTO plain VALUES (1);
ROLLBACK TO here;
DELETE FROM notes WHERE id = 1;
COMMIT;
SET gtid_domain_id = 3, server_id = 7, timestamp = 1900000020;
XA START 'a', 'b', 3; INSERT INTO notes VALUES (5, NULL); XA END 'a', 'b', 3; XA PREPARE 'a', 'b', 3; XA COMMIT 'a', 'b', 3;
XA START 'c'; DELETE FROM other.audit; XA END 'c'; XA PREPARE 'c'; XA ROLLBACK 'c';
UPDATE notes, other.audit SET body = 'both', audit.id = audit.id + 100 WHERE audit.id = notes.id;
INSERT INTO history VALUES (NEXTVAL(numbers));
DELETE FROM history;
SET gtid_domain_id = 0, binlog_row_image = MINIMAL;
UPDATE kinds SET v = 'small' WHERE id = 2;
SET binlog_row_image = FULL, server_id = 1;
SET GLOBAL log_bin_compress = ON, GLOBAL log_bin_compress_min_len = 10;
INSERT INTO notes (body) VALUES (REPEAT('compressed ', 20));
UPDATE notes SET body = REPEAT('again ', 20);
DELETE FROM notes WHERE id = 2;
CREATE TABLE other.compressed_statement (id INT);
SET binlog_alter_two_phase = ON;
ALTER TABLE other.compressed_statement ADD c INT;
SET GLOBAL log_bin_compress = OFF;
-- rotate
SET timestamp = 1900000030.25, binlog_format = STATEMENT, skip_replication = 1, gtid_domain_id = 1;
USE app;
SET @a = 1.5e0, @b = 'x', @c = 1.20, @d = -1, @e = NULL, @f = '', @g = 18446744073709551615, @h = 'y' COLLATE utf8mb4_uca1400_ai_ci;
INSERT INTO notes (body) VALUES (CONCAT_WS(',', @a, @b, @c, @d, @e, @f, @g, @h, RAND(), NOW(6), LAST_INSERT_ID()));
SET skip_replication = 0, skip_parallel_replication = 1, binlog_alter_two_phase = ON;
ALTER TABLE plain ADD c INT;
INSERT INTO plain VALUES (1, 1);
-- This fails, and so logs the rollback of an ALTER.
ALTER TABLE plain ADD PRIMARY KEY (id);
SET NAMES latin1 COLLATE latin1_bin;
SET time_zone = '+01:00', lc_time_names = de_DE, auto_increment_increment = 2, check_constraint_checks = 0, sql_if_exists = 1, sql_mode = '';
INSERT INTO notes (body) VALUES (MONTHNAME(NOW()));
SET NAMES utf8mb4 COLLATE utf8mb4_uca1400_ai_ci;
SET gtid_domain_id = 0, timestamp = 1900000040, collation_database = latin1_bin;
CREATE TEMPORARY TABLE scratch (id INT);
DROP TEMPORARY TABLE scratch;
SELECT seq + 1000, REPEAT('x', 400) FROM seq_1_to_50 INTO OUTFILE 'rows.txt';
LOAD DATA INFILE 'rows.txt' REPLACE INTO TABLE notes;
CREATE DATABASE brief;
DROP DATABASE brief;
USE other;
INSERT INTO audit VALUES (7000);
-- rotate
SET timestamp = 1900000050;
USE app;
SET gtid_seq_no = 5;
INSERT INTO old VALUES (NULL, NULL, NULL);
SET gtid_seq_no = 100;
DELETE FROM old;
