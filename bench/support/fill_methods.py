"""Ways to give a customer an unused number of 1..{size}. Each is safe for concurrent sessions."""

from typing import NamedTuple

from chart import AMBER, BLUE, GREEN, GREY, ORANGE, SKY

KEY = "000102030405060708090a0b0c0d0e0f"
CUSTOMER = "CREATE TABLE customer (number int PRIMARY KEY {}, name text)"
INSERT = "INSERT INTO customer (name) VALUES ('a name');"


class Method(NamedTuple):
    name: str
    colour: str
    dashes: str
    setup: str  # is timed; what it makes beside the table `customer` counts as storage
    add: str  # PL/pgSQL that adds one customer; it has `n`, `collisions`, `drawn` and `scattered`
    edition: str = ""  # of idmint, which is installed beforehand
    table: str = CUSTOMER.format("")


def _retry(name: str, dashes: str, candidate: str, colour: str = ORANGE) -> Method:
    # After a first collision it looks before it inserts, which is the cheaper way to fail.
    add = f"""
        LOOP
            drawn := {candidate};
            IF collisions = 0 OR NOT EXISTS (SELECT FROM customer WHERE number = drawn) THEN
                INSERT INTO customer VALUES (drawn, 'a name') ON CONFLICT DO NOTHING;
                EXIT WHEN FOUND;
            END IF;
            collisions := collisions + 1;
        END LOOP;"""
    return Method(name, colour, dashes, "CREATE EXTENSION pgcrypto", add)


# Vacuumed early and often: otherwise each take walks over the dead rows of all earlier ones.
SHUFFLED = """
    CREATE TABLE shuffled (row_id int, value int NOT NULL{flag})
        WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000,
              vacuum_index_cleanup = on);
    INSERT INTO shuffled
        SELECT row_number() OVER (ORDER BY random()), value FROM generate_series(1, {{size}}) value;
    CREATE UNIQUE INDEX ON shuffled (row_id){unused};
    ANALYZE shuffled"""
FIRST = "ctid = (SELECT ctid FROM shuffled{} ORDER BY row_id LIMIT 1 FOR UPDATE SKIP LOCKED)"
POP = f"DELETE FROM shuffled WHERE {FIRST.format('')} RETURNING value"
FLAG = f"UPDATE shuffled SET used = true WHERE {FIRST.format(' WHERE NOT used')} RETURNING value"
STRAIGHT = "WITH taken AS ({}) INSERT INTO customer SELECT value, 'a name' FROM taken;"
QUEUE = SHUFFLED.format(flag="", unused="")
FLAGGED = SHUFFLED.format(flag=", used bool NOT NULL DEFAULT false", unused=" WHERE NOT used")
POOL = f"SELECT idmint_pool_create('customers', 1, {{size}}, '{KEY}')"
POOLED = CUSTOMER.format("DEFAULT idmint_draw('customers')")

EXTENSION = Method("idmint extension", BLUE, "", POOL, INSERT, "extension", POOLED)
PLAIN = Method("idmint plain SQL", SKY, "", POOL, INSERT, "plain", POOLED)
POPPED = Method("shuffled table, straight in", GREEN, "6 3", QUEUE, STRAIGHT.format(POP))
SCATTERED = Method(
    "identity, scattered key",
    GREY,
    "6 3",
    "",
    "INSERT INTO customer (number, name) VALUES (scattered[n - first + 1], 'a name');",
    table=CUSTOMER.format(", id int GENERATED ALWAYS AS IDENTITY"),
)
IDENTITY = Method(
    "identity", GREY, "", "", INSERT, table=CUSTOMER.format("GENERATED ALWAYS AS IDENTITY")
)
OTHER_RANDOM = [
    _retry("retry, random()", "", "1 + floor(random() * {size})"),
    _retry(
        "retry, hash of a UUID",
        "6 3",
        "1 + (uuid_hash(gen_random_uuid())::bigint + 2147483648) % {size}",
    ),
    _retry(
        "retry, gen_random_bytes",
        "2 3",
        "1 + ('x' || encode(gen_random_bytes(4), 'hex'))::bit(32)::bigint % {size}",
    ),
    _retry("retry, growing range", "", "1 + floor(random() * least({size}, 2 * n + 100))", AMBER),
    Method(
        "shuffled table, via a variable",
        GREEN,
        "",
        QUEUE,
        f"{POP} INTO drawn; INSERT INTO customer VALUES (drawn, 'a name');",
    ),
    POPPED,
    Method("shuffled table, used flag", GREEN, "2 3", FLAGGED, STRAIGHT.format(FLAG)),
    PLAIN,
]
METHODS = [*OTHER_RANDOM, EXTENSION, SCATTERED, IDENTITY]
