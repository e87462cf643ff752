-- TIME, DATETIME and TIMESTAMP as they were stored before 5.6. No MySQL here
-- can create such a table, so the record command has MariaDB create app.old.
SET timestamp = 1900000000, sql_mode = '';
INSERT INTO app.old VALUES
  (0, 0, 0), ('838:59:59', '9999-12-31 23:59:59', '2038-01-19 03:14:07'),
  ('-838:59:59', '0001-02-03 04:05:06', '1970-01-01 00:00:01'), ('-00:00:01', NULL, NULL);
DELETE FROM app.old LIMIT 2;
