-- blobs: rows of 64 KB of incompressible bytes, as stored images are. About 100 MB.
CREATE DATABASE bench_blobs; USE bench_blobs;
CREATE TABLE images (id INT PRIMARY KEY, name VARCHAR(40), content MEDIUMBLOB) ENGINE = BLACKHOLE;
DELIMITER //
CREATE PROCEDURE work(n INT) BEGIN
  WHILE n > 0 DO
    INSERT INTO images VALUES (n, MD5(n), AES_ENCRYPT(REPEAT('x', 65536), 'key', LEFT(MD5(n), 16)));
    SET n = n - 1;
  END WHILE;
END//
DELIMITER ;
SET block_encryption_mode = 'aes-128-cbc';
CALL work(1600);
