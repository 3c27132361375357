"""The type idmint."""

import io
import random
import string
import struct

import pytest
from postgres_extension import binary_copy, plan, refused

ID = "D657BHF6ZI6EZ3A2"
ALPHABET = string.digits + string.ascii_uppercase


def sample_ids(count):
    """IDs of every length, many of which share a long prefix or are a prefix of another."""
    chance = random.Random(5)
    ids = {"0", "00", "0" * 24, "Z" * 24, "Z" * 12, "Z" * 12 + "0"}
    while len(ids) < count:
        prefix = ("D657BHF6ZI6EZ3A2D657BHF6")[: chance.randrange(24)]
        ids.add(prefix + "".join(chance.choices(ALPHABET, k=chance.randint(1, 24 - len(prefix)))))
    ids = sorted(ids)
    chance.shuffle(ids)
    return ids


@pytest.fixture
def ids(db):
    """The IDs in the table t, sorted as C sorts them."""
    ids = sample_ids(5000)
    db.run("CREATE TABLE t AS SELECT unnest(%s::idmint[]) AS id", ids)
    return sorted(ids)


@pytest.mark.parametrize(
    "text",
    [ID, "d657-bhf6-zi6e-z3a2", " {D657 BHF6_ZI6E.z3a2}\n", "D657\u2013BHF6\u00a0ZI6E\u2014Z3A2"],
)
def test_input_ignores_case_and_delimiters(db, text):
    assert db.row("SELECT %s::idmint, %s::text::idmint::text", text, text) == (ID, ID)


def test_of_a_prefix_it_keeps_and_counts_the_letters(db):
    id, layout = "cus_CQV2PWMPN82KZGHQ9CRM", "public,prefix=cus_"
    db.run("CREATE TABLE t (id idmint(23)); INSERT INTO t VALUES (%s)", id)
    found = db.row("SELECT id::text, idmint_format(id, %s) FROM t WHERE id = %s", layout, id)
    assert found == ("CUS" + id[4:], "cus_CQV2P-WMPN8-2KZGH-Q9CRM")
    with refused("22P02", "exactly 23"):
        db.run("INSERT INTO t VALUES (idmint_new('public'))")


@pytest.mark.parametrize(
    ("text", "sqlstate", "cause"),
    [
        ("", "22P02", "no letter or digit"),
        ("---", "22P02", "no letter or digit"),
        ("," * 16, "22P02", "','"),
        (ID + "!", "22P02", "'!'"),
        ("D657BHF6Z\u01306EZ3A2", "22P02", "10"),
        ("A" * 25, "22001", "25 characters"),
        ("A" * 100_000, "22001", "100000 characters"),
    ],
    ids=range(7),
)
def test_bad_input_is_refused_with_the_cause(db, text, sqlstate, cause):
    with refused(sqlstate, cause):
        db.run("SELECT %s::idmint", text)
    if db.major >= 16:
        assert db.value("SELECT pg_input_is_valid(%s, 'idmint')", text) is False


def test_a_value_takes_16_bytes_in_a_form_that_never_changes(db):
    assert db.value("SELECT pg_column_size(%s::idmint)", "Z" * 24) == 16
    db.run("BEGIN; CREATE CAST (idmint AS uuid) WITHOUT FUNCTION")
    stored = db.value("SELECT uuid_send('1000000000009Z'::idmint::uuid)")
    first = 2 * 37**11 + sum(37**power for power in range(11))
    assert struct.unpack("=QQ", stored) == (first, 10 * 37**11 + 36 * 37**10)


def test_order_is_that_of_the_text_in_c(db, ids):
    assert db.column("SELECT id FROM t ORDER BY id") == ids
    assert db.column("SELECT id FROM t ORDER BY id DESC LIMIT 9") == ids[:-10:-1]
    db.run("SET work_mem = '64kB'")
    assert db.column("SELECT id FROM t ORDER BY id") == ids
    assert db.row("SELECT min(id), max(id) FROM t") == (ids[0], ids[-1])


@pytest.mark.parametrize("operator", ["=", "<>", "<", "<=", ">", ">="])
def test_operators_agree_with_text(db, ids, operator):
    assert db.value(
        f"""WITH s AS (SELECT id FROM t LIMIT 200)
            SELECT bool_and((a.id {operator} b.id) = (a.id::text COLLATE "C" {operator} b.id::text)
                        AND (NOT a.id {operator} b.id) = NOT (a.id::text COLLATE "C"
                                                              {operator} b.id::text))
            FROM s a, s b"""
    )


@pytest.mark.parametrize(
    ("locale", "earlier", "later"), [("cs", "CH", "CI"), ("da", "AA", "AB"), ("et", "Y0", "Z0")]
)
def test_order_ignores_the_collation_of_the_database(server, locale, earlier, later):
    if not server.execute("SELECT 1 FROM pg_collation WHERE collname = 'cs-x-icu'"):
        pytest.skip("this server was built without ICU")
    db = server.new_session(f"TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE '{locale}'")
    ids = [f"D657BHF6{part}6EZ3A2" for part in (earlier, later)]
    db.run('CREATE TABLE t (id idmint, documented text COLLATE "C", plain text)')
    db.run("INSERT INTO t SELECT id, id, id FROM unnest(%s) id", ids)
    assert db.column("SELECT id FROM t ORDER BY plain") == ids[::-1]
    assert db.column("SELECT id FROM t ORDER BY id") == ids
    assert db.column("SELECT id FROM t ORDER BY documented") == ids


@pytest.mark.parametrize(
    "index",
    [
        "btree (id)",
        "hash (id)",
        "brin (id) WITH (pages_per_range = 1)",
        "brin (id idmint_minmax_multi_ops) WITH (pages_per_range = 1)",
    ],
)
def test_indexes_find_rows(db, ids, index):
    db.run(f"CREATE INDEX built ON t USING {index}; SET enable_seqscan = off")
    db.run("INSERT INTO t SELECT * FROM t")
    query = "SELECT id FROM t WHERE id = %s"
    assert "built" in plan(db, query, ID)
    for id in ids[::250]:
        assert db.column(query, id.lower()) == [id, id]
    if "hash" not in index:
        query = "SELECT count(*) FROM t WHERE id > %s AND id <= %s"
        assert "built" in plan(db, query, ids[100], ids[400])
        assert db.value(query, ids[100], ids[400]) == 600


def test_operator_classes_are_valid(db):
    query = "SELECT amvalidate(oid) FROM pg_opclass WHERE opcintype = 'idmint'::regtype"
    assert db.column(query) == [True] * 4


def test_btree_deduplicates_and_serves_min_and_max(db):
    db.run("CREATE TABLE t AS SELECT %s::idmint AS id FROM generate_series(1, 20000)", ID)
    db.run("CREATE INDEX small ON t (id); ANALYZE t")
    db.run("CREATE INDEX large ON t (id) WITH (deduplicate_items = off)")
    assert db.value("SELECT pg_relation_size('large') > 3 * pg_relation_size('small')")
    assert plan(db, "SELECT min(id), max(id) FROM t").count("Index Only Scan") == 2


def test_primary_key_is_no_larger_than_on_ascending_uuids(db):
    db.run("""CREATE TABLE t (id idmint PRIMARY KEY DEFAULT idmint_new(), u uuid UNIQUE);
              INSERT INTO t (u) SELECT lpad(n::text, 32, '0')::uuid
              FROM generate_series(1, 20000) n""")
    assert db.value("SELECT pg_relation_size('t_pkey') <= pg_relation_size('t_u_key')")


@pytest.mark.parametrize("plans", ["force_custom_plan", "force_generic_plan"])
@pytest.mark.parametrize("kind", ["unknown", "text", "varchar", "bpchar"])
def test_parameters_of_text_types_use_the_index(db, ids, kind, plans):
    db.run(f"ALTER TABLE t ADD PRIMARY KEY (id); ANALYZE t; SET plan_cache_mode = {plans}")
    first, second = ids[7], ids[8]
    array = "unknown" if kind == "unknown" else kind + "[]"
    for types, condition, values in [
        (f"{kind}, {kind}", "id = $1 OR $2 = id", (first.lower(), second + "-")),
        (f"{kind}, {kind}", "id IN ($1, $2)", (first.lower(), second)),
        (f"{kind}, {kind}", "id BETWEEN $1 AND $2", (first.lower(), second.lower())),
        (array, "id = ANY ($1)", (f"{{{first.lower()},{second}}}",)),
    ]:
        db.run(f"DEALLOCATE ALL; PREPARE q({types}) AS SELECT id FROM t WHERE {condition}")
        call = f"EXECUTE q({', '.join(['%s'] * len(values))})"
        assert "Index Cond" in plan(db, call, *values)
        assert sorted(db.column(call, *values)) == [first, second]


def test_comparisons_of_other_text_types_keep_their_meaning(db):
    for left in ("", "::text", "::varchar", "::bpchar", "::name"):
        for right in ("", "::text", "::varchar", "::bpchar", "::name"):
            assert db.value(f"SELECT 'a!'{left} <> 'A!'{right}")
        assert db.value(f"SELECT max('a!'{left})") == "a!"


@pytest.mark.parametrize("join", ["Hash", "Merge"])
def test_joins_with_text(db, ids, join):
    typed = "CASE WHEN id::text ~ '[0-9]' THEN lower(id::text) ELSE id::text END"
    db.run(f"CREATE TABLE u AS SELECT {typed} AS id FROM t; SET enable_nestloop = off")
    db.run(f"SET enable_{'merge' if join == 'Hash' else 'hash'}join = off")
    query = "SELECT count(*) FROM t JOIN u ON t.id = u.id"
    assert f"{join} Join" in plan(db, query)
    assert db.value(query) == len(ids)


def test_char_columns_convert_and_refer(db):
    db.run("""CREATE TABLE t (id char(16) PRIMARY KEY DEFAULT idmint_new());
              INSERT INTO t VALUES (%s::idmint);
              ALTER TABLE t ALTER id TYPE idmint;
              CREATE TABLE child (parent char(20));
              INSERT INTO child SELECT COALESCE(id, idmint_new()) FROM t;
              INSERT INTO t DEFAULT VALUES""", ID)  # fmt: skip
    assert db.column("SELECT id FROM t JOIN child ON id = parent") == [ID]
    with refused("22001"):
        db.run("INSERT INTO child VALUES (%s::idmint)", "A" * 21)
    db.run("ALTER TABLE child ALTER parent TYPE idmint, ADD FOREIGN KEY (parent) REFERENCES t")
    with refused("23503"):
        db.run("DELETE FROM t")


def test_hash_partitions_share_the_rows(db, ids):
    db.run("CREATE TABLE p (id idmint) PARTITION BY HASH (id)")
    for n in range(2):
        db.run(f"CREATE TABLE p{n} PARTITION OF p FOR VALUES WITH (MODULUS 2, REMAINDER {n})")
    db.run("INSERT INTO p SELECT * FROM t")
    assert 2300 < db.value("SELECT count(*) FROM p0") < 2700
    assert db.column("SELECT id FROM p WHERE id = %s", ids[9]) == [ids[9]]


def test_binary_form_round_trips(db, ids):
    assert bytes(db.value("SELECT idmint_internal.id_send(%s)", ID.lower())) == ID.encode()
    data = io.BytesIO()
    db.cursor.copy_expert("COPY t TO STDOUT (FORMAT binary)", data)
    data.seek(0)
    db.cursor.copy_expert("TRUNCATE t; COPY t FROM STDIN (FORMAT binary)", data)
    assert db.column("SELECT id FROM t ORDER BY id") == ids


@pytest.mark.parametrize(
    ("field", "sqlstate"),
    [(b"", "22P02"), (b"D657\0BHF6", "22P02"), (b"\xff" * 16, "22P02"), (b"A" * 25, "22001")],
)
def test_bad_binary_input_is_refused(db, field, sqlstate):
    db.run("CREATE TABLE t (id idmint)")
    with refused(sqlstate, "type idmint"):
        db.cursor.copy_expert("COPY t FROM STDIN (FORMAT binary)", binary_copy(field))
