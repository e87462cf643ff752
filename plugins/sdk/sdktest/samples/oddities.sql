-- What a format may refuse, but must not stumble over.
USE sample;
CREATE TABLE plain (id INT AUTO_INCREMENT PRIMARY KEY, note TEXT) ENGINE = MyISAM;
SET binlog_format = STATEMENT, @note = 'variable';
INSERT INTO plain (note) VALUES (@note);
SET binlog_format = ROW;
XA START 'kept'; INSERT INTO files VALUES (2, 'kept'); XA END 'kept'; XA PREPARE 'kept'; XA COMMIT 'kept';
XA START 'lost'; INSERT INTO files VALUES (3, 'lost'); XA END 'lost'; XA PREPARE 'lost'; XA ROLLBACK 'lost';
BEGIN; INSERT INTO files VALUES (4, ''); SAVEPOINT half; INSERT INTO files VALUES (5, NULL); COMMIT;
SET binlog_transaction_compression = ON;
INSERT INTO files VALUES (6, REPEAT('compressed', 20));
SET binlog_transaction_compression = OFF, binlog_row_image = MINIMAL, binlog_row_value_options = PARTIAL_JSON;
UPDATE kinds SET extra = JSON_REMOVE(JSON_REPLACE(extra, '$.s', 'u'), '$.n[0]') WHERE id > 2;
