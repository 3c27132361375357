"""own_sqlite.py MODE FILE: commits rows through sqlite3, between draws.

The rows go to FILE, which may be the store's. It prints how many rows and distinct values there are
in the end, and how many draws were refused.
"""

import contextlib
import sqlite3
import sys

import idmint

mode, file = sys.argv[1:]

store = idmint.Store("pools.db")
store.create_pool("p", 1, 1000)
pool = idmint.Pool(store, "p", largest_block=1)
values, refused = [], 0

connection = sqlite3.connect(file, isolation_level=None)
connection.execute(f"PRAGMA journal_mode = {mode}")
connection.execute("CREATE TABLE own (number)")
for number in range(20):
    connection.execute("INSERT INTO own VALUES (?)", [number])
    try:
        with idmint.Store("pools.db") as another:
            values += [pool.draw(), idmint.Pool(another, "p").draw()]
    except idmint.RefusedError as error:
        assert "own copy of SQLite" in str(error)
        refused += 1
connection.close()

with contextlib.closing(sqlite3.connect(file, isolation_level=None)) as connection:
    rows = connection.execute("SELECT count(*) FROM own").fetchone()[0]
    connection.execute("DROP TABLE own")  # or a program with its own SQLite stays refused
values += pool.draw_many(pool.status().remaining)
print(rows, len(values), len(set(values)), refused)
