"""What a database defines, for comparing two that should be alike."""

import re


def dump_of(db, *options):
    text = db.server.run("pg_dump", *options, db.server.uri(db.database)).stdout
    return re.sub(r"^\\(un)?restrict .*", "", text, flags=re.M)


def description(db):
    """All of a database's definitions, with those that pg_dump leaves to the extension."""
    functions = db.rows("""
        SELECT oid::regprocedure::text, pg_get_functiondef(oid), proowner::regrole,
               ARRAY(SELECT unnest(coalesce(proacl, acldefault('f', proowner)))::text ORDER BY 1),
               (SELECT count(*) FROM pg_depend WHERE objid = pg_proc.oid AND deptype = 'e')
        FROM pg_proc WHERE oid >= 16384 AND prokind = 'f'
          AND proname NOT IN ('host_seed', 'is_taken') ORDER BY 1""")
    members = db.column("""SELECT pg_describe_object(classid, objid, 0) FROM pg_depend
                           WHERE deptype = 'e' ORDER BY 1""")
    # The plain edition draws a host code for each database, and draws rewrite is_taken.
    dump = re.sub(r"(host_seed\(\) RETURNS.*\n.*\n *RETURN ).*", r"\1", dump_of(db, "-s"))
    dump = re.sub(r"CREATE FUNCTION idmint.is_taken.*?^--$", "", dump, flags=re.M | re.S)
    return sorted(dump.splitlines()), functions, members
