"""pg_upgrade, which makes the extension's objects one by one instead of running its script."""

import contextlib

import pytest
from postgres_extension import ExtensionServer, Session, built_versions, plan, refused


@pytest.mark.parametrize("major", built_versions()[-1:], indirect=True)
def test_the_type_with_its_length_and_operators_is_carried_over(major):
    with (
        ExtensionServer(major) as old,
        contextlib.closing(ExtensionServer(major)) as new,
    ):
        old.execute("""CREATE EXTENSION idmint;
                       CREATE TABLE t (id idmint(16) PRIMARY KEY DEFAULT idmint_new());
                       INSERT INTO t DEFAULT VALUES;
                       CREATE VIEW joined AS SELECT id FROM t JOIN t u USING (id)""")
        before = old.execute("TABLE joined")
        new.upgrade_from(old)
        new.start()

        db = Session(new, "postgres")
        db.run("SET search_path = ''; SET enable_seqscan = off")
        query = "SELECT id FROM public.joined WHERE id = %s"
        assert db.rows(query, *before[0]) == before and "Index Cond" in plan(db, query, *before[0])
        with refused("22P02", "idmint(16)"):
            db.run("INSERT INTO public.t VALUES ('UNDEFINED')")
        with refused("22P02", "idmint_between"):
            db.run("DELETE FROM public.t WHERE id >= '20261220'")
