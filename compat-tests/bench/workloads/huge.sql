-- huge: one statement of a million rows. About 1 GB.
CREATE DATABASE bench_huge; USE bench_huge;
CREATE TABLE documents (id INT PRIMARY KEY, body TEXT) ENGINE = BLACKHOLE;
INSERT INTO documents
WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 999)
SELECT a.i * 1000 + b.i, REPEAT(MD5(a.i * 1000 + b.i), 32) FROM n a, n b;
