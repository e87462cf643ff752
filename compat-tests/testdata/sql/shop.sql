-- Two databases, for the selection options: statements of several events and
-- several tables, triggers, partitions, savepoints, MyISAM and another server's id.
-- record shop-5.7 5.7 --gtid-mode=ON --enforce-gtid-consistency=ON --binlog-rows-query-log-events --binlog-row-event-max-size=256
-- record shop-8.0 8.0 --binlog-row-image=MINIMAL --binlog-row-event-max-size=256
-- record shop-8.4 8.4 --gtid-mode=ON --enforce-gtid-consistency=ON --binlog-rows-query-log-events --binlog-row-event-max-size=256 --binlog-row-metadata=FULL
-- record shop-9.6 9.6 --gtid-mode=ON --enforce-gtid-consistency=ON --binlog-row-image=NOBLOB --binlog-row-event-max-size=256
-- record compressed-8.0 8.0 --binlog-transaction-compression --binlog-checksum=NONE --binlog-row-event-max-size=256
-- record compressed-8.4 8.4 --gtid-mode=ON --enforce-gtid-consistency=ON --binlog-transaction-compression --binlog-rows-query-log-events --binlog-row-event-max-size=256 --binlog-row-metadata=FULL
SET timestamp = 1900000000;
CREATE DATABASE shop;
CREATE DATABASE other;
USE shop;
CREATE TABLE items (id INT PRIMARY KEY, name VARCHAR(40), stock INT, note TEXT);
CREATE TABLE parts (id INT PRIMARY KEY, item INT, FOREIGN KEY (item) REFERENCES items (id) ON DELETE CASCADE);
CREATE TABLE other.audit (what VARCHAR(20));
USE other;
CREATE TABLE shop.split (id INT PRIMARY KEY) PARTITION BY HASH (id) PARTITIONS 2;
CREATE TABLE plain (id INT) ENGINE = MyISAM;
USE shop;
CREATE TRIGGER audited AFTER DELETE ON items FOR EACH ROW INSERT INTO other.audit VALUES (OLD.name);

SET timestamp = 1900000010;
INSERT INTO items VALUES
  (1, 'bolt', 10, REPEAT('a', 150)), (2, 'nut', 20, REPEAT('b', 150)),
  (3, 'washer', 30, REPEAT('c', 150)), (4, 'screw', NULL, 'two
lines');
INSERT INTO parts VALUES (1, 1), (2, 2);
SET timestamp = 1900000020;
BEGIN;
UPDATE items SET stock = stock - 1 WHERE id < 3;
SAVEPOINT s;
INSERT INTO other.audit VALUES ('sale');
SET timestamp = 1900000030;
UPDATE items, other.audit SET stock = 0, what = 'recount' WHERE id = 4;
COMMIT;
SET timestamp = 1900000025;
INSERT INTO other.plain VALUES (1);
-- rotate

SET timestamp = 1900000040;
USE shop;
INSERT INTO split VALUES (1), (2);
UPDATE split SET id = 4 WHERE id = 1;
DELETE FROM items WHERE id < 3;
SET timestamp = 1900000050, foreign_key_checks = 0, unique_checks = 0;
SET GLOBAL server_id = 300;
INSERT INTO parts VALUES (9, 9);
-- rotate

SET timestamp = 1900000060;
/*!80021 CREATE TABLE other.copy AS SELECT id FROM shop.items */;
TRUNCATE other.audit;
DELETE FROM shop.parts;
