-- Both generators as column defaults.   psql -f postgres.sql
CREATE EXTENSION idmint;
SELECT idmint_pool_create('customers', 100000, 999999);

CREATE TABLE customer (
    id     text COLLATE "C" PRIMARY KEY DEFAULT idmint_new(),
    number int UNIQUE NOT NULL DEFAULT idmint_draw('customers'),
    name   text
);
INSERT INTO customer (name) VALUES ('Acme'), ('Globex');

SELECT id, number, idmint_time(id) AS made FROM customer ORDER BY id;
