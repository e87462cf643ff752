-- Committed changes with full images, which every format should accept.
USE sample;
SET sql_mode = '', binlog_rows_query_log_events = ON;
INSERT INTO kinds VALUES
  (18446744073709551615, -128, -12345678.9000, 0.1, 1.5, b'1000000001', 2024, '2024-02-29', '-507:48:27.120',
   '2024-02-29 23:59:59.000001', '2001-09-09 01:46:40.50', 'it''s "订单",\n😀', 'café €', x'0506', 'größer', 'a,c',
   '{"n": [1, 2.5, null], "s": "ü"}', ST_GeomFromText('POINT(1 2)')),
  (1, 0, 0, 0, 0, 0, 0, '0000-00-00', '00:00:00', '0000-00-00 00:00:00', '0000-00-00 00:00:00', '', '', '', 'small', '', 'null', NULL);
BEGIN;
INSERT INTO kinds (id) VALUES (2);
UPDATE kinds SET name = 'Ann', small = 7 WHERE id = 2;
INSERT INTO files VALUES (1, x'00ff');
COMMIT;
DELETE FROM kinds WHERE id = 1;
