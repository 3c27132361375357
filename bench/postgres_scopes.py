"""A million scopes in PostgreSQL, in both editions. Each draw is a transaction of its own."""

import random
from collections.abc import Callable

from measure import Comparison, compare, nanoseconds_each, report, size_factor, time_text
from postgres_extension import ExtensionServer, Session, built_versions
from product import idmint

SIZE = size_factor(__doc__)
MANY, FEW = max(2, int(1_000_000 * SIZE)), max(1, int(1000 * min(1, 10 * SIZE)))
# Short rounds, so that the median passes over other work on the machine.
ROUNDS, DRAWS = (100, 10) if SIZE >= 0.1 else (1, 2)
# The server's defaults, in place of the tests' shortcuts.
SETTINGS = {"fsync": "on", "shared_buffers": "128MB", "autovacuum": "on"}
MEMORY = "SELECT sum(total_bytes)::bigint FROM pg_backend_memory_contexts"
chance = random.Random(27)


def sign_up(db: Session, pool: str, first: int, last: int) -> None:
    """The first draw of each of these tenants."""
    for start in range(first, last, 10_000):
        numbers = f"generate_series({start}::bigint, {min(start + 10_000, last) - 1}) AS n"
        db.run(f"SELECT count(idmint_draw('{pool}', 'tenant-' || n)) FROM {numbers}")


def draws(db: Session, pool: str, scopes: int = 0) -> Callable[[], float]:
    def timed() -> float:
        names = [f", 'tenant-{chance.randrange(scopes)}'" if scopes else "" for _ in range(DRAWS)]
        queries = [f"SELECT idmint_draw('{pool}'{name})" for name in names]
        return nanoseconds_each(lambda: [db.run(query) for query in queries], DRAWS)

    return timed


def fill(few: Session, many: Session) -> None:
    """Two databases, so that the thousand scopes have a table to themselves."""
    create = "SELECT idmint_pool_create(%s, 1, %s, scoped => %s)"
    for pool in ("whole", 900_000, False), ("few", 900_000, True), ("small", 10_000, True):
        few.run(create, *pool)
    many.run(create, "many", 900_000, True)
    sign_up(few, "few", 0, FEW)
    sign_up(few, "small", 0, FEW)
    sign_up(many, "many", 0, MANY // 10)
    before = many.value(MEMORY)
    sign_up(many, "many", MANY // 10, MANY)
    after = many.value(MEMORY)
    found, kilobytes = Comparison(after, before, after / before), "{:,.0f} kB".format
    report(
        f"a session's memory after {MANY:,} scopes",
        f"after {MANY // 10:,}",
        found,
        1.05,
        show=lambda size: kilobytes(size / 1000),
    )
    each = many.value("SELECT pg_total_relation_size('idmint.scope')") / MANY
    found = Comparison(each, 200, each / 200)
    report("a scope, with its indexes", "the limit", found, 1, show="{:6.1f} B ".format)
    many.run("VACUUM ANALYZE idmint.scope")
    many.run("CHECKPOINT")


def upkeep(db: Session) -> None:
    dump = db.server.directory / "dump"
    for name, work in {
        "pg_dump": lambda: db.server.run("pg_dump", "-f", dump, db.server.uri(db.database)),
        "idmint_check()": lambda: db.run("SELECT idmint_check()"),
        "the status, with the number of scopes": lambda: db.run("TABLE idmint_pools"),
    }.items():
        print(f"  {name:<44} {time_text(nanoseconds_each(work, 1))}")


def committed_draws(few: Session, many: Session, edition: str) -> None:
    among_many, among_few = draws(many, "many", MANY), draws(few, "few", FEW)
    for ours, timing, theirs, other, target in (
        (f"among {MANY:,} scopes", among_many, f"among {FEW:,}", among_few, 1.3),
        (f"among {MANY:,} scopes", among_many, "an unscoped one", draws(few, "whole"), 1.5),
        ("in a range of 10,000", draws(few, "small", FEW), "the same", draws(few, "whole"), 1.5),
    ):
        report(f"{edition}: a draw {ours}", theirs, compare(timing, other, ROUNDS), target)


def main() -> None:
    if not built_versions():
        print("\nScopes in PostgreSQL: skipped, for the extension is not built")
        raise SystemExit(77)
    major = built_versions()[-1]
    print(f"\nScopes in PostgreSQL {major}")
    with ExtensionServer(major, SETTINGS) as server:
        few, many = server.new_session(), server.new_session()
        fill(few, many)
        upkeep(many)
        committed_draws(few, many, "extension")
        for db in few, many:
            server.psql(idmint("sql", "postgres", "--replace-extension").stdout, db.database)
        committed_draws(few.another(), many.another(), "plain SQL")


if __name__ == "__main__":
    main()
