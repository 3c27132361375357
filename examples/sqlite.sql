-- Both generators as column defaults.   sqlite3 -cmd '.load idmint_sqlite' shop.db < sqlite.sql
-- After `make install`, load it by its path: /usr/local/lib/idmint_sqlite
PRAGMA trusted_schema = ON; -- for a default that writes, as a draw does
SELECT idmint_pool_create('customers', 100000, 999999);

CREATE TABLE customer (
    id     TEXT PRIMARY KEY DEFAULT (idmint_new()),
    number INT UNIQUE NOT NULL DEFAULT (idmint_draw('customers')),
    name   TEXT
);
INSERT INTO customer (name) VALUES ('Acme'), ('Globex');

SELECT id, number, idmint_time(id) AS made FROM customer ORDER BY id;
