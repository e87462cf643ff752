-- Tagged, foreign and anonymous GTIDs, and the sets that they leave in the next log.
-- record gtids-8.4 8.4 --gtid-mode=ON_PERMISSIVE --enforce-gtid-consistency=ON
SET timestamp = 1900000000;
CREATE DATABASE app;
CREATE TABLE app.t (id INT PRIMARY KEY);
SET gtid_next = 'AUTOMATIC:batch';
INSERT INTO app.t VALUES (1);
INSERT INTO app.t VALUES (2);
SET timestamp = 1900000010;
SET gtid_next = 'aaaaaaaa-bbbb-cccc-dddd-eeeeeeeeeeee:a_tag_of_thirty_two_characters__:9223372036854775806';
INSERT INTO app.t VALUES (3);
SET gtid_next = 'aaaaaaaa-bbbb-cccc-dddd-eeeeeeeeeeee:5';
SET original_commit_timestamp = 1600000000000001, original_server_version = 80014;
INSERT INTO app.t VALUES (4);
SET gtid_next = 'aaaaaaaa-bbbb-cccc-dddd-eeeeeeeeeeee:7';
BEGIN;
COMMIT;
SET timestamp = 1900000020;
SET gtid_next = 'ANONYMOUS';
INSERT INTO app.t VALUES (5);
-- rotate
INSERT INTO app.t VALUES (6);
