-- A group of one member, which logs a view change as it forms.
-- record view-change-8.0 8.0 --gtid-mode=ON --enforce-gtid-consistency=ON --performance-schema=ON --report-host=127.0.0.1 --plugin-load-add=group_replication.so
SET GLOBAL group_replication_group_name = 'aaaaaaaa-bbbb-cccc-dddd-eeeeeeeeeeee';
SET GLOBAL group_replication_local_address = '127.0.0.1:{{free port}}';
SET GLOBAL group_replication_ip_allowlist = '127.0.0.1';
SET GLOBAL group_replication_bootstrap_group = ON;
START GROUP_REPLICATION;
DO SLEEP(3);
CREATE DATABASE app;
CREATE TABLE app.t (id INT PRIMARY KEY);
INSERT INTO app.t VALUES (1);
