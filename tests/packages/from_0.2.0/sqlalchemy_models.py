import os

from idmint.sqlalchemy import id_column, pool_column
from sqlalchemy import ForeignKey, create_engine
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

engine = create_engine(os.environ["SHOP_URL"])


class Base(DeclarativeBase):
    pass


class Customer(Base):
    __tablename__ = "shop_customer"
    id: Mapped[str] = id_column(primary_key=True)
    number: Mapped[int] = pool_column("customers")


class Order(Base):
    __tablename__ = "shop_order"
    id: Mapped[str] = id_column("16", primary_key=True)
    customer_id: Mapped[str] = mapped_column(ForeignKey("shop_customer.id"))
