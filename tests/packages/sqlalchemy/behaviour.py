"""Run by pytest on each kind of database, once Alembic has migrated it."""

import asyncio
import traceback
from datetime import UTC, date, datetime, timedelta

import idmint
import pytest
from idmint.sqlalchemy import (
    Id,
    create_pool,
    draw,
    exclude_existing,
    id_column,
    new_id,
    pool_column,
)
from shop import GIFT, Customer, Order, Voucher, engine
from sqlalchemy import (
    BigInteger,
    Column,
    ForeignKey,
    MetaData,
    Table,
    bindparam,
    insert,
    literal,
    select,
    text,
)
from sqlalchemy.exc import DBAPIError, StatementError
from sqlalchemy.ext.asyncio import AsyncSession, create_async_engine
from sqlalchemy.orm import DeclarativeBase, Mapped, MappedAsDataclass, Session, mapped_column

NOON = datetime(2020, 5, 1, 12, tzinfo=UTC)
TICK = timedelta(microseconds=1)


@pytest.fixture
def session():
    """Its rows are rolled back. sqlite3 commits an exclusion that precedes any insert."""
    with Session(engine) as session:
        yield session


def saved(session, *rows):
    session.add_all(rows)
    session.flush()
    return rows


def count(session, what, pool="customers"):
    return session.scalar(text(f"SELECT {what} FROM idmint_pools WHERE name = '{pool}'"))


def test_only_an_insert_uses_values(session):
    before = count(session, "remaining")
    customers = [Customer(name=str(i)) for i in range(30)]
    assert (customers[0].id, customers[0].number) == (None, None)
    orders = saved(session, *(Order(customer=customer) for customer in customers))
    keys = [(row.number, vars(row.customer)["number"], row.customer.id) for row in orders]
    stored = select(Order.number, Customer.number, Customer.id).join(Customer)
    assert keys == session.execute(stored.order_by(Customer.id)).all()
    assert len(customers[0].id) == 24 and count(session, "remaining") == before - 30


def test_bulk_inserts(session):
    made = session.scalars(insert(Customer).returning(Customer), [{"name": "a"}] * 20).all()
    session.execute(insert(Customer), [{"name": "b"}] * 20)
    session.execute(insert(Customer).values([{"name": "c"}] * 20))
    numbers = set(session.scalars(select(Customer.number)))
    assert len(numbers) == 60 and numbers > {customer.number for customer in made}


@pytest.mark.parametrize("id", [None, "D657BHF6ZI6EZ3A2"])
def test_case_and_dashes_are_forgiven(session, id):
    customer, voucher = saved(session, Customer(id=id), Voucher())
    (order,) = saved(session, Order(customer=customer))
    typed = idmint.format(customer.id).lower()
    assert session.get(Customer, typed) is customer
    assert session.get(Voucher, voucher.code.lower().replace("-", " ")) is voucher
    assert session.scalar(select(Order).filter_by(customer_id=typed)) is order
    for condition in (
        Customer.id.in_([typed, "junk"]),
        Customer.id.between(typed, typed),
        Customer.id.startswith(customer.id[:5]),
    ):
        assert session.scalar(select(Customer).where(condition)) is customer
    assert session.scalar(select(Customer).filter_by(id="junk\0")) is None


def test_bad_text_is_not_stored_or_ordered(session):
    for statement in (
        insert(Customer).values(id="undefined"),
        select(Customer).where(Customer.id >= "2020-01-01"),
        select(Customer).where(Customer.id.between("2020-01-01", "2021-01-01")),
        select(Customer).where(Customer.id < literal("2020-01-01")),
        select(Customer).where(Customer.id < bindparam("bound", "2020-01-01")),
        select(Customer).where(Customer.id.between(literal("2020"), literal("2021"))),
    ):
        with pytest.raises(StatementError, match="BadIdError"):
            session.execute(statement)


def test_a_named_bound_takes_its_value_at_execution(session):
    session.add(Customer())
    statement = select(Customer.id).where(Customer.id < bindparam("bound"))
    assert len(session.scalars(statement, {"bound": "z" * 24}).all()) == 1
    assert session.scalars(statement, {"bound": "0" * 24}).all() == []


def test_no_error_quotes_a_secret_code(session):
    slip = idmint.CodeFormat(GIFT).write(5)[:-1]
    with pytest.raises(StatementError, match="BadCodeError") as refusal:
        session.get(Voucher, slip)
    assert isinstance(refusal.value.orig, idmint.BadCodeError)
    assert slip[-4:] not in "".join(traceback.format_exception(refusal.value))


def test_by_time(session):
    ids = (
        idmint.new_at(NOON - TICK),
        idmint.backfill(NOON, 0, "16"),
        idmint.backfill(NOON + TICK, 0),
    )
    saved(session, *(Customer(id=id, name=name) for name, id in zip("abc", ids, strict=True)))
    for span, names in [
        ((NOON,), "bc"),
        ((None, NOON), "a"),
        ((NOON, NOON + TICK), "b"),
        ((date(1900, 1, 1), date(9000, 1, 1)), "abc"),
        ((None, date(2100, 1, 1)), "abc"),
        ((date(2100, 1, 1),), ""),
    ]:
        query = select(Customer.name).where(Customer.id.made_between(*span)).order_by(Customer.id)
        assert "".join(session.scalars(query)) == names


def test_a_query_by_time_uses_the_index(session):
    query = select(Customer).where(Customer.id.made_between(NOON, NOON + TICK))
    sql = query.compile(engine, compile_kwargs={"literal_binds": True})
    explain = "EXPLAIN QUERY PLAN" if engine.name == "sqlite" else "EXPLAIN"
    plan = str(session.execute(text(f"{explain} {sql}")).all())
    assert "Index Cond" in plan or "(id>? AND id<?)" in plan


def test_time_order_in_a_danish_database(session):
    ids = [f"0{letters}".ljust(24, "0") for letters in ("AA", "AB", "ZZ")]
    saved(session, *(Order(customer=Customer(id=id.lower())) for id in ids))
    for column in (Customer.id, Order.customer_id):
        assert session.scalars(select(column).order_by(column)).all() == ids


def test_given_values_are_excluded(session):
    code = idmint.CodeFormat(GIFT).write(5)
    before = count(session, "excluded")
    saved(session, Customer(number=100001), Voucher(code=code))
    assert (count(session, "excluded") - before, count(session, "excluded", "vouchers")) == (1, 1)


def test_a_given_value_need_not_be_an_int(session):
    before = count(session, "excluded")
    saved(session, Customer(number=100009.0), Customer(number=draw("customers")))
    assert count(session, "excluded") - before == 1


def test_adding_again_after_a_rollback(session):
    (customer,) = saved(session, Customer())
    session.rollback()
    saved(session, customer)
    assert saved(session, Customer())[0].number != customer.number


def test_a_core_table_that_has_values():
    table = Table(
        'odd "name" 5%',
        MetaData(),
        Column("id", Id("16"), primary_key=True, default=new_id("16")),
        Column("old", BigInteger, default=draw("old")),
    )
    with engine.begin() as connection:
        table.create(connection)
        connection.execute(insert(table), [{"old": old} for old in (1, 2, 3)])
        create_pool(connection, "old", 1, 4)
        exclude_existing(connection, "old", table.name, "old")
        assert connection.scalar(insert(table).returning(table.c.old)) == 4
    with engine.begin() as connection:
        create_pool(connection, "old", 1, 4)
        with pytest.raises(DBAPIError, match="exhausted"):
            connection.execute(insert(table))


def test_dataclasses_and_inheritance(session):
    class Base(MappedAsDataclass, DeclarativeBase):
        pass

    class Person(Base):
        __tablename__ = "person"
        id: Mapped[str] = id_column(primary_key=True, init=False)
        number: Mapped[int] = pool_column("customers", init=False)

    class Member(Person):
        __tablename__ = "member"
        id: Mapped[str] = mapped_column(ForeignKey("person.id"), primary_key=True, init=False)

    Base.metadata.create_all(session.connection())
    before = count(session, "excluded")
    members = Member(), Member()
    members[1].number = 100002
    saved(session, *members)
    assert session.scalar(select(Member).filter_by(id=members[0].id.lower())).number >= 10**5
    assert count(session, "excluded") == before + 1


def test_async():
    async def insert_one():
        url = (
            engine.url.set(drivername="sqlite+aiosqlite") if engine.name == "sqlite" else engine.url
        )
        async_engine = create_async_engine(url)
        try:
            async with AsyncSession(async_engine) as session:
                session.add(customer := Customer())
                await session.flush()
                return customer.number
        finally:
            await async_engine.dispose()

    assert asyncio.run(insert_one()) in range(10**5, 10**6)
