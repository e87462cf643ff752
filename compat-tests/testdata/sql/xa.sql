-- XA in two phases, in one, rolled back, and prepared in one log but committed in the next.
-- record xa-5.7 5.7
-- record xa-8.4 8.4 --gtid-mode=ON --enforce-gtid-consistency=ON --binlog-row-metadata=FULL
SET timestamp = 1900000000;
CREATE DATABASE app;
USE app;
CREATE TABLE t (id INT PRIMARY KEY);
XA START 'a'; INSERT INTO t VALUES (1); XA END 'a'; XA PREPARE 'a'; XA COMMIT 'a';
SET timestamp = 1900000010;
XA START 'b', X'00ff', 7; INSERT INTO t VALUES (2); XA END 'b', X'00ff', 7; XA COMMIT 'b', X'00ff', 7 ONE PHASE;
XA START 'c'; INSERT INTO t VALUES (3); XA END 'c'; XA PREPARE 'c'; XA ROLLBACK 'c';
SET timestamp = 1900000020;
XA START 'd'; INSERT INTO t VALUES (4); XA END 'd'; XA PREPARE 'd';
-- restart
SET timestamp = 1900000030;
XA COMMIT 'd';
