"""The PostgreSQL extension and the plain SQL edition, against what the server has built in."""

from collections.abc import Callable
from itertools import count

from measure import compare, nanoseconds_each, report, size_factor
from postgres_extension import ExtensionServer, Session, built_versions
from product import idmint

SIZE = size_factor(__doc__)
ROUNDS = 5 if SIZE >= 1 else 1
# The server's defaults, in place of the tests' shortcuts.
SETTINGS = {"fsync": "on", "shared_buffers": "128MB", "autovacuum": "on"}
RESERVE = "idmint.reserve(current_user, %s, NULL, false, 1, {most}, 0, NULL, NULL)"
names = (f"name_{number}" for number in count())


def scaled(rows: int) -> int:
    return max(1, int(rows * SIZE))


def new_pool(db: Session, size: int, start: int = 1_000_000) -> str:
    """The call that draws from a new pool."""
    name = next(names)
    db.run("SELECT idmint_pool_create(%s, %s, %s)", name, start, start + size - 1)
    return f"idmint_draw('{name}')"


def new_sequence(db: Session) -> str:
    name = next(names)
    db.run(f"CREATE SEQUENCE {name}")
    return f"nextval('{name}')"


def calls(db: Session, call: str, rows: int) -> Callable[[], float]:
    query = f"SELECT count({call}) FROM (SELECT generate_series(1, {rows})) AS numbers"
    return lambda: nanoseconds_each(lambda: db.run(query), rows)


def bulk_insert(db: Session, default: str, rows: int) -> Callable[[], float]:
    """The column has an index, so a draw looks at it."""
    table = next(names)
    db.run(f"CREATE TABLE {table} (number bigint UNIQUE DEFAULT {default})")

    def timed() -> float:
        db.run(f"TRUNCATE {table}")
        statement = f"INSERT INTO {table} SELECT FROM generate_series(1, {rows})"
        return nanoseconds_each(lambda: db.run(statement), rows)

    return timed


def new_ids(db: Session) -> None:
    for theirs in ["gen_random_uuid()", *(["uuidv7()"] if db.major >= 18 else [])]:
        timings = calls(db, "idmint_new()", scaled(1_000_000)), calls(db, theirs, scaled(200_000))
        report("idmint_new()", theirs, compare(*timings, ROUNDS), 4, as_speed=True)


def draws(db: Session, edition: str, rows: int) -> None:
    sequence = new_sequence(db)
    for name, work in (("in a bulk insert", bulk_insert), ("alone", calls)):
        found = compare(work(db, new_pool(db, 9_000_000), rows), work(db, sequence, rows), ROUNDS)
        report(f"{edition}: a draw {name}", "nextval()", found)


def released_values(db: Session, edition: str, with_client: bool) -> None:
    """Single draws from two pools that have only released values left. A client's is its call."""
    few, many, rows = max(10, scaled(2_000)), max(10, scaled(200_000)), scaled(100)

    def pool_with(released: int) -> str:
        name = next(names)
        db.run("SELECT idmint_pool_create(%s, 1, 1048576)", name)
        db.run(f"SELECT {RESERVE.format(most=1048576)}", name)
        indices = list(range(0, 2 * released, 2))
        db.run("SELECT idmint.release_indices(current_user, %s, NULL, %s)", name, indices)
        return name

    def singly(call: str, name: str) -> Callable[[], float]:
        def draw() -> None:
            for _ in range(rows):
                db.run(f"SELECT {call}", name)

        return lambda: nanoseconds_each(draw, rows)

    pools = pool_with(many), pool_with(few)
    ways = [(edition, "idmint_draw(%s)")]
    ways += [("client", RESERVE.format(most=1))] * with_client
    for way, call in ways:
        db.run("BEGIN")  # or the wait for the disk would hide the draws' own time
        found = compare(singly(call, pools[0]), singly(call, pools[1]), ROUNDS)
        db.run("COMMIT")
        report(f"{way}: one of {many:,} released", f"one of {few:,}", found, 1.5)


def plain_draws(db: Session) -> None:
    rows = scaled(5_000), scaled(200_000)
    small, large = new_pool(db, 10_000), new_pool(db, 1_000_000)
    for call in (small, large):
        db.run(f"SELECT {call}")  # the first draw from a small range makes a table
    found = compare(calls(db, small, min(rows[0], 1_500)), calls(db, large, rows[0]), ROUNDS)
    report("a plain SQL draw in a range of 10,000", "one in a million", found, 5)
    timings = calls(db, "idmint_new()", scaled(20_000)), calls(db, "gen_random_uuid()", rows[1])
    report("a plain SQL ID", "gen_random_uuid()", compare(*timings, ROUNDS), 8)


def codes(db: Session, edition: str, rows: int) -> None:
    """Each against a draw of a number from a range as large as the format's."""
    key = "00" * 16
    for code_format in ("#########,check=luhn", "GIFT-****-****-????-???,check"):
        name = next(names)
        db.run("SELECT idmint_code_pool_create(%s, %s)", name, code_format)
        size = db.value("SELECT size FROM idmint_pools WHERE name = %s", name)
        bare = calls(db, new_pool(db, size, start=0), rows)
        draw = f"idmint_draw_code('{name}')"
        found = compare(calls(db, draw, rows), bare, ROUNDS)
        report(f"{edition}: a code of {code_format}", "a number", found, None)

    # The series keeps the planner from working a call out just once.
    varying = "left(generate_series::text, 0)"
    code = db.value(f"SELECT {draw}")
    hider = next(names)
    db.run("SELECT idmint_hider_create(%s, 'cus_********,lower,check', %s)", hider, key)
    for name, call in {
        "idmint_code()": f"idmint_code({varying} || '{code}', '{code_format}')",
        "idmint_hide()": f"idmint_hide(generate_series, '{hider}')",
    }.items():
        report(f"{edition}: {name}", "a number", compare(calls(db, call, rows), bare, ROUNDS), None)


def main() -> None:
    if not built_versions():
        print("\nPostgreSQL: skipped, for the extension is not built")
        raise SystemExit(77)
    major = built_versions()[-1]
    print(f"\nPostgreSQL {major}")
    with ExtensionServer(major, SETTINGS) as server:
        db = server.new_session()
        new_ids(db)
        draws(db, "extension", scaled(100_000))
        released_values(db, "extension", with_client=True)
        codes(db, "extension", scaled(50_000))

        plain = server.new_session(extension=False)
        server.psql(idmint("sql", "postgres").stdout, plain.database)
        draws(plain, "plain SQL", scaled(10_000))
        plain_draws(plain)
        released_values(plain, "plain SQL", with_client=False)
        codes(plain, "plain SQL", scaled(1_000))


if __name__ == "__main__":
    main()
