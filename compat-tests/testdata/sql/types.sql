-- Every column type but geometry and VECTOR, at its limits.
-- record types-5.7 5.7
-- record types-8.0 8.0 --gtid-mode=ON --enforce-gtid-consistency=ON
-- record types-8.4 8.4 --gtid-mode=ON --enforce-gtid-consistency=ON --binlog-row-metadata=FULL
-- record v1rows-5.7 5.7 --log-bin-use-v1-row-events --binlog-checksum=NONE
SET timestamp = 1900000000, sql_mode = 'ALLOW_INVALID_DATES';
CREATE DATABASE kinds;
USE kinds;

CREATE TABLE integers (
  a TINYINT, b TINYINT UNSIGNED, c SMALLINT, d SMALLINT UNSIGNED, e MEDIUMINT, f MEDIUMINT UNSIGNED,
  g INT, h INT UNSIGNED, i BIGINT, j BIGINT UNSIGNED NOT NULL, k BIT(1), l BIT(9), m BIT(64), n YEAR, PRIMARY KEY (j));
INSERT INTO integers VALUES
  (-128, 0, -32768, 0, -8388608, 0, -2147483648, 0, -9223372036854775808, 0, 0, 0, 0, 0),
  (127, 255, 32767, 65535, 8388607, 16777215, 2147483647, 4294967295, 9223372036854775807, 18446744073709551615, 1, 511, ~0, 2155),
  (-1, 128, -1, 32768, -1, 8388608, -1, 4000000000, -1, 9223372036854775808, 1, 258, 1 << 63, 1901),
  (NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 7, NULL, NULL, NULL, NULL);
UPDATE integers SET a = 5, k = NULL WHERE j IN (0, 7);

CREATE TABLE reals (a FLOAT, b DOUBLE, c FLOAT(7,2), d DECIMAL(1), e DECIMAL(12,2), f DECIMAL(65,30), g DECIMAL(9,9) UNSIGNED);
INSERT INTO reals VALUES
  (0, 0, 0, 0, 0, 0, 0),
  (-0e0, -0e0, -1.5, -9, -0.01, -0.000000000000000000000000000001, 0.000000001),
  (1234567, 0.1, 99999.99, 9, 9999999999.99, 99999999999999999999999999999999999.999999999999999999999999999999, 0.999999999),
  (3.4028234e38, 1.7976931348623157e308, 0.01, 1, -1000000000, -1000000000.000000001, 0.5),
  (1e-45, 5e-324, NULL, NULL, NULL, NULL, NULL),
  (0.0001, 1e20, 1, 1, 1, 1, NULL), (0.00001, 1e19, 1, 1, 1, 1, NULL), (999999.5, 0.00001, 1, 1, 1, 1, NULL);

CREATE TABLE times (
  a DATE, b TIME, c TIME(1), d TIME(4), e TIME(6), f DATETIME, g DATETIME(3), h DATETIME(6),
  i TIMESTAMP NULL, j TIMESTAMP(2) NULL, k TIMESTAMP(5) NULL);
INSERT INTO times VALUES
  (0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0),
  ('9999-12-31', '838:59:59', '23:59:59.9', '100:00:00.0001', '00:00:00.000001', '9999-12-31 23:59:59',
   '2024-02-29 01:02:03.004', '9999-12-31 23:59:59.999999', '2038-01-19 03:14:07', '2038-01-19 03:14:07.99', '2020-01-02 03:04:05.00006'),
  ('2020-00-00', '-838:59:59', '-00:00:00.1', '-00:00:01.0001', '-12:34:56.789012', '2023-02-30 00:00:00',
   '0001-01-01 00:00:00.001', '1000-01-01', '1970-01-01 00:00:01', '1970-01-01 00:00:01.01', NULL);

CREATE TABLE strings (
  a CHAR(4), b CHAR(255), c VARCHAR(10) CHARACTER SET latin1, d VARCHAR(300), e BINARY(4), f VARBINARY(255),
  g TINYTEXT CHARACTER SET gbk, h TEXT CHARACTER SET utf16, i MEDIUMBLOB, j LONGTEXT,
  k ENUM('new', 'it''s', 'größe'), l SET('a', 'b', 'c', 'd', 'e', 'f', 'g', 'h', 'i') CHARACTER SET latin1,
  KEY (a), UNIQUE (d(5)));
INSERT INTO strings VALUES
  ('', '', '', '', '', '', '', '', '', '', 'no such label', ''),
  ('a ', 'Größe 订单 😀', 'é€', REPEAT('xy', 150), X'610000', X'000108090a0d1a1f2022275c607f80ff', '縗', 'a😀', X'00', 'line\r\nbreak */ /*!*/;', 'größe', 'a,i'),
  (NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
DELETE FROM strings WHERE a = 'a';

CREATE TABLE keyed (
  a TEXT, b INT, c INT AS (b + 1) VIRTUAL, d INT AS (b * 2) STORED, e INT /*!80023 INVISIBLE */, PRIMARY KEY (b, a(3)));
INSERT INTO keyed (a, b, e) VALUES ('text', 1, 2);

CREATE TABLE documents (id INT PRIMARY KEY, j JSON);
INSERT INTO documents VALUES
  (1, 'null'), (2, '{}'), (3, '[]'), (4, '"it''s \\"é\\" \\\\ \\n \\u0001 😀"'), (5, NULL),
  (6, '{"b": [true, false, null], "aa": {"": -32768}, "c": [65536, -2147483649, 18446744073709551615]}'),
  (7, '[0.1, 1.0, -0.0, 1e15, 1e-7, 123456789012345678.0, 1.7976931348623157e308]'),
  (8, JSON_ARRAY(1.50, DATE '2020-01-02', TIME '-01:02:03.5', TIMESTAMP '2020-01-02 03:04:05', X'cafe', CAST(7 AS UNSIGNED)));
UPDATE documents SET j = JSON_SET(j, '$.b[0]', 1) WHERE id = 6;
