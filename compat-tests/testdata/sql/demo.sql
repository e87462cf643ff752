-- A small shop, in which someone runs a DELETE and forgets its WHERE.
-- record demo 8.4 --gtid-mode=ON --enforce-gtid-consistency=ON --binlog-row-metadata=FULL --binlog-rows-query-log-events
CREATE DATABASE shop;
USE shop;
CREATE TABLE products (id INT PRIMARY KEY, name VARCHAR(40) NOT NULL, price DECIMAL(8,2) NOT NULL, stock INT NOT NULL);
CREATE TABLE orders (id INT AUTO_INCREMENT PRIMARY KEY, product INT NOT NULL, status ENUM('new','paid','cancelled') NOT NULL, placed DATETIME NOT NULL, address JSON);
INSERT INTO products VALUES (1, 'Kettle', 34.90, 12), (2, 'Crêpe pan', 27.50, 5);
DO SLEEP(3);
BEGIN;
INSERT INTO orders VALUES (NULL, 1, 'new', NOW(), '{"city": "Zürich"}');
UPDATE products SET stock = stock - 1 WHERE id = 1;
COMMIT;
DO SLEEP(2);
INSERT INTO orders VALUES (NULL, 2, 'paid', NOW(), '{"city": "Lyon"}'), (NULL, 1, 'cancelled', NOW(), NULL);
DO SLEEP(4);
UPDATE orders SET status = 'paid' WHERE id = 1;
DO SLEEP(5);
DELETE FROM orders;
DO SLEEP(2);
UPDATE products SET price = 24.90 WHERE id = 2;
