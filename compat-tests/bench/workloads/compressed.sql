-- compressed: transactions of a hundred rows, each in a zstd payload. About 100 MB once inflated.
CREATE DATABASE bench_compressed; USE bench_compressed;
SET binlog_transaction_compression = ON;
CREATE TABLE visits (id INT, customer INT, at DATETIME, page VARCHAR(200), agent VARCHAR(200)) ENGINE = BLACKHOLE;
DELIMITER //
CREATE PROCEDURE work(n INT) BEGIN
  WHILE n > 0 DO
    INSERT INTO visits
    WITH RECURSIVE batch(i) AS (SELECT n * 100 UNION ALL SELECT i + 1 FROM batch WHERE i < n * 100 + 99)
    SELECT i, CRC32(i) % 100000, '2026-01-01' + INTERVAL i SECOND, CONCAT('/products/', MD5(i % 5000), '/reviews?page=', i % 9),
      CONCAT('Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/', 100 + i % 40, '.0.0.0 Safari/537.36')
    FROM batch;
    SET n = n - 1;
  END WHILE;
END//
DELIMITER ;
CALL work(5500);
