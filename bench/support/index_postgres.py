"""A PostgreSQL table with one kind of primary key."""

from collections.abc import Callable
from typing import NamedTuple

from postgres_extension import ExtensionServer

SETTINGS = {"fsync": "off", "shared_buffers": "1GB", "max_wal_size": "8GB", "work_mem": "256MB"}
SETTINGS |= {"max_parallel_workers_per_gather": "0", "random_page_cost": "1.1"}
UUID_FLOOR = "rpad(lpad(to_hex((extract(epoch FROM {}) * 1000)::bigint), 12, '0'), 32, '0')::uuid"


class Kind(NamedTuple):
    name: str
    column: str
    in_time_order: str = "id"
    floor: str = ""  # the least value of that column at a time, where an index can find it
    also_indexed: str = ""


KINDS = [
    Kind("idmint", "idmint DEFAULT idmint_new()", floor="idmint_floor({}, '16')::idmint"),
    Kind(
        "idmint in char(16)",
        'char(16) COLLATE "C" DEFAULT idmint_new()',
        floor="idmint_floor({}, '16')::char(16)",
    ),
    Kind("UUIDv4", "uuid DEFAULT gen_random_uuid()", "created"),
    Kind("UUIDv4, time indexed", "uuid DEFAULT gen_random_uuid()", "created", "{}", "created"),
    Kind("UUIDv7", "uuid DEFAULT uuidv7()", floor=UUID_FLOOR),
    Kind("bigint", "bigint GENERATED ALWAYS AS IDENTITY"),
]


class PostgresTable:
    def __init__(self, server: ExtensionServer, kind: Kind) -> None:
        self.name, self.kind = kind.name, kind
        self.session = server.new_session()
        self.session.run(
            f"""CREATE TABLE item (id {kind.column} PRIMARY KEY, payload int NOT NULL,
                                   created timestamptz NOT NULL DEFAULT clock_timestamp())"""
        )
        if kind.also_indexed:
            self.session.run(f"CREATE INDEX ON item ({kind.also_indexed})")

    def inserter(self, batch: int, batches: int) -> Callable[[], object]:
        rows = "VALUES (1)" if batch == 1 else f"SELECT generate_series(1, {batch})"
        loop = f"FOR i IN 1..{batches} LOOP INSERT INTO item (payload) {rows}; COMMIT; END LOOP;"
        return lambda: self.session.run(f"DO $$ BEGIN {loop} END $$")

    def settle(self, one_in: int) -> None:
        self.session.run("VACUUM ANALYZE item")
        self.session.run(
            f"""CREATE TABLE sample AS
                SELECT id FROM item WHERE payload % {one_in} = 0 ORDER BY random()"""
        )
        self.session.run("VACUUM ANALYZE sample")

    def size(self) -> int:
        return int(self.session.value("SELECT pg_indexes_size('item')"))

    def look_up(self, count: int) -> int:
        query = f"""SELECT count((SELECT payload FROM item WHERE item.id = probe.id))
                    FROM (SELECT id FROM sample LIMIT {count}) probe"""
        return int(self.session.value(query))

    def time_of_row(self, row: int) -> float:
        order = self.kind.in_time_order
        query = f"""SELECT date_part('epoch', created) FROM item
                    WHERE {order} = (SELECT {order} FROM item ORDER BY 1 OFFSET {row} LIMIT 1)
                    LIMIT 1"""
        return float(self.session.value(query))

    def count_by_time(self, edges: list[float]) -> list[int]:
        times = f"ARRAY[{', '.join(f'to_timestamp({edge})' for edge in edges)}]"
        order, floor = self.kind.in_time_order, self.kind.floor
        if floor:
            query = f"""SELECT (SELECT count(*) FROM item WHERE {order} >= {floor.format("t[i]")}
                                AND {order} < {floor.format("t[i + 1]")})
                        FROM (SELECT {times}) edges (t), generate_series(1, {len(edges) - 1}) i"""
        else:
            query = f"""SELECT count(*) FROM item WHERE created >= to_timestamp({edges[0]})
                        AND created < to_timestamp({edges[-1]})
                        GROUP BY width_bucket(created, {times})"""
        return list(self.session.column(query))

    def sort(self) -> int:
        query = "SELECT count(*) FROM (SELECT id FROM sample ORDER BY id OFFSET 0) sorted"
        return int(self.session.value(query))
