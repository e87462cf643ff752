-- LOAD DATA in statement format: one block, several blocks, and a load that fails.
-- record load-5.7 5.7 --binlog-format=STATEMENT --read-buffer-size=8192
-- record load-8.4 8.4 --binlog-format=STATEMENT --read-buffer-size=8192 --gtid-mode=ON --enforce-gtid-consistency=ON
-- expect ERROR 1062
SET timestamp = 1900000000;
CREATE DATABASE app;
USE app;
CREATE TABLE t (id INT PRIMARY KEY, v TEXT);
CREATE TABLE plain (id INT PRIMARY KEY, v TEXT) ENGINE = MyISAM;
SELECT 1, 'one' UNION SELECT 2, 'it''s,two' INTO OUTFILE 'small.txt' FIELDS TERMINATED BY ',' ENCLOSED BY '"';
SELECT 3, REPEAT('long', 4200) INTO OUTFILE 'long.txt';
LOAD DATA INFILE 'small.txt' INTO TABLE t FIELDS TERMINATED BY ',' ENCLOSED BY '"';
SET timestamp = 1900000010;
LOAD DATA INFILE 'small.txt' REPLACE INTO TABLE t FIELDS TERMINATED BY ',' ENCLOSED BY '"' (id, @v) SET v = UPPER(@v);
LOAD DATA INFILE 'long.txt' IGNORE INTO TABLE t;
SET timestamp = 1900000020;
INSERT INTO plain VALUES (1, 'in the way');
LOAD DATA INFILE 'small.txt' INTO TABLE plain FIELDS TERMINATED BY ',' ENCLOSED BY '"';
