"""Making and changing tables, by create_all and by Alembic with no edit by hand."""

import re
import runpy
import shutil
import sqlite3
from datetime import UTC, date, datetime
from functools import partial
from pathlib import Path
from uuid import UUID

import idmint
import pytest
import shop
from idmint.sqlalchemy import Code, Id, create_pool, draw, exclude_existing, new_id
from sqlalchemy import (
    BigInteger,
    Column,
    DateTime,
    Engine,
    Integer,
    MetaData,
    String,
    Table,
    UniqueConstraint,
    Uuid,
    create_engine,
    create_mock_engine,
    delete,
    event,
    insert,
    inspect,
    select,
)
from sqlalchemy.exc import DBAPIError, IntegrityError, StatementError
from sqlalchemy.orm import DeclarativeBase, Session, aliased

OLD = Path(__file__).parents[1] / "from_0.2.0"
# In the plain SQL edition, a small pool with no scopes is slow.
MANY = 10**6
ODD = 'odd "name" 5%'


def item(*columns, name="item"):
    return Table(name, MetaData(), Column("site", Integer), Column("till", Integer), *columns)


def number(pool="p", name="number", **options):
    return Column(
        name,
        BigInteger,
        default=draw(pool, **options),
        nullable=False,
        unique=None if "scope" in options else True,
    )


def add(database, table, *rows):
    with database.server.begin() as connection:
        connection.execute(insert(table), list(rows))


def values(database, column):
    with database.server.connect() as connection:
        return sorted(connection.scalars(select(column)))


def status(database, columns):
    return database.run(f"SELECT {columns} FROM idmint_pools ORDER BY name")


def test_widening_and_what_is_refused(database):
    wide = {"min": 1, "max": 3 * MANY}
    # Neither the hook nor batches are needed.
    database.migrate(item(number(min=5, max=MANY)).metadata, hook=False, render_as_batch=False)
    table = item(number(**wide, warn_below=7))
    assert re.findall(r"\n +(idmint|op)\.", database.migrate(table.metadata)) == ["idmint"]
    add(database, table, {})
    for column, cause in (
        (number(min=6, max=3 * MANY), "can only widen"),
        (number("q", min=2 * MANY, max=9 * MANY), "could issue again"),
        (number(**wide, scope="site"), "without scopes"),
        (Column("number", Code("#"), default=draw("p", "#")), "issues numbers"),
    ):
        with pytest.raises(idmint.InvalidError, match=cause):
            database.autogenerate(item(column).metadata)
    with pytest.raises(idmint.InvalidError, match="in different ways"):
        database.autogenerate(item(number(**wide), number(name="b", min=1, max=4 * MANY)).metadata)
    with pytest.raises(DBAPIError, match="'p'.* exists"):
        item(number(min=6, max=MANY), name="other").create(database.owner)

    database.alembic("downgrade", "base")
    database.alembic("upgrade", "head")
    assert status(database, "size, used, warn_below") == [(3 * MANY, 1, 7)]


def test_columns_come_to_a_table_with_rows_and_go(database):
    def columns(*more):
        key = Column("id", Id(), default=new_id(), unique=True, nullable=False)
        return item(
            key, number(min=1, max=MANY), number("seats", "seat", min=1, max=3, scope="site"), *more
        )

    database.migrate(item().metadata)
    database.run("INSERT INTO item (site) VALUES (1), (1), (2)")
    database.migrate(columns().metadata)
    # In SQLite this copies the table, which loses its triggers.
    table = columns(
        Column("note", String, server_default="a", nullable=False),
        UniqueConstraint("till", name="tills"),
    )
    database.migrate(table.metadata)
    database.run("INSERT INTO item (site) VALUES (1), (2), (2)", engine=database.server)
    assert values(database, table.c.seat) == [1, 1, 2, 2, 3, 3]
    assert [len({*values(database, table.c[name])} - {None}) for name in ("id", "number")] == [6, 6]
    with pytest.raises(IntegrityError):
        add(database, table, {"site": 1, "seat": 1})
    with pytest.raises(idmint.InvalidError, match="under the scope 'till'"):
        database.autogenerate(item(number("seats", "seat", min=1, max=3, scope="till")).metadata)

    database.alembic("downgrade", "-1")
    database.run("INSERT INTO item (site) VALUES (3)", engine=database.server)
    database.alembic("upgrade", "head")
    database.migrate(item().metadata)
    database.run("INSERT INTO item (site) VALUES (1)", engine=database.server)


def test_a_column_of_old_codes(database):
    database.migrate(
        Table(
            "voucher",
            MetaData(),
            Column("code", String(30), primary_key=True),
            Column("uses", Integer),
        ).metadata
    )
    old = ["SUMMER2019", "", *(f"gift00000{number}" for number in range(3))]
    database.run("INSERT INTO voucher (code) VALUES " + ", ".join(f"('{code}')" for code in old))

    class Base(DeclarativeBase):
        pass

    class Voucher(Base):
        __tablename__ = "voucher"
        code = idmint.sqlalchemy.code_column("vouchers", "GIFT-######", primary_key=True)
        uses = Column(Integer)

    database.migrate(Base.metadata)
    with Session(database.server) as session:
        session.add(new := Voucher())
        session.flush()
        for code in (*old, new.code):
            voucher = session.scalars(select(Voucher).filter_by(code=code)).one()
            voucher.uses = 1
            session.commit()
            assert (voucher.code, voucher.uses) == (code, 1)
        assert voucher is new and status(database, "excluded") == [(3,)]
        assert session.scalars(select(Voucher).where(Voucher.code.in_(["junk", "\0"]))).all() == []
        assert len(
            session.scalars(select(Voucher).where(Voucher.code != "gift000001")).all()
        ) == len(old)
        session.add(Voucher(code="WINTER"))
        with pytest.raises(idmint.BadCodeError):
            session.flush()


def test_the_rows_go_to_a_new_database(new_database):
    """One is made by create_all, and the other by the SQL that Alembic prints."""
    first, second = new_database(), new_database()
    shop.Base.metadata.create_all(first.owner)
    first.run("CREATE TABLE not_ours (a int)")
    assert "    pass\n" in first.autogenerate(shop.Base.metadata).split("def downgrade")[0]
    second.autogenerate(shop.Base.metadata)
    second.run("DROP TABLE alembic_version")
    with second.owner.begin() as connection:
        driver = connection.connection.driver_connection
        run = driver.executescript if connection.dialect.name == "sqlite" else driver.execute
        run(second.alembic("upgrade", "head", sql=True))
    second.alembic("check")

    lockers = shop.Locker.__table__
    add(first, lockers, *[{"site": 1}] * 30)
    add(second, lockers, *({"site": 1, "number": each} for each in values(first, lockers.c.number)))
    add(second, lockers, *[{"site": 1}] * 10)
    assert values(second, lockers.c.number) == list(range(1, 41))


def test_core_tables(database):
    key = Column("id", Id("16"), primary_key=True, default=new_id("16"))
    code = Column(
        "code", Code("{yy}{mm}-#"), default=draw("c", "{yy}{mm}-#", scope="who", date="at")
    )
    table = Table(
        ODD, MetaData(), key, number(), code, Column("who", Uuid), Column("at", DateTime(True))
    )
    table = table.to_metadata(MetaData())
    table.create(database.owner)
    assert len(inspect(database.owner).get_unique_constraints(ODD)) == 2
    row = {"who": UUID(int=7), "at": datetime(2024, 2, 29, tzinfo=UTC)}
    add(database, table, *(row | {"number": given} for given in range(1, 10)))
    with database.owner.begin() as connection:
        create_pool(connection, "p", 1, MANY)
        exclude_existing(connection, "p", ODD, "number")
        connection.execute(insert(table).values(row))
    assert status(database, "used, excluded")[1] == (1, 9)
    assert values(database, table.c.code) == [f"2402-{digit}" for digit in range(10)]


def test_a_table_that_has_no_default_is_looked_at_with_no_copy(database):
    database.migrate(item(Column("number", BigInteger, unique=True, nullable=False)).metadata)
    table = item(number(min=1, max=MANY))
    assert "batch" not in database.migrate(table.metadata, render_as_batch=False)
    series = "WITH RECURSIVE s(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < 10000)"
    database.run(f"INSERT INTO item (number) {series} SELECT n FROM s")
    # With no look, one draw in a hundred would fail.
    add(database, table, *[{}] * 1000)


def test_a_column_that_is_not_unique_gets_an_index_for_the_look(database):
    plain = Column("a", BigInteger, default=draw("a", min=1, max=1500))
    scoped = Column("b", BigInteger, default=draw("b", min=1, max=1500, scope="site"), unique=False)
    covered = Column("c", BigInteger, default=draw("c", min=1, max=MANY))
    table = item(plain, scoped, covered, UniqueConstraint("c", "till", name="covers"))
    assert database.migrate(table.metadata).count("create_index") == 2
    add(database, table, *({"site": 1, "a": n, "b": n, "c": n} for n in range(1, 1101)))
    add(database, table, *[{"site": 1}] * 10)
    assert [len(set(values(database, column))) for column in (plain, scoped)] == [1110] * 2


def test_given_values_are_refused_until_a_migration_lets_draws_look(database):
    class Base(DeclarativeBase):
        pass

    class Row(Base):
        __tablename__ = "item"
        number = idmint.sqlalchemy.pool_column("numbers", primary_key=True)
        code = idmint.sqlalchemy.code_column("codes", "C-######", nullable=False)

    def give(number):
        with Session(database.owner) as session, session.begin():
            session.add(Row(number=number, code=f"c{number % MANY:06}"))
        return status(database, "excluded")

    columns = "number bigint NOT NULL PRIMARY KEY, code varchar(8) NOT NULL, UNIQUE (code)"
    database.run(f"CREATE TABLE item ({columns})")
    with database.owner.begin() as connection:
        create_pool(connection, "numbers", 1, MANY)
        create_pool(connection, "codes", code="C-######")
    refusal = partial(pytest.raises, idmint.InvalidError, match="autogenerate.*attach")
    with refusal():
        give(7)
    with refusal(), database.owner.begin() as connection:
        connection.execute(insert(Row).values([{"number": 1}, {"number": 2}]))
    with Session(database.owner) as session, session.begin():
        session.add(Row())
    database.migrate(Base.metadata, render_as_batch=False)
    assert give(MANY + 1) == [(0,), (0,)]


def test_the_set_clock_dates_codes(database):
    table = item(Column("code", Code("{yyyy}-###"), default=draw("c", "{yyyy}-###")))
    table.create(database.owner)
    for time in ("2012-05-21", "2013-05-21", None):
        idmint.set_clock(time)
        add(database, table, {"site": 1}, {"site": 2})
    years = [int(code[:4]) for code in values(database, table.c.code)]
    assert years[:4] == [2012, 2012, 2013, 2013] and years[4] > 2020


def test_bad_declarations():
    for declare, cause in (
        (lambda: item(number(min=1, max=2, scope="shop")), "'shop', which its table lacks"),
        (
            lambda: item(Column("n", Integer, default=draw("p", scope="site"), unique=True)),
            "together",
        ),
        (lambda: draw("p", "###", date="day"), "prints no date"),
        (lambda: draw("p", min=1), "min and max"),
    ):
        with pytest.raises(idmint.InvalidError, match=cause):
            declare()


def test_ids_need_nothing_of_a_database(database):
    table = Table("5% 's", MetaData(), Column("id", Id(), default=new_id()))
    printed = []
    mysql = create_mock_engine("mysql://", lambda sql, *_: printed.append(str(sql.compile(mysql))))
    table.create(mysql)
    assert len(printed) == 1 and "DEFAULT" not in printed[0]
    if database.owner.name == "postgresql":
        database.run(f"REVOKE CREATE ON DATABASE {database.owner.url.database} FROM shop")
        database.run("ALTER DEFAULT PRIVILEGES REVOKE SELECT ON TABLES FROM server")
    database.migrate(table.metadata)
    add(database, table, {})
    if database.owner.name == "sqlite":
        the_look_waits_for_a_lock(database, table)


def the_look_waits_for_a_lock(database, table):
    engine = create_engine(database.owner.url)
    other = sqlite3.connect(engine.url.database, isolation_level=None, timeout=0)
    other.execute("PRAGMA journal_mode = WAL")

    def write_meanwhile(connection, cursor, statement, *_):
        if statement.startswith("INSERT"):
            with pytest.raises(sqlite3.OperationalError, match="locked"):
                other.execute("CREATE TABLE meanwhile (a)")

    event.listen(Engine, "before_cursor_execute", write_meanwhile)
    try:
        with engine.begin() as connection:
            connection.exec_driver_sql("BEGIN")
            connection.execute(insert(table))
    finally:
        event.remove(Engine, "before_cursor_execute", write_meanwhile)
        other.close()
        engine.dispose()


def old_program(database, monkeypatch, *edits):
    monkeypatch.setenv("SHOP_URL", str(database.owner.url))
    text = (OLD / "sqlalchemy_models.py").read_text()
    for old, new in edits:
        assert old in text
        text = text.replace(old, new)
    (database.folder / "old.py").write_text(text)
    return map(runpy.run_path(str(database.folder / "old.py")).get, ("Base", "Customer", "Order"))


def old_rows(database):
    database.run(*(OLD / "rows.sql").read_text().splitlines())


def assert_all_refused(database, Customer):
    for work in (
        lambda: (session.add(Customer()), session.flush()),
        lambda: session.execute(insert(Customer), [{}, {}]),
        lambda: session.execute(
            delete(Customer).where(Customer.id.made_between(None, date(2025, 1, 1)))
        ),
        lambda: session.execute(select(aliased(Customer).id)),
        lambda: session.get(Customer, "0GWP2SF7K000SLKV2IA0"),
    ):
        refusal = pytest.raises((idmint.InvalidError, StatementError), match='write id_column."20"')
        with Session(database.owner) as session, refusal:
            work()


def test_a_program_and_a_migration_of_release_0_2_0(database, monkeypatch):
    shutil.copy(OLD / "alembic_migration.txt", database.folder / "migrations/versions/0001.py")
    database.alembic("upgrade", "head")
    Base, Customer, Order = old_program(database, monkeypatch)
    # By the width alone, and with nothing of Alembic's.
    assert_all_refused(database, Customer)
    old_rows(database)
    with pytest.raises(idmint.InvalidError, match='write id_column."20"'):
        database.autogenerate(Base.metadata)

    edits = ("id_column(primary_key", 'id_column("20", primary_key'), ('"16", ', "")
    Base, Customer, Order = old_program(database, monkeypatch, *edits)
    with Session(database.owner) as session, session.begin():
        session.add(Customer())
    database.migrate(Base.metadata)
    database.run("INSERT INTO shop_customer DEFAULT VALUES", engine=database.server)
    with Session(database.server) as session:
        session.add(Order(customer_id=session.scalar(select(Customer.id).filter_by(number=2026))))
        for model, lengths in ((Order, [16, 24]), (Customer, [20, 20, 20])):
            session.execute(delete(model).where(model.id.made_between(None, "2025-01-01")))
            assert [
                len(id) for id in session.scalars(select(model.id).order_by(model.id))
            ] == lengths


def test_the_rows_of_20_are_known_in_a_wider_column(database, monkeypatch):
    Base, Customer, _ = old_program(database, monkeypatch)
    Base.metadata.create_all(database.owner)
    old_rows(database)
    assert_all_refused(database, Customer)
