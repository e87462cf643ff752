-- The reference's -v gives up on a row event at its first geometry value.
-- record geometry-5.7 5.7
-- record geometry-8.4 8.4 --binlog-row-metadata=FULL
SET timestamp = 1900000000;
CREATE DATABASE maps;
USE maps;
CREATE TABLE places (id INT PRIMARY KEY, p POINT, name VARCHAR(9), g GEOMETRY, l LINESTRING, a POLYGON,
  mp MULTIPOINT, ml MULTILINESTRING, ma MULTIPOLYGON, c GEOMETRYCOLLECTION);
INSERT INTO places (id, p, name) VALUES (1, NULL, 'nowhere'), (2, POINT(1, 2), 'here'), (3, NULL, 'hidden');
UPDATE places SET g = ST_GeomFromText('LINESTRING(0 0, 1 1)', 4326) WHERE id = 1;
DELETE FROM places;
