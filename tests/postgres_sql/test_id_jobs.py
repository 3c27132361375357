"""The jobs of docs/guides/postgres-ids.md. IDMINT_LONG=1 runs them at full size."""

import collections
import random
import re
import time

from jobs import LONG, beside, run_patiently, timed
from manual import sql_under

TEXT = 'text COLLATE "C"'


def commands(heading, column=TEXT):
    return [each.replace(TEXT, column) for each in sql_under("guides/postgres-ids.md", heading)]


def column_types(edition):
    return [TEXT, "idmint(16)", "idmint(24)"] if edition.kind == "extension" else [TEXT]


def test_a_table_in_use_gets_ids_in_batches(edition, fresh):
    rows = 2_000_000 if LONG else 11_000
    fresh.run(
        """CREATE TABLE orders (id serial PRIMARY KEY, paid boolean,
                                created_at timestamptz NOT NULL DEFAULT now());
           INSERT INTO orders (created_at)
           SELECT '2020-01-01Z'::timestamptz + n / 3 * interval '1 min'
           FROM generate_series(1, %s) n;
           ANALYZE orders; SET client_min_messages = debug1""",
        rows,
    )
    file = fresh.value("SELECT pg_relation_filenode('orders')")
    fresh.connection.notices = notices = collections.deque()
    chance, inserted = random.Random(2), []
    reader, inserter, updater = (fresh.another() for _ in range(3))
    waits = {reader: [], inserter: [], updater: []}

    def repeated(session, statement):
        def action():
            took, found = timed(session.column, statement.format(chance.randint(1, rows)))
            waits[session].append(took)
            inserted.extend(found * (session is inserter))
            time.sleep(0.005)

        return action

    took, _ = timed(
        beside,
        lambda: run_patiently(fresh, commands("Adding IDs to a large table")),
        repeated(reader, "SELECT id FROM orders WHERE id = {}"),
        repeated(inserter, "INSERT INTO orders DEFAULT VALUES RETURNING id"),
        repeated(updater, "UPDATE orders SET paid = true WHERE id = {} RETURNING id"),
    )

    # Nothing rewrote or scanned the table while it was locked, and no transaction was large.
    assert fresh.value("SELECT pg_relation_filenode('orders')") == file
    assert any("are sufficient to prove" in notice for notice in notices)
    assert sum("verifying table" in notice for notice in notices) == 1
    assert (
        fresh.value("SELECT count(*) FROM orders GROUP BY xmin::text ORDER BY 1 DESC LIMIT 1")
        <= 5000
    )
    assert fresh.value("SELECT count(uid) FROM orders") == rows + len(inserted)
    in_order = """SELECT bool_and(id = place AND idmint_time(uid) = created_at)
                  FROM (SELECT *, row_number() OVER (ORDER BY uid) AS place FROM orders) AS sorted
                  WHERE id <= %s AND id %% 20 = 0"""
    assert fresh.value(in_order, rows) and len(inserted) > 1
    read, insert, update = (f"{max(each) * 1000:.0f} ms" for each in waits.values())
    print(
        f"\n{edition.kind}-{edition.version}: {rows} rows in {took:.0f} s beside {len(inserted)} "
        f"inserts; longest read {read}, insert {insert}, update {update}"
    )


def test_monthly_partitions_are_pruned_and_searched(edition, fresh):
    rows = 200_000 if LONG else 6000
    for column in column_types(edition):
        *definitions, query = commands("Partitioning by month", column)
        run_patiently(fresh, definitions)
        # Evenly over the 120 days from December to March.
        fresh.run(
            """INSERT INTO event SELECT idmint_at(made, n), made
               FROM generate_series(0, %s - 1) n,
                    LATERAL (SELECT timestamptz '2025-12-01Z' + interval '2880 h' / %s * n) m(made);
               ANALYZE event""",
            rows,
            rows,
        )

        def scans(query):
            plan = "\n".join(fresh.column(f"EXPLAIN (ANALYZE, COSTS OFF) {query}"))
            ran = [line for line in plan.splitlines() if "never executed" not in line]
            return set(re.findall(r"on (event_(?:other|\d+_\d+))\b", "\n".join(ran))), plan

        tables, plan = scans(query)
        assert tables == {"event_2026_02"} and "Index Cond" in plan
        day = "detail::timestamptz >= '2026-02-01Z' AND detail::timestamptz < '2026-02-02Z'"
        expected = fresh.value(f"SELECT count(*) FROM event WHERE {day}")
        assert fresh.value(query) == expected >= rows // 120

        select = "SELECT count(*) FROM event WHERE idmint_between(id, {}, {})"
        assert scans(select.format("'2026-01-01Z'", "'2026-02-01Z'"))[0] == {"event_2026_01"}
        fresh.run(f"DEALLOCATE ALL; PREPARE q AS {select.format('$1', '$2')}")
        fresh.run("SET plan_cache_mode = force_generic_plan")
        tables, plan = scans("EXECUTE q('2026-01-31Z', '2026-02-02Z')")
        assert tables == {"event_2026_01", "event_2026_02"} and "Index Cond" in plan
        past_the_era = select.format("'2026-03-01Z'", "'2100-01-01Z'")
        assert scans(past_the_era)[0] == {"event_other"}
        assert fresh.value(past_the_era) == fresh.value(
            "SELECT count(*) FROM event WHERE detail::timestamptz >= '2026-03-01Z'"
        )
        new = fresh.row("BEGIN; INSERT INTO event VALUES (idmint_at(now(), 1)) RETURNING *")
        assert new in fresh.rows(*commands("Selecting by time"))
        fresh.run("DROP TABLE event; RESET plan_cache_mode; COMMIT")
