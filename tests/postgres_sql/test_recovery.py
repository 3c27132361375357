"""What a DBA does to a database, with no step for idmint's sake. Afterwards nothing that was ever
committed comes again, and no insert fails."""

import contextlib
import io
import os
import random
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import pytest
from jobs import LONG
from postgres_editions import FULL, KEY, Edition, PoolSession, at_once, new_server, shuffled
from postgres_server import AS_SERVER_USER, SUPERUSER, PostgresServer
from product import lines
from servers import wait_until

# Whoever draws first must notice by itself, so each kind of drawer is the first at one pool.
# A client gets the key if it connects as the owner, and none as the role `app`.
DRAWERS = ["sessions", "witness", "no_witness", "keyless"]
# Few enough that a careless jump would land on lost values.
LEFT = 2000
POOLS = "".join(f"SELECT idmint_pool_create('{name}', 1, {FULL}, '{KEY}');" for name in DRAWERS)
POOLS += f"SELECT idmint_code_pool_create('cards', 'C-######', '{KEY}');"
POOLS += f"SELECT idmint_pool_create('orders', 1, {LEFT}, '{KEY}', scoped => true);"
POOLS += "SELECT idmint_grant(name, 'app') FROM idmint_pools;"
TABLES = "".join(
    f"CREATE TABLE {name} (n int PRIMARY KEY DEFAULT idmint_draw('{name}'));" for name in DRAWERS
)
TABLES += "CREATE TABLE cards (n text PRIMARY KEY DEFAULT idmint_draw_code('cards'));"
TABLES += """CREATE TABLE orders (tenant int, n int, PRIMARY KEY (tenant, n));
             SELECT idmint_adopt('orders', 'orders', 'n', scope_column => 'tenant');"""
GRANTS = "GRANT SELECT, INSERT ON ALL TABLES IN SCHEMA public TO app"


class Shop:
    """An application, and all that it has committed, in whichever database it was using."""

    def __init__(self, edition: Edition, folder: Path, stack: contextlib.ExitStack) -> None:
        self.edition, self.folder, self.stack = edition, folder, stack
        self.server = edition.server
        self.committed: dict[str, list] = defaultdict(list)
        self.orders: list[list[int]] = []  # of each tenant
        self.db = self.migrated(POOLS + TABLES + GRANTS)

    def session(self, database: str, server: PostgresServer | None = None) -> PoolSession:
        session = PoolSession(server or self.server, database, self.edition.owner)
        return self.stack.enter_context(contextlib.closing(session))

    def empty(self) -> PoolSession:
        return self.session(self.server.new_database(self.edition.owner))

    def migrated(self, migrations: str) -> PoolSession:
        db = self.empty()
        self.edition.install(db.database)
        db.run(migrations)
        return db

    def leave(self, count: int) -> None:
        for pool in DRAWERS:
            self.db.run("SELECT setval(%s, %s)", f'idmint."pool:{pool}"', FULL - count)

    def record(self, pool: str, values: list) -> None:
        self.committed[pool] += values
        assert len(set(self.committed[pool])) == len(self.committed[pool]), f"{pool} repeated"

    def insert(self, pools: list[str], each: int = 10) -> None:
        """From three sessions at once, with one commit for each row."""

        def insert(app: PoolSession) -> dict[str, list]:
            with contextlib.closing(app):
                query = "INSERT INTO {} DEFAULT VALUES RETURNING n"
                return {
                    pool: [app.value(query.format(pool)) for _ in range(each)] for pool in pools
                }

        for inserted in at_once(insert, [self.db.another("app") for _ in range(3)]):
            for pool, values in inserted.items():
                self.record(pool, values)

    def by_client(self, pool: str, count: int = 30) -> None:
        """Its values stay out of the column, so that no look at that can hide a repeat."""
        store = self.db.server.uri(self.db.database, "app" if pool == "keyless" else self.db.user)
        state = self.folder / (pool if pool == "witness" else f"{pool}{len(self.committed[pool])}")
        environment = os.environ | {"IDMINT_STATE": str(state)}
        drawn = lines("pool", "draw", pool, "-n", count, "--store", store, env=environment)
        self.record(pool, [int(line) for line in drawn])

    def take_orders(self) -> None:
        """For all tenants at once, and a new one, whose scope a setback may lose altogether."""

        def insert(tenant: int) -> list[int]:
            with contextlib.closing(self.db.another("app")) as app:
                query = "INSERT INTO orders SELECT %s FROM generate_series(1, 30) RETURNING n"
                return app.column(query, tenant)

        self.orders.append([])
        for old, new in zip(self.orders, at_once(insert, range(len(self.orders))), strict=True):
            assert not set(old) & set(new), "an order's number repeated"
            old += new

    def work(self) -> None:
        self.take_orders()
        for pool in DRAWERS[1:]:
            self.by_client(pool)
        self.insert([*DRAWERS, "cards"])

    def go_on_in(self, db: PoolSession) -> None:
        """It must lack the last 30 rows of each table, and the draws that filled them."""
        for pool, values in self.committed.items():
            assert not set(values[-30:]) & set(db.column(f"TABLE {pool}"))
            used = "SELECT used FROM idmint_pools WHERE name = %s"
            assert db.value(used, pool) <= (FULL - LEFT) * (pool != "cards") + len(values) - 29
        assert db.value("SELECT idmint_remaining('orders', %s)", str(len(self.orders) - 1)) == LEFT
        self.db = db
        self.work()
        assert db.column("SELECT DISTINCT setbacks FROM idmint_pools") == [1]

    def base_backup(self, *options: str) -> PostgresServer:
        copy = self.stack.enter_context(contextlib.closing(PostgresServer(self.server.binaries)))
        command = [copy.binaries / "pg_basebackup", "--no-sync", "--no-manifest", "-c", "fast"]
        command += [*options, "-D", copy.data, "-d", self.server.uri()]
        subprocess.run(command, check=True, cwd=copy.directory, **AS_SERVER_USER)
        return copy

    def _as_dba(self, db: PoolSession) -> str:
        """A managed server has no superuser, and the extension needs one."""
        return db.uri if self.edition.kind == "plain" else self.server.uri(db.database)

    def dump(self, *options: str) -> None:
        self.server.run("pg_dump", "-Fc", "-f", self.folder / "dump", *options, self.db.uri)

    def restore(self, db: PoolSession, *options: str) -> None:
        target = ["-d", self._as_dba(db), self.folder / "dump"]
        self.server.run("pg_restore", "--exit-on-error", *options, *target)


@pytest.fixture(scope="module")
def server_of() -> Iterator:
    """In place of the usual one, as these servers keep their log for others to follow."""
    with contextlib.ExitStack() as stack:

        def server_of(version: str) -> PostgresServer:
            server = new_server(version)
            server.settings |= {"wal_level": "logical", "wal_keep_size": "64MB"}
            server.settings |= {"wal_retrieve_retry_interval": "20ms"}
            stack.enter_context(server).execute("CREATE ROLE app LOGIN")
            return server

        yield server_of


@pytest.fixture
def new_shop(edition: Edition, tmp_path: Path) -> Iterator[Shop]:
    with contextlib.ExitStack() as stack:
        yield Shop(edition, tmp_path, stack)


@pytest.fixture
def shop(new_shop: Shop) -> Shop:
    new_shop.leave(LEFT)
    new_shop.work()
    return new_shop


def await_promotion(server: PostgresServer) -> None:
    wait_until(lambda: server.execute("SELECT 1 WHERE NOT pg_is_in_recovery()"), "recovery ended")


# ---- Physical copies. They come first, while the server has few databases. ----


def test_a_lagging_standby_is_promoted(shop: Shop) -> None:
    standby = shop.base_backup("--write-recovery-conf")
    standby.start()
    shop.work()
    replayed = "SELECT 1 WHERE pg_last_wal_replay_lsn() >= %s"
    position = shop.db.value("SELECT pg_current_wal_lsn()")
    wait_until(lambda: standby.execute(replayed, [position]), "the standby caught up")
    standby.execute("ALTER SYSTEM SET primary_conninfo = ''")
    standby.execute("SELECT pg_reload_conf()")
    wait_until(lambda: not standby.execute("TABLE pg_stat_wal_receiver"), "it was cut off")
    # This session outlasts the promotion, with whatever it has worked out before.
    db = shop.session(shop.db.database, standby)
    assert db.column("SELECT DISTINCT setbacks FROM idmint_pools") == [0]
    shop.work()
    standby.execute("SELECT pg_promote(wait => false)")
    await_promotion(standby)
    shop.go_on_in(db)


def test_recovery_to_a_point_in_time(shop: Shop) -> None:
    copy = shop.base_backup("--wal-method=none")
    shop.work()
    kept, moment = shop.db.row("SELECT count(*), clock_timestamp()::text FROM cards")
    shop.work()
    shop.server.execute("SELECT pg_switch_wal()")
    copy.settings |= {"restore_command": f"cp {shop.server.data}/pg_wal/%f %p"}
    copy.settings |= {"recovery_target_time": moment, "recovery_target_action": "promote"}
    (copy.data / "recovery.signal").touch()
    copy.start()
    await_promotion(copy)
    db = shop.session(shop.db.database, copy)
    assert db.value("SELECT count(*) FROM cards") == kept
    shop.go_on_in(db)


def test_a_promoted_server_makes_its_ids_under_another_host_code(edition: Edition) -> None:
    """It may lack the latest marks, and its clock may be behind them."""
    with new_server(edition.version) as server:
        db = Edition(edition.kind, server).new_session()
        host = "SELECT substr(idmint_new('25'), 13, 6)"
        before = db.value(host)
        server.restart(immediate=True)
        assert db.another().value(host) == before
        server.stop()
        (server.data / "standby.signal").touch()
        server.start()
        session = db.another()
        on_standby = session.value(host) if edition.kind == "extension" else None
        server.execute("SELECT pg_promote(wait => false)")
        await_promotion(server)
        assert len({before, on_standby, session.value(host)}) == 3


def test_a_base_backup_is_started(shop: Shop) -> None:
    copy = shop.base_backup("--wal-method=fetch")
    shop.work()
    copy.start()
    shop.go_on_in(shop.session(shop.db.database, copy))


def test_a_database_is_made_from_a_template(shop: Shop) -> None:
    shop.db.close()
    copy = shop.server.new_database(shop.db.user, template=shop.db.database)
    shop.work()
    shop.go_on_in(shop.session(copy))


# ---- Logical copies ----


@pytest.mark.parametrize("way", ["whole", "-x", "data only"] + ["over itself"] * LONG)
def test_a_dump_is_restored(shop: Shop, way: str) -> None:
    shop.dump()
    shop.work()
    if way == "over itself":
        shop.restore(db := shop.db, "--clean")
    elif way == "data only":
        shop.restore(db := shop.migrated(POOLS + TABLES + GRANTS), "--data-only")
    else:
        shop.restore(db := shop.empty(), *[way] * (way == "-x"))
    if way == "-x":
        db.run(GRANTS)  # on the application's own tables
        # A client that may only draw gets back into the schema with the first draw in SQL.
        card = db.another("app").value("SELECT idmint_draw_code('cards')")
        assert card not in shop.committed["cards"]
    shop.go_on_in(db)


def test_one_table_is_restored_beside_a_pool_that_starts_anew(new_shop: Shop) -> None:
    shop = new_shop
    shop.insert(["sessions", "cards"], 60)
    shop.take_orders()
    shop.dump("--table=sessions", "--table=cards", "--table=orders")
    shop.db = shop.migrated(POOLS)
    shop.restore(shop.db)
    assert shop.db.value("SELECT sum(used) FROM idmint_pools") == 0
    shop.insert(["sessions", "cards"])
    shop.take_orders()


@pytest.mark.parametrize("prepared_by", ["the schema's dump"] + ["migrations"] * LONG)
def test_a_logical_cut_over(shop: Shop, prepared_by: str) -> None:
    if prepared_by == "migrations":
        db = shop.migrated(POOLS + TABLES + GRANTS)
    else:
        shop.dump("--schema-only")
        shop.restore(db := shop.empty())
    publisher, subscriber = shop.db.another(SUPERUSER), db.another(SUPERUSER)
    publisher.run("CREATE PUBLICATION shop FOR ALL TABLES")
    # Within one server, a subscription cannot make its own slot.
    publisher.run("SELECT pg_create_logical_replication_slot('shop', 'pgoutput')")
    subscribe = "CREATE SUBSCRIPTION shop CONNECTION %s PUBLICATION shop WITH (create_slot = false)"
    subscriber.run(subscribe, publisher.uri)

    def has_caught_up() -> bool:
        publisher.run("UPDATE cards SET n = n WHERE n = (SELECT min(n) FROM cards)")
        copying = subscriber.rows("SELECT FROM pg_subscription_rel WHERE srsubstate <> 'r'")
        return not copying and db.value("SELECT count(*) FROM cards") == len(
            shop.committed["cards"]
        )

    wait_until(has_caught_up, "the tables were copied")
    shop.db.run("SELECT idmint_pool_warn_below('sessions', 1)")
    shop.work()
    shop.insert(["cards"], 1)
    wait_until(has_caught_up, "the subscriber caught up")
    subscriber.run("DROP SUBSCRIPTION shop")
    assert not db.value("SELECT max(last_value) FROM pg_sequences WHERE sequencename ~ '^pool:'")

    # No row was lost, so even the pools' last values are safe, and need no look at the column.
    shop.db = db
    db.run(f"TRUNCATE {', '.join(DRAWERS)}, orders")
    shop.work()
    rest = "SELECT idmint_draw('orders', '0') FROM generate_series(1, %s)"
    shop.orders[0] += db.column(rest, LEFT - len(shop.orders[0]))
    assert sorted(shop.orders[0]) == list(range(1, LEFT + 1))
    for pool in DRAWERS:
        shop.by_client(pool, db.value("SELECT idmint_remaining(%s)", pool))
        assert len(shop.committed[pool]) >= LEFT - 512


# ---- Imports and rollbacks ----


def test_foreign_numbers_are_copied_into_the_column(new_shop: Shop) -> None:
    shop = new_shop
    shop.insert(["sessions"])
    foreign = set(random.Random(1).sample(range(1, FULL), 100100)) - {*shop.committed["sessions"]}
    assert len(foreign & set(shuffled(1, FULL, 30, 600))) > 30
    shop.db.cursor.copy_from(io.StringIO("\n".join(map(str, foreign))), "sessions")
    shop.record("sessions", list(foreign))
    shop.insert(["sessions"], 200)


def roll_back_draws(shop: Shop, count: int) -> None:
    """Their values count as issued all the same, since the application has seen them."""
    app = shop.db.another("app")
    app.run("BEGIN")
    for pool in DRAWERS:
        query = f"INSERT INTO {pool} SELECT FROM generate_series(1, {count}) RETURNING n"
        shop.record(pool, app.column(query))
    app.run("ROLLBACK")


def test_draws_across_growth_are_rolled_back(new_shop: Shop) -> None:
    shop = new_shop
    shop.leave(5)
    shop.db.run("SELECT idmint_pool_grow_to(name, %s) FROM unnest(%s) AS name", 2 * FULL, DRAWERS)
    roll_back_draws(shop, 20)
    assert all(min(values) <= FULL < max(values) for values in shop.committed.values())
    shop.work()


def test_draws_of_released_values_are_rolled_back(new_shop: Shop) -> None:
    shop = new_shop
    shop.leave(0)
    release = "SELECT idmint_release(name, n) FROM unnest(%s) AS name, generate_series(1, 80) AS n"
    shop.db.run(release, DRAWERS)
    roll_back_draws(shop, 20)
    shop.work()
    assert [len(shop.committed[pool]) for pool in DRAWERS] == [50, 80, 80, 80]
