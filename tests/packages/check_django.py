"""Django, as a shop with several tenants that has nothing of idmint but the wheel."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from frameworks import edit, examples, in_database, serve_with_no_repeat, use
from frameworks import server as server
from postgres_extension import installation_with_extension
from postgres_server import PostgresServer
from product import ROOT, run

HERE = Path(__file__).parent
OLD = HERE / "from_0.2.0"
VOUCHER = 'CodeField("vouchers", GIFT, editable=True)'
OLD_VOUCHER = "models.CharField(max_length=40, unique=True)"


@pytest.fixture(autouse=True)
def release(request, packages, monkeypatch):
    name = getattr(request, "param", "django61")
    use(name, packages, monkeypatch)
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "settings")
    return name


def use_database(server, monkeypatch, name="shop", role="shop"):
    def database(name):
        if server:
            place = {"HOST": server.host, "USER": role, "CONN_MAX_AGE": 60}
            return {"ENGINE": "django.db.backends.postgresql", "NAME": name, **place}
        options = {"timeout": 100, "init_command": "PRAGMA synchronous = OFF"}
        return {"ENGINE": "django.db.backends.sqlite3", "NAME": name + ".db", "OPTIONS": options}

    databases = {"default": database(name) | {"TEST": {"MIGRATE": False}}}
    monkeypatch.setenv("SHOP_DATABASES", json.dumps(databases | {"other": database("other")}))


def django_settings(server, monkeypatch):
    shutil.copytree(HERE / "django", ".", dirs_exist_ok=True)
    use_database(server, monkeypatch)


def small_project(server, monkeypatch, models):
    django_settings(server, monkeypatch)
    for unused in ("admin.py", "tests.py"):
        Path("shop", unused).unlink()
    Path("settings.py").write_text(
        Path("settings.py").read_text() + "INSTALLED_APPS, MIDDLEWARE = ['shop'], []\n"
    )
    Path("shop/urls.py").write_text("urlpatterns = []")
    Path("shop/models.py").write_text(models)


def manage(*arguments):
    return run("python", "manage.py", *arguments)


def refusal(*arguments):
    result = subprocess.run(["python", "manage.py", *arguments], capture_output=True, text=True)
    assert result.returncode == 1, result.stdout
    return result.stderr


def in_django(program):
    return manage("shell", "-v0", "-c", program)


def django_value(query):
    program = f"print(connection.cursor().execute({query!r}).fetchone()[0])"
    return in_django(f"from django.db import connection; {program}").strip()


def let_web_serve(server, database):
    if server:
        rights = "ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT ALL ON TABLES TO web"
        server.execute(rights, database=database, user="shop")


@pytest.mark.parametrize("release", ["django52", "django61"], indirect=True)
def test_the_shop(release, server, monkeypatch):
    django_settings(server, monkeypatch)
    if server:
        server.execute("CREATE ROLE web LOGIN")
        server.execute("CREATE DATABASE copy", user="shop")
    let_web_serve(server, "shop")
    edit("shop/models.py", VOUCHER, OLD_VOUCHER)
    manage("makemigrations", "shop")
    manage("migrate")
    for code in ("gift7kwmq9xdx", "SUMMER2019", "A VERY LONG CODE FROM THE FIRST YEAR"):
        in_database(server, f"INSERT INTO shop_voucher (code, spent) VALUES ('{code}', false)")
    edit("shop/models.py", OLD_VOUCHER, VOUCHER)
    manage("makemigrations", "shop")
    manage("migrate")
    manage("test", "--parallel=2")

    use_database(server, monkeypatch, role="web")
    run("python", "serve.py", "Serving")
    manage("dumpdata", "shop", "--output=shop.json")
    if release == "django61":
        serve_with_no_repeat("wsgi")

    let_web_serve(server, "copy")
    use_database(server, monkeypatch, "copy")
    manage("migrate")
    manage("loaddata", "shop.json")
    use_database(server, monkeypatch, "copy", "web")
    run("python", "serve.py", "AfterLoading")
    if release == "django52":
        use_database(server, monkeypatch, "copy")
        assert "No changes" in manage("makemigrations", "--check")
        manage("migrate", "shop", "zero")


MODELS = """
from django.db import models
from idmint.django import CodeField, IdField, PoolField

class Row(models.Model):
    id = IdField(primary_key=True)
"""
CHANGES = [
    ('PoolField("a", min=10, max=99)', 'PoolField("a", min=1, max=999)', None),
    ('PoolField("b", min=10, max=99)', 'PoolField("b", min=11, max=999)', "can only widen"),
    ('PoolField("c", min=10, max=99)', 'PoolField("c2", min=99, max=999)', "could issue again"),
    ('PoolField("d", min=10, max=99)', 'PoolField("d2", min=100, max=999)', None),
    ('PoolField("e", min=1, max=9, scope="id")', 'PoolField("e", min=1, max=9)', "with scopes"),
    ('CodeField("f", "F#", scope="id")', 'CodeField("f", "F#", scope="team")', "scopes by 'id'"),
    ('CodeField("g", "G-###")', 'CodeField("g", "G-####")', "issues codes as 'G-###'"),
    ('CodeField("h", "H-###")', 'CodeField("h2", "h.#**")', "could issue again"),
    ('CodeField("i", "I-###")', 'CodeField("i2", "J-###")', None),
    ('CodeField("j", "J-###")', 'CodeField("j2", "J-####")', None),
    ("models.IntegerField()", 'CodeField("k", "K#", scope="nobody")', "must be a field"),
    ("models.IntegerField()", 'CodeField("l", "L{yy}#", date="team")', "must be a DateField"),
    ("models.IntegerField()", 'PoolField("d2", min=100, max=200)', "in another way"),
]


def test_the_check_refuses_changes_that_could_repeat(monkeypatch):
    def models(side):
        fields = [f"    f{place} = {change[side]}\n" for place, change in enumerate(CHANGES)]
        return MODELS + "    team = models.IntegerField()\n" + "".join(fields)

    small_project(None, monkeypatch, models(0))
    manage("makemigrations", "shop")
    assert "idmint_pool_create('a', 10, 99" in manage("sqlmigrate", "shop", "0001")
    Path("shop/models.py").write_text(models(1))
    errors = dict(re.findall(r"shop.Row.f(\d+): (.*)", refusal("makemigrations")))
    assert "Row.f12 declares" in errors.pop("3")
    for place, (_, _, reason) in enumerate(CHANGES):
        assert reason in errors[str(place)] if reason else str(place) not in errors


def test_ids_alone_have_a_default_and_migrate_finds_a_forgotten_pool(monkeypatch):
    small_project(None, monkeypatch, MODELS)
    manage("makemigrations", "shop")
    manage("migrate")
    assert django_value("INSERT INTO shop_row DEFAULT VALUES RETURNING length(id)") == "24"
    edit("shop/models.py", "True)", 'True)\n    number = PoolField("rows")')
    in_database(None, "DELETE FROM shop_row")
    manage("makemigrations", "shop")
    assert "give its PoolField a min and a max" in refusal("migrate")


def test_ids_need_no_right_to_install_and_the_extension_is_taken(monkeypatch):
    with PostgresServer(installation_with_extension("15")) as server:
        server.execute("CREATE ROLE shop LOGIN")
        server.execute("CREATE DATABASE shop")
        server.execute("GRANT CREATE ON SCHEMA public TO shop", database="shop")
        small_project(server, monkeypatch, MODELS)
        manage("makemigrations", "shop")
        manage("migrate")
        assert in_django("print(len(Row.objects.create().id))") == "24\n"
        server.execute("ALTER DATABASE shop OWNER TO shop")
        server.execute("CREATE EXTENSION idmint", database="shop")
        edit("shop/models.py", "True)", 'True)\n    n = PoolField("n", min=1, max=2, scope="id")')
        manage("makemigrations", "shop")
        manage("migrate")
        assert django_value("INSERT INTO shop_row (id) VALUES ('A') RETURNING n") in ("1", "2")


def old_django_project(server, monkeypatch):
    small_project(server, monkeypatch, (OLD / "django_models.py").read_text())
    shutil.copy(OLD / "django_migration.txt", "shop/migrations/0001_initial.py")
    manage("migrate", "shop")
    in_database(server, (OLD / "rows.sql").read_text())


DJANGO_RETENTION = """
new = Customer.objects.create()
Customer.objects.filter(id__time__lt="2025-01-01").delete()
print([(len(row.id), row.number == 2026) for row in Customer.objects.order_by("id")])"""
RETAINED = "[(20, True), (20, False)]\n"


def test_django_fields_keep_the_layout_20_of_their_migrations(server, monkeypatch):
    old_django_project(server, monkeypatch)
    assert "No changes" in manage("makemigrations", "--check")
    assert in_django(DJANGO_RETENTION) == RETAINED
    assert django_value("SELECT warn_below FROM idmint_pools") == "0"
    program = """
from django.core.exceptions import ImproperlyConfigured
from django.db.models import Max
from idmint.django import IdField
for layout in ("20", None):
    rows = Customer.objects.annotate(last=Max("id", output_field=IdField(layout=layout)))
    try:
        print(rows.filter(last__time__lt="2025-01-01").count())
    except ImproperlyConfigured as error:
        print(error)"""
    assert re.match(r"0\n.* must name its layout", in_django(program))

    edit(
        "shop/models.py",
        "class Line(models.Model):",
        "class Line(models.Model):\n    key = IdField(null=True)",
    )
    edit("shop/models.py", 'layout="16", ', "")
    edit("shop/models.py", '"customers"', '"customers", min=100000, max=9999999')
    manage("makemigrations", "shop")
    (migration,) = Path("shop/migrations").glob("0002*.py")
    assert re.findall(r"layout='(\d+)'", migration.read_text()) == ["24", "24"]
    manage("migrate", "shop")
    program = """
Line.objects.create(order=Order.objects.create(customer=Customer.objects.first()))
Line.objects.create(order=Order.objects.get(id__time__lt="2026-07-01"))
lines = Line.objects.filter(order__id__time__gte="2026-06-01").order_by("order")
print([(len(line.order.id), len(line.key)) for line in lines])"""
    assert in_django(program) == "[(16, 24), (24, 24)]\n"
    assert django_value("SELECT ranges FROM idmint_pools") == "100000..999999, 1000000..9999999"

    edit("shop/models.py", "Customer", "Client")
    assert "Rename model Customer" in run("python", "manage.py", "makemigrations", input="y\n")
    manage("migrate", "shop")
    assert in_django("print(len(Client.objects.create().id))") == "20\n"


def test_django_refuses_a_column_in_20_that_no_migration_tells_of(server, monkeypatch):
    old_django_project(server, monkeypatch)
    program = """
import idmint
from django.core.exceptions import ImproperlyConfigured
rows, (bound, _) = Customer.objects, idmint.bounds("2025-01-01", "2026-01-01")
by_time, by_bound = rows.filter(id__time__lt="2025-01-01"), rows.filter(id__lt=bound)
by_relation = Order.objects.filter(customer_id__lt=bound)
for work in (rows.create, by_time.delete, by_bound.delete, by_relation.delete):
    try:
        work()
    except ImproperlyConfigured as error:
        print(error)"""
    edit("shop/models.py", "IdField(primary_key", 'IdField(layout="24", primary_key')
    manage("makemigrations", "shop")
    manage("migrate", "shop")
    assert in_django(program).count('write IdField(layout="20"') == 4
    edit("shop/models.py", 'layout="24", ', "")
    shutil.rmtree("shop/migrations")
    assert in_django(program).count('write IdField(layout="20"') == 4
    edit("shop/models.py", "IdField(primary_key", 'IdField(layout="20", primary_key')
    assert in_django(DJANGO_RETENTION) == RETAINED


def test_the_benchmark(packages):
    environment = os.environ | {"IDMINT_DIST": str(packages("python", "linux-x64"))}
    benchmark = [ROOT / "bench/python", ROOT / "bench/frameworks.py", "--size", 0.001]
    assert run(*benchmark, env=environment).count("; target") == 9


def test_the_guide(monkeypatch):
    model, orders, queries, urls = examples("django.md")
    monkeypatch.delenv("DJANGO_SETTINGS_MODULE")
    run("django-admin", "startproject", "project", ".")
    manage("startapp", "shop")
    with open("project/settings.py", "a") as settings:
        settings.write(f"INSTALLED_APPS += ['shop']\nHIDING_KEY = '{'ab' * 16}'\n")
    Path("shop/models.py").write_text(f"from django.db import models\n{model}\n{orders}")
    Path("project/urls.py").write_text(
        "from django.conf import settings\n"
        "from django.http import HttpResponse\n"
        "from django.urls import path, register_converter\n"
        f"def detail(request, pk): return HttpResponse(pk)\n{urls}"
    )
    manage("makemigrations", "shop")
    manage("migrate", "shop")
    program = f"""
import datetime, django.urls
last_week = datetime.datetime.now(datetime.UTC) - datetime.timedelta(days=7)
Customer.objects.create(id="D657BHF6ZI6EZ3A2K9QXM4TB"), Customer.objects.create()
found, recent, ordered = map(eval, {queries.splitlines()!r})
url = django.urls.reverse(django.urls.get_resolver().url_patterns[0].callback, args=[42])
print(found.number, found.card, recent.exists(), len(ordered), url, django.urls.resolve(url).kwargs)
"""
    printed = manage("shell", "-v0", "-c", program)
    assert re.fullmatch(r"\d{6} C-\w{4}-\w{5} True 2 /orders/ord_\w{9} \{'pk': 42\}\n", printed)
