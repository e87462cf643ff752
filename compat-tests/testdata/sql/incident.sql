-- A change that can be neither logged nor rolled back leaves an Incident.
-- record incident-5.7 5.7 --max-binlog-stmt-cache-size=4096 --binlog-stmt-cache-size=4096
-- record incident-8.4 8.4 --max-binlog-stmt-cache-size=4096 --binlog-stmt-cache-size=4096
-- expect ERROR 1705
SET timestamp = 1900000000;
CREATE DATABASE app;
CREATE TABLE app.t (v TEXT) ENGINE = MyISAM;
INSERT INTO app.t VALUES (REPEAT('a', 20000));
