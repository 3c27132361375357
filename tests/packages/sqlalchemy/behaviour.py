"""The shop, served by a role that has only the usual rights on its tables."""

import asyncio
import traceback
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime, timedelta
from importlib import import_module
from itertools import product

import idmint
import pytest
from idmint.sqlalchemy import Id, draw, id_column, pool_column
from shop import GIFT, Base, Customer, Invoice, Locker, Order, Tenant, Voucher, current_tenant
from sqlalchemy import ForeignKey, bindparam, event, insert, literal, select, text
from sqlalchemy.exc import IntegrityError, StatementError
from sqlalchemy.ext.asyncio import AsyncSession, create_async_engine
from sqlalchemy.orm import DeclarativeBase, Mapped, MappedAsDataclass, Session, mapped_column

NOON = datetime(2020, 5, 1, 12, tzinfo=UTC)
TICK = timedelta(microseconds=1)


@pytest.fixture(scope="module")
def shop(new_database):
    database = new_database()
    database.migrate(Base.metadata)
    return database


@pytest.fixture
def session(shop):
    """Its rows are rolled back."""
    with Session(shop.server) as session:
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
    sql = query.compile(session.bind, compile_kwargs={"literal_binds": True})
    explain = "EXPLAIN QUERY PLAN" if session.bind.name == "sqlite" else "EXPLAIN"
    plan = str(session.execute(text(f"{explain} {sql}")).all())
    assert "Index Cond" in plan or "(id>? AND id<?)" in plan


def test_time_order_in_a_danish_database(session):
    ids = [f"0{letters}".ljust(24, "0") for letters in ("AA", "AB", "ZZ")]
    saved(session, *(Order(customer=Customer(id=id.lower())) for id in ids))
    for column in (Customer.id, Order.customer_id):
        assert session.scalars(select(column).order_by(column)).all() == ids


def test_given_values_cost_no_statement_and_are_not_drawn(session):
    saved(session, Locker(site=1, number=40))
    statements = []
    event.listen(
        session.connection(), "before_cursor_execute", lambda *call: statements.append(call[2])
    )
    given = saved(session, *(Locker(site=1, number=number) for number in range(2, 40)))
    assert len(statements) == 1
    given[0].number = 1
    session.flush()
    assert saved(session, Locker(site=1))[0].number == 2


def test_codes_by_tenant_and_year(session):
    tenants = saved(session, Tenant(), Tenant())
    for tenant, year in product(tenants, (2025, 2026)):
        row = {"tenant_id": idmint.format(tenant.id).lower(), "day": date(year, 12, 31)}
        saved(session, Invoice(**row, code=f"inv {year} 7"))
        saved(session, Invoice(**row))
        session.execute(insert(Invoice), [row] * 2)
        session.execute(insert(Invoice).values([row] * 2))
        session.execute(insert(Invoice).values(row))
        token = current_tenant.set(tenant.id)
        saved(session, Invoice(day=row["day"]))
        current_tenant.reset(token)
        for _ in range(2):
            session.execute(
                text(f"INSERT INTO invoice (tenant_id, day) VALUES ('{tenant.id}', '{year}-01-01')")
            )
    codes = [f"INV-{year}-{number}" for year in (2025, 2026) for number in range(10)]
    assert sorted(session.scalars(select(Invoice.code))) == sorted(codes * 2)
    with pytest.raises(StatementError, match="exhausted"):
        saved(session, Invoice(**row))


def test_the_scope_is_needed_and_unique_with_its_value(session):
    with pytest.raises(StatementError, match="scope"):
        saved(session, Invoice())
    session.rollback()
    (tenant,) = saved(session, Tenant())
    before = datetime.now(UTC).year
    (first,) = saved(session, Invoice(tenant_id=tenant.id))
    assert before <= int(first.code[4:8]) <= datetime.now(UTC).year
    with pytest.raises(IntegrityError):
        saved(session, Invoice(tenant_id=tenant.id, code=first.code))


def test_a_draw_in_a_scope_is_part_of_its_transaction(shop, session):
    saved(session, Locker(site=77))
    session.rollback()
    assert shop.run("SELECT scope FROM idmint_scopes('lockers') WHERE scope = '77'") == []


def test_a_raw_insert_gets_its_keys(session):
    session.execute(text("INSERT INTO customer (name) VALUES ('raw')"))
    session.execute(text("INSERT INTO voucher DEFAULT VALUES"))
    customer = session.scalar(select(Customer))
    assert len(customer.id) == 24 and customer.number in range(10**5, 10**6)
    assert session.scalar(select(Voucher.code)).startswith("GIFT-")


def test_many_at_once_with_given_values(shop):
    def serve(worker):
        with Session(shop.server) as session, session.begin():
            saved(session, Customer(number=worker, name="crowd"), Customer(name="crowd"))
            return [saved(session, Locker(site=9))[0].number for _ in range(5)]

    with ThreadPoolExecutor(4) as workers:
        assert sorted(sum(workers.map(serve, range(8)), [])) == list(range(1, 41))
    shop.run("DELETE FROM customer")


def test_an_upsert_gives_the_stored_row(session):
    (stored,) = saved(session, Customer())
    upsert = import_module(f"sqlalchemy.dialects.{session.bind.name}").insert(Customer)
    upsert = upsert.values(number=stored.number).on_conflict_do_update(
        index_elements=["number"], set_={"name": "a"}
    )
    assert session.scalar(upsert.returning(Customer.id)) == stored.id


def test_typed_ids_come_back_in_their_order(session):
    ids = idmint.new_many(3)[::-1]
    statement = insert(Customer).returning(Customer.id, sort_by_parameter_order=True)
    assert session.scalars(statement, [{"id": id.lower()} for id in ids]).all() == ids
    assert Id().python_type is str


def test_a_draw_as_a_value(session):
    assert saved(session, Customer(number=draw("orders")))[0].number in range(1, 10**6 + 1)


def test_adding_again_after_a_rollback(session):
    (customer,) = saved(session, Customer())
    session.rollback()
    saved(session, customer)
    assert saved(session, Customer())[0].number != customer.number


def test_dataclasses_and_inheritance(shop):
    class Base(MappedAsDataclass, DeclarativeBase):
        pass

    class Person(Base):
        __tablename__ = "person"
        id: Mapped[str] = id_column(primary_key=True, default=None)
        number: Mapped[int] = pool_column("people", min=1, max=10**6, init=False)

    class Member(Person):
        __tablename__ = "member"
        id: Mapped[str] = mapped_column(ForeignKey("person.id"), primary_key=True, init=False)

    Base.metadata.create_all(shop.owner)
    with Session(shop.server) as session:
        members = saved(session, Member(), Member())
        assert session.scalar(select(Member).filter_by(id=members[0].id.lower())) is members[0]
        assert len({member.number for member in members} - {None}) == 2


def test_async(shop):
    async def insert_some():
        url = shop.server.url
        engine = create_async_engine(
            url.set(drivername="sqlite+aiosqlite") if shop.server.name == "sqlite" else url
        )
        try:
            async with AsyncSession(engine) as session:
                session.add_all(rows := [Customer(), Locker(site=3)])
                await session.flush()
                return [row.number for row in rows]
        finally:
            await engine.dispose()

    customer, locker = asyncio.run(insert_some())
    assert customer in range(10**5, 10**6) and locker in range(1, 41)
