"""A small shop, which check_frameworks.py runs with nothing but the wheel and SQLAlchemy."""

import json
import os

import idmint
from idmint.sqlalchemy import code_column, id_column, pool_column
from sqlalchemy import ForeignKey, create_engine
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column, relationship

GIFT = "GIFT-****-????,check"
engine = create_engine(os.environ["SHOP_URL"])


class Base(DeclarativeBase):
    pass


class Customer(Base):
    __tablename__ = "customer"
    id: Mapped[str] = id_column(primary_key=True)
    number: Mapped[int] = pool_column("customers")
    name: Mapped[str | None]


class Order(Base):
    __tablename__ = "order"
    number: Mapped[int] = pool_column("orders", primary_key=True)
    customer_id: Mapped[str] = mapped_column(ForeignKey("customer.id"))
    customer: Mapped[Customer] = relationship()


class Voucher(Base):
    __tablename__ = "voucher"
    code: Mapped[str] = code_column("vouchers", GIFT, primary_key=True)


def application(request, start_response):
    customers, voucher = [Customer() for _ in range(3)], Voucher()
    with Session(engine, expire_on_commit=False) as session, session.begin():
        session.add_all([*customers, voucher])
    answer = {
        "worker": os.getpid(),
        "ids": [customer.id for customer in customers],
        "numbers": [customer.number for customer in customers],
        "codes": [voucher.code],
    }
    start_response("200 OK", [])
    return [json.dumps(answer).encode()]


# The workers inherit a generator that is in use.
idmint.new()
