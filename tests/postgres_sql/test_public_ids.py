"""The safe alphabet and prefixes, in both editions."""

import psycopg2
import pytest
from id_vectors import wrong_answers
from postgres_extension import refused
from postgres_server import SUPERUSER
from product import lines

CUSTOMER = "public,prefix=cus_"
ID = "cus_CQV2PWMPN82KZGHQ9CRM"


def test_the_vectors(db):
    queries = {
        "at": "SELECT idmint_at(%s::timestamptz, %s::bigint, %s)",
        "time": """SELECT to_char(idmint_time(%s::text, %s) AT TIME ZONE 'UTC',
                                  'YYYY-MM-DD"T"HH24:MI:SS.US"Z"')""",
        "format": "SELECT idmint_format(%s::text, %s)",
    }

    def answer(row):
        key = [row.key] if row.call == "at" else []
        try:
            return db.value(queries[row.call], row.text, *key, row.layout)
        except psycopg2.DataError:
            return "-"

    assert wrong_answers(answer, queries) == []


def test_new_ids_ascend_and_the_command_reads_them(db):
    ids = db.column(f"SELECT idmint_new('{CUSTOMER}') FROM generate_series(1, 300)")
    assert ids == sorted(set(ids))
    assert lines("convert", "--layout", CUSTOMER, "--to=plain", *ids) == ids


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("ord_" + ID[4:], "does not have the layout's prefix, 'cus_'"),
        (ID[:-1], "19 characters after the prefix, and the layout has 20"),
    ],
)
def test_a_bad_id_names_its_cause(db, text, cause):
    with refused("22P02", cause):
        db.value("SELECT idmint_time(%s::text, %s)", text, CUSTOMER)


@pytest.mark.parametrize(
    "layout", [CUSTOMER, "time=3,unit=day,era,random=2,alphabet=safe,prefix=z/"]
)
def test_between_searches_the_index(edition, db, layout):
    letters = len([c for c in db.value("SELECT idmint_floor(now(), %s)", layout) if c.isalnum()])
    typed = [f"idmint({letters})"] if edition.kind == "extension" else []
    for kind in ["text", "char(24)", *typed]:
        db.run(f"""DROP TABLE IF EXISTS t; CREATE TABLE t (id {kind} PRIMARY KEY);
                   INSERT INTO t SELECT idmint_at(make_timestamptz(year, 1, 1, 0, 0, 0, 'UTC'),
                                                  728, '{layout}')
                   FROM generate_series(2000, 2099) year; SET enable_seqscan = off""")
        query = "SELECT id FROM t WHERE idmint_between(id, %s, %s, %s)"
        for start, end, count in [
            ("2030-01-01Z", "2040-01-01Z", 10),
            ("2020-01-01Z", "infinity", 80),
            ("-infinity", "2010-01-01Z", 10),
            ("2040-01-01Z", "2030-01-01Z", 0),
        ]:
            assert len(db.rows(query, start, end, layout)) == count
        assert "Index Cond" in str(db.rows(f"EXPLAIN {query}", "2030-01-01", "2040-01-01", layout))


def test_host_codes_that_differ_stay_apart(db):
    superuser = db.another(SUPERUSER)

    def host_field(code):
        superuser.run(f"SET idmint.host_code = '{code}'")
        return superuser.value(f"SELECT substr(idmint_new('{CUSTOMER}'), 16, 4)")

    assert list(map(host_field, ["k7", "07", "00", "2B2B"])) == ["22K7", "2227", "2222", "2B2B"]
    for code, cause in [("27", "must start with another"), ("A7", "host"), ("BCDFG", "holds 4")]:
        with refused("22023", cause):
            host_field(code)
