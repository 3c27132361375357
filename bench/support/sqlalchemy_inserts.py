"""The part of frameworks.py that runs in a Python with SQLAlchemy: URL SIZE."""

import sys
import uuid
from functools import partial
from typing import Any

from idmint.sqlalchemy import id_column, pool_column
from measure import compare, nanoseconds_each, report
from sqlalchemy import Integer, String, Uuid, create_engine
from sqlalchemy.orm import Session, declarative_base, mapped_column

ROUNDS = 21
Base = declarative_base()


def model(name: str, **keys: Any) -> type:
    rest = {"shop": mapped_column(Integer), "name": mapped_column(String(50))}
    return type(name, (Base,), {"__tablename__": name, **keys, **rest})


def committed(session: Any, model: type, count: int) -> None:
    for _ in range(count):
        session.add(model(shop=1, name="Ada"))
        session.commit()


def main() -> None:
    numbers = partial(pool_column, min=10**7, max=10**8 - 1)
    plain = model("plain", id=id_column(primary_key=True), number=numbers("whole"))
    scoped = model("scoped", id=id_column(primary_key=True), number=numbers("each", scope="shop"))
    theirs = model("theirs", id=mapped_column(Uuid, primary_key=True, default=uuid.uuid4))
    engine, count = create_engine(sys.argv[1]), max(1, int(50 * float(sys.argv[2])))
    Base.metadata.create_all(engine)
    with Session(engine) as session:
        for label, ours, target in (("an insert", plain, 1.3), ("with a scope", scoped, None)):
            first, second = (
                partial(nanoseconds_each, partial(committed, session, table, count), count)
                for table in (ours, theirs)
            )
            report(label, "one with a UUID key", compare(first, second, ROUNDS), target)
    engine.dispose()


if __name__ == "__main__":
    main()
