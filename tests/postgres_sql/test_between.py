"""idmint_between, in both editions."""

import pytest
from postgres_editions import column_types
from postgres_extension import refused

TIMES = """unnest('{1970-01-01Z, 1975-01-01Z, 2012-05-21 15:24:08.821278Z,
                    2012-05-21 15:24:08.821279Z, 2026-01-01Z, 2085-11-09 15:00Z, 2085-11-11Z,
                    2090-01-01Z, 2128-03-30Z, 2300-01-01Z}'::timestamptz[])"""
OUTSIDE = "unnest('{-infinity, 1900-01-01, 9999-12-31, infinity}'::timestamptz[])"
ENDS = f"(SELECT {TIMES} UNION SELECT {OUTSIDE})"


@pytest.mark.parametrize(
    "layout",
    ["16", "24", "spoken", "time=3,unit=day,era,host=1,random=2,check", "time=12,host=6,random=6"],
)
def test_it_agrees_with_the_time_for_any_span(edition, db, layout):
    def rounded(time):
        return f"date_trunc('day', {time}, 'UTC')" if "day" in layout else time

    for kind in column_types(edition)[-2:]:
        db.run(
            f"""DROP TABLE IF EXISTS t; CREATE TABLE t (id {kind}, made timestamptz);
                INSERT INTO t SELECT idmint_at(made, key, '{layout}'), {rounded("made")}
                FROM {TIMES} made, unnest('{{0, 46655}}'::int[]) key"""
        )
        tried, inside, wrong = db.row(
            f"""SELECT count(*), count(*) FILTER (WHERE found), count(*) FILTER (WHERE found
                       IS DISTINCT FROM (made >= {rounded("a")} AND made < {rounded("b")}))
                FROM t, {ENDS} a(a), {ENDS} b(b),
                     LATERAL (SELECT idmint_between(id, a, b, '{layout}') AS found) f"""
        )
        assert (tried, wrong) == (20 * 14 * 14, 0) and inside > 500


def test_it_searches_the_index_and_the_planner_knows_how_many_rows(edition, db):
    for kind in column_types(edition):
        db.run(f"""DROP TABLE IF EXISTS t; CREATE TABLE t (id {kind} PRIMARY KEY);
                   INSERT INTO t SELECT idmint_at(now() - n * interval '1 h', n)
                   FROM generate_series(1, 2000) n; ANALYZE t; SET enable_seqscan = off""")
        query = "SELECT id FROM t WHERE idmint_between(id, now() - interval '200.5 h', now())"
        (plan,) = db.value(f"EXPLAIN (ANALYZE, FORMAT JSON) {query}")
        assert "Index Cond" in str(plan) and plan["Plan"]["Rows Removed by Filter"] == 0
        assert plan["Plan"]["Actual Rows"] == 200 and 150 < plan["Plan"]["Plan Rows"] < 250
        past_the_era = """SELECT FROM t
                          WHERE idmint_between(id, now() - interval '9.5 h', '2100-01-01')"""
        assert len(db.rows(past_the_era)) == 9
        assert "BitmapOr" in str(db.rows(f"EXPLAIN {past_the_era}"))


def test_null_and_another_layout(db):
    calls = "idmint_between(NULL, now(), now()), idmint_between(idmint_new(), NULL, now())"
    assert db.row(f"SELECT {calls}") == (None, None)
    with refused("22P02", "20 characters"):
        db.run("SELECT idmint_between(idmint_new('20'), '-infinity', 'infinity')")


@pytest.fixture
def icu(db):
    if not db.rows("SELECT FROM pg_collation WHERE collname = 'cs-x-icu'"):
        pytest.skip("this server was built without ICU")


@pytest.mark.parametrize("language", ["en", "cs", "da", "et"])
def test_a_collation_costs_at_most_the_index(db, icu, language):
    db.run(f"""CREATE TABLE t (id text COLLATE "{language}-x-icu" PRIMARY KEY);
               INSERT INTO t SELECT 'D657BHF6' || pair || '00Z000'
               FROM unnest('{{A9,AA,AB,CG,CH,CI,T0,Y0,Z0}}'::text[]) pair;
               SET enable_seqscan = off""")
    query = """SELECT substr(id, 9, 2) FROM t WHERE idmint_between(id,
                   idmint_time('D657BHF6A900Z000'), idmint_time('D657BHF6Z000Z000'))"""
    assert sorted(db.column(query)) == ["A9", "AA", "AB", "CG", "CH", "CI", "T0", "Y0"]
    assert ("Index Cond" in str(db.rows(f"EXPLAIN {query}"))) == (language == "en")


@pytest.mark.parametrize("edition", ["plain-15"], indirect=True)
def test_the_samples_judge_each_language_as_all_pairs_of_characters_do(db, icu):
    names = db.column("SELECT collname FROM pg_collation WHERE collname ~ '^[a-z]+-x-icu$'")
    db.run("""CREATE TABLE t AS SELECT a || b || c AS id
              FROM string_to_table('0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ', NULL) a,
                   string_to_table('0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ', NULL) b,
                   string_to_table('0Z', NULL) c""")
    query = """SELECT idmint_internal.sorts_ids('' COLLATE "{0}")
                      <> (array_agg(id ORDER BY id COLLATE "{0}")
                          = array_agg(id ORDER BY id COLLATE "C"))
               FROM t"""
    assert len(names) > 50 and [name for name in names if db.value(query.format(name))] == []


@pytest.mark.parametrize("edition", ["extension-15"], indirect=True)
@pytest.mark.parametrize("layout", ["public", "16,prefix=cus_"])
def test_a_prefix_and_the_safe_alphabet(edition, db, layout):
    for kind in column_types(edition):
        db.run(f"""DROP TABLE IF EXISTS t; CREATE TABLE t (id {kind} PRIMARY KEY, day int);
                   INSERT INTO t SELECT idmint_at(make_date(2026, 1, n), n, '{layout}'), n
                   FROM generate_series(1, 9) n""")
        query = "SELECT day FROM t WHERE idmint_between(id, '2026-01-07', %s, %s) ORDER BY day"
        assert db.column(query, "2026-01-09", layout) == [7, 8]
        assert db.column(query, "infinity", layout) == [7, 8, 9]
