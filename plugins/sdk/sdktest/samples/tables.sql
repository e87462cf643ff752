-- Not in either sample: the tables that changes.sql and oddities.sql work on.
CREATE DATABASE sample;
CREATE TABLE sample.kinds (
  id BIGINT UNSIGNED PRIMARY KEY, small TINYINT, price DECIMAL(12,4), weight DOUBLE, ratio FLOAT, flags BIT(10),
  born YEAR, day DATE, span TIME(3), seen DATETIME(6), stamp TIMESTAMP(2) NULL,
  name VARCHAR(40), legacy VARCHAR(40) CHARACTER SET latin1, code BINARY(4), size ENUM('small','größer'),
  tags SET('a','b','c'), extra JSON, place POINT);
CREATE TABLE sample.files (id INT PRIMARY KEY, content LONGBLOB);
