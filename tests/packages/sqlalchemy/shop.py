"""A shop with many tenants."""

from contextvars import ContextVar
from datetime import date

from idmint.sqlalchemy import code_column, id_column, pool_column
from sqlalchemy import ForeignKey
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship

GIFT = "GIFT-****-????,check"
current_tenant = ContextVar("tenant", default=None)


class Base(DeclarativeBase):
    pass


class Tenant(Base):
    __tablename__ = "tenant"
    id: Mapped[str] = id_column(primary_key=True)


class OfTenant:
    """Its column comes after those of the model."""

    tenant_id: Mapped[str] = mapped_column(
        ForeignKey("tenant.id"), default=lambda: current_tenant.get()
    )


class Customer(Base):
    __tablename__ = "customer"
    id: Mapped[str] = id_column(primary_key=True)
    number: Mapped[int] = pool_column("customers", min=100000, max=999999)
    name: Mapped[str | None]


class Order(Base):
    __tablename__ = "order"
    number: Mapped[int] = pool_column("orders", min=1, max=10**6, primary_key=True)
    customer_id: Mapped[str] = mapped_column(ForeignKey("customer.id"))
    customer: Mapped[Customer] = relationship()


class Invoice(OfTenant, Base):
    __tablename__ = "invoice"
    id: Mapped[str] = id_column(primary_key=True)
    code: Mapped[str] = code_column("invoices", "INV-{yyyy}-#", scope="tenant_id", date="day")
    day: Mapped[date | None]


class Locker(Base):
    __tablename__ = "locker"
    site: Mapped[int] = mapped_column(primary_key=True)
    number: Mapped[int] = pool_column("lockers", min=1, max=40, scope="site", primary_key=True)


class Voucher(Base):
    __tablename__ = "voucher"
    code: Mapped[str] = code_column("vouchers", GIFT, primary_key=True)
