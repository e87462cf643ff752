-- The source's side of the relay logs. The record command makes the replica stop
-- at the long row, so that its statement is continued in the next relay log.
SET timestamp = 1900000000;
CREATE DATABASE app;
CREATE TABLE app.t (id INT PRIMARY KEY, v TEXT);
INSERT INTO app.t VALUES (1, 'whole');
SET timestamp = 1900000010;
INSERT INTO app.t VALUES (2, REPEAT('a', 200)), (3, REPEAT('b', 200)), (4, REPEAT('c', 17000)), (5, 'last');
FLUSH BINARY LOGS;
SET timestamp = 1900000020;
DELETE FROM app.t WHERE id = 1;
