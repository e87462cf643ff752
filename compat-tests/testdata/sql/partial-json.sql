-- Partial JSON updates, with a before image and without.
-- record partial-json-8.0 8.0 --binlog-row-value-options=PARTIAL_JSON
-- record partial-json-8.4 8.4 --binlog-row-value-options=PARTIAL_JSON --binlog-row-metadata=FULL
SET timestamp = 1900000000;
CREATE DATABASE app;
USE app;
CREATE TABLE t (id INT PRIMARY KEY, a JSON, n INT, b JSON);
SET @document = '{"text": "room enough for other values to be put in place", "n": 1, "it''s": 2, "list": [1, 2, 3], "o": {"k": "v"}}';
INSERT INTO t VALUES (1, @document, 0, @document), (2, @document, 0, NULL);
UPDATE t SET a = JSON_SET(a, '$.n', 2);
UPDATE t SET b = JSON_REPLACE(b, '$.text', 'it''s "é"', '$.n', NULL), n = 1 WHERE id = 1;
UPDATE t SET a = JSON_REMOVE(JSON_REPLACE(JSON_REMOVE(a, '$.list[0]', '$."it''s"'), '$.n', TRUE), '$.o.k') WHERE id = 1;
SET timestamp = 1900000010;
UPDATE t SET a = JSON_SET(a, '$.list[5]', 9, '$.o.z', 1), b = '[]' WHERE id = 1;
UPDATE t SET a = JSON_SET(a, '$.text', 1.50) WHERE id = 2;
SET binlog_row_image = MINIMAL;
UPDATE t SET a = JSON_SET(a, '$.text', DATE '2020-01-02') WHERE id = 1;
UPDATE t SET a = JSON_SET(a, '$.n', a -> '$.n'), n = 5 WHERE id = 2;
