-- record vector-9.6 9.6 --binlog-row-metadata=FULL
SET timestamp = 1900000000;
CREATE DATABASE app;
CREATE TABLE app.t (id INT PRIMARY KEY, v VECTOR(3), name VARCHAR(9), w VECTOR);
INSERT INTO app.t VALUES (1, TO_VECTOR('[1, -2.5, 3e38]'), 'one', TO_VECTOR('[0]')), (2, NULL, 'two', NULL);
UPDATE app.t SET v = TO_VECTOR('[0.1]');
DELETE FROM app.t WHERE id = 1;
