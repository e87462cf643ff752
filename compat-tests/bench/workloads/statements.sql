-- statements: small transactions in statement format. About 100 MB.
CREATE DATABASE bench_statements; USE bench_statements;
SET binlog_format = STATEMENT;
CREATE TABLE accounts (id INT AUTO_INCREMENT PRIMARY KEY, k INT NOT NULL, c CHAR(120) NOT NULL);
DELIMITER //
CREATE PROCEDURE work(n INT) BEGIN
  DECLARE i INT DEFAULT 0;
  WHILE i < n DO
    SET i = i + 1;
    START TRANSACTION;
    INSERT INTO accounts (k, c) VALUES (CRC32(i) % 100000, LEFT(SHA2(i, 512), 119));
    UPDATE accounts SET k = k + 1 WHERE id = i;
    DELETE FROM accounts WHERE id = i - 1000;
    COMMIT;
  END WHILE;
END//
DELIMITER ;
CALL work(120000);
