DROP DATABASE IF EXISTS shop; CREATE DATABASE shop; USE shop;
CREATE TABLE customer (
  id INT UNSIGNED PRIMARY KEY AUTO_INCREMENT,
  name VARCHAR(80) CHARACTER SET utf8mb4 COMMENT 'it''s; -- not /* the end',
  state ENUM('new', 'café', 'a;b', 'back\\slash') CHARACTER SET latin1,
  photo BLOB
);
CREATE TABLE `order` (id INT PRIMARY KEY, customer INT UNSIGNED, FOREIGN KEY (customer) REFERENCES customer (id) ON DELETE CASCADE);
CREATE VIEW named AS SELECT id, name FROM customer WHERE name <> ';';
INSERT customer VALUES (1, '表', 'new', x'27223b5c0a60955c'), (2, '\';\nCREATE TABLE customer (wrong INT);\n', 'a;b', '');
DELIMITER //
CREATE TRIGGER tidy BEFORE INSERT ON customer FOR EACH ROW BEGIN
  -- it's a comment; with a quote
  SET NEW.name = TRIM(NEW.name);
END //
CREATE PROCEDURE rebuild() BEGIN DROP TABLE customer; CREATE TABLE customer (wrong INT); END //
SET sql_mode = 'NO_BACKSLASH_ESCAPES' //
CREATE TRIGGER slash AFTER DELETE ON `order` FOR EACH ROW SET @last = '\' //
DELIMITER ;
-- Rows
USE shop; INSERT customer (id) VALUES (3); INSERT `order` VALUES (1, 3);
