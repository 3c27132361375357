"""Run by `manage.py test`. The database `default` is made with no migrations."""

import json
import pickle
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from unittest import mock

import idmint
from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import FieldError, ValidationError
from django.core.management import call_command
from django.db import (
    DatabaseError,
    IntegrityError,
    connection,
    connections,
    migrations,
    models,
    transaction,
)
from django.db.migrations.state import ProjectState
from django.forms import modelform_factory
from django.test import TestCase, TransactionTestCase
from django.urls import NoReverseMatch, reverse
from idmint.django import CodeField, CreatePool, IdField, PoolField, exclude_existing

from .models import GIFT, Customer, Member, Order, Tenant, Visit, Voucher

NOON = datetime(2020, 5, 1, 12, tzinfo=UTC)
TICK = timedelta(microseconds=1)


def rows(query, using="default"):
    with connections[using].cursor() as cursor:
        cursor.execute(query)
        return cursor.fetchall()


def count(what, pool="customers", using="default"):
    return rows(f"SELECT {what} FROM idmint_pools WHERE name = '{pool}'", using)[0][0]


def as_typed(id):
    return idmint.format(id).lower()


class Saving(TestCase):
    databases = {"default", "other"}

    def test_only_an_insert_uses_values(self):
        before = count("remaining")
        customer = Customer(name="Ada")
        customer.full_clean()
        form = modelform_factory(Customer, fields="__all__")({"name": "Bea"})
        self.assertEqual((list(form.fields), form.is_valid()), (["name"], True))
        self.assertEqual((customer.id, customer.number, count("remaining")), (None, None, before))
        with self.assertNumQueries(1):
            customer.save_without_historical_record()
        keys = customer.id, customer.number
        customer.save()
        self.assertEqual(Customer.objects.values_list("id", "number").get(), keys)
        self.assertEqual((len(customer.id), count("remaining")), (24, before - 1))

    def test_a_row_draws_from_its_own_database(self):
        before = [count("remaining", using=alias) for alias in ("default", "other")]
        Customer().save(using="other")
        Customer.objects.using("other").bulk_create([Customer(), Customer()])
        after = [count("remaining", using=alias) for alias in ("default", "other")]
        self.assertEqual(after, [before[0], before[1] - 3])

    def test_bulk_create_sets_the_keys(self):
        made = [Customer(name=str(i)) for i in range(30)] + [Customer(name="x", number=7)]
        Customer.objects.bulk_create(made, batch_size=20)
        stored = Customer.objects.order_by("id").values_list("id", "number", "name")
        self.assertEqual([(row.id, row.number, row.name) for row in made], list(stored))
        visits = Visit.objects.bulk_create([Visit(customer=row) for row in made])
        stored = Visit.objects.order_by("reference").values_list("pk", "reference", "customer")
        self.assertEqual([(row.pk, row.reference, row.customer_id) for row in visits], list(stored))

    def test_a_child_model_and_a_drawn_primary_key(self):
        member = Member.objects.create()
        visit = Visit(customer=member)
        visit.save()
        self.assertEqual(Visit.objects.get(pk=visit.number).customer.number, member.number)

    async def test_async(self):
        customer = await Customer.objects.acreate()
        self.assertEqual(await Customer.objects.aget(number=customer.number), customer)

    def test_given_values_are_tidied_and_excluded_only_on_request(self):
        code = idmint.CodeFormat(GIFT).write(5)
        with self.assertNumQueries(1):
            voucher = Voucher.objects.create(code=code.lower())
        self.assertEqual((voucher.code, count("excluded", "vouchers")), (code, 0))
        exclude_existing(Voucher)
        self.assertEqual(count("excluded", "vouchers"), 1)

    def test_an_upsert_gives_the_stored_rows_id(self):
        stored, again = Tenant.objects.create(name="north"), Tenant(name="north")
        by_name = {"unique_fields": ["name"], "update_fields": ["name"]}
        Tenant.objects.bulk_create([again], update_conflicts=True, **by_name)
        self.assertEqual(again.id, stored.id)

    def test_an_object_counts_as_saved_when_conflicts_are_ignored(self):
        (tenant,) = Tenant.objects.using("other").bulk_create([Tenant()], ignore_conflicts=True)
        tenant.name = "north"
        tenant.save()
        self.assertEqual(Tenant.objects.using("other").get(name="north"), tenant)

    def test_a_scope_and_a_history_in_a_database_with_no_migrations(self):
        order = Order.objects.create(tenant=Tenant.objects.create(), placed=NOON)
        self.assertRegex(order.history.get().code, r"^ORD-2020-\d{5}$")
        with self.assertRaisesMessage(ValidationError, "already exists"):
            Order(tenant=order.tenant, code=order.code.lower()).full_clean()

    def test_saving_again_after_a_rollback(self):
        with transaction.atomic():
            customer = Customer.objects.create()
            transaction.set_rollback(True)
        customer.save()
        self.assertNotEqual(Customer.objects.create().number, customer.number)

    def test_a_rollback_leaves_a_gap(self):
        with self.assertRaises(ZeroDivisionError), transaction.atomic():
            undone = Customer.objects.create()
            raise ZeroDivisionError
        self.assertNotEqual(Customer.objects.create().number, undone.number)

    def test_bad_values_are_refused(self):
        with self.assertRaises(idmint.BadIdError), transaction.atomic():
            Customer.objects.create(id="undefined")
        with self.assertRaises(idmint.BadCodeError), transaction.atomic():
            Voucher.objects.update(code="GIFT")
        with self.assertRaises(idmint.BadCodeError):
            CodeField("pins", "###").get_db_prep_save(12.0, connection)
        with self.assertRaisesMessage(TypeError, "takes no default"):
            IdField(default=idmint.new)
        with self.assertRaisesMessage(idmint.InvalidError, "neither a pool's name"):
            PoolField("a'b")
        with self.assertRaisesMessage(idmint.InvalidError, "either min and max, or code"):
            PoolField("p", min=1)

    def test_fixtures(self):
        Visit.objects.create(customer=Customer.objects.create(name="Ada"))
        Voucher.objects.create()
        call_command("dumpdata", "shop", output="dump.json", verbosity=0)
        old = idmint.CodeFormat(GIFT).write(5).lower()
        by_hand = [{"model": "shop.customer", "fields": {"name": "Bea"}}]
        by_hand += [{"model": "shop.voucher", "pk": 99, "fields": {"code": old}}]
        Path("by_hand.json").write_text(json.dumps(by_hand))
        for alias in ("default", "other"):
            with self.captureOnCommitCallbacks(using=alias, execute=True):
                call_command("loaddata", "dump.json", "by_hand.json", database=alias, verbosity=0)
        for model in (Visit, Voucher):
            self.assertCountEqual(model.objects.values(), model.objects.using("other").values())
        self.assertEqual(count("excluded", "vouchers", "other"), 2)
        self.assertIn(Customer.objects.using("other").get(name="Bea").number, range(10**5, 10**6))


class Finding(TestCase):
    def test_case_and_dashes_are_forgiven_in_both_lengths(self):
        for id in (idmint.new_at(NOON, "16"), None):
            customer = Customer.objects.create(id=id)
            visit = Visit.objects.create(customer=customer)
            typed = as_typed(customer.id)
            for lookup in ("pk", "id__iexact", "id__contains", "id__gte"):
                self.assertEqual(Customer.objects.get(**{lookup: typed}), customer)
            self.assertEqual(Customer.objects.get(id__istartswith=typed[:12]), customer)
            self.assertEqual(Customer.objects.get(id__in=[typed, "junk"]), customer)
            self.assertEqual(Visit.objects.get(customer=typed), visit)

    def test_a_search_keeps_the_dashes_of_a_prefix(self):
        field = IdField(layout="24,prefix=eu-ord-")
        self.assertEqual(field.search_term("EU-ord-0HPIS-DF"), "EU-ord-0HPISDF")
        self.assertEqual(field.search_term("eu-o"), "eu-o")
        self.assertEqual(field.search_term("S-D"), "SD")

    def test_a_code_must_match_in_its_random_places_too(self):
        voucher = Voucher.objects.create()
        self.assertEqual(Voucher.objects.get(code=voucher.code.lower().replace("-", "")), voucher)
        format = idmint.CodeFormat(GIFT)
        twins = {format.write(format.read(voucher.code)) for _ in range(3)} - {voucher.code}
        self.assertFalse(Voucher.objects.filter(code__in=twins))

    def test_bad_text_finds_nothing_and_has_no_order(self):
        Customer.objects.create()
        for text in ("junk", "", "\0", "\ud800", "x" * 1000):
            self.assertFalse(Customer.objects.filter(pk=text))
        for lookup in ({"id__gte": "2020-01-01"}, {"id__lt": NOON}, {"id__range": ("A", "B")}):
            with self.assertRaises(idmint.BadIdError):
                Customer.objects.filter(**lookup)

    def test_a_relation_refuses_a_bound_of_another_layout(self):
        member = Member.objects.create()
        visit = Visit.objects.create(customer=member)
        bound = idmint.bounds(NOON, NOON + TICK, "20")[0]
        for model, lookup in (
            (Visit, "customer_id__gte"),
            (Visit, "customer__gt"),
            (Member, "pk__lt"),
            (Customer, "member__lte"),
        ):
            for value in (bound, models.Value(bound), "2020-01-01"):
                with self.assertRaises(idmint.BadIdError):
                    model.objects.filter(**{lookup: value})
        for value in (member, as_typed(member.id), models.F("customer")):
            query = pickle.loads(pickle.dumps(Visit.objects.filter(customer__lte=value)))
            self.assertEqual(query.all().get(), visit)
        self.assertEqual(Member.objects.get(visit__gt=0), member)

    def test_by_time(self):
        ids = idmint.new_at(NOON - TICK), idmint.backfill(NOON, 0, "16"), idmint.new_at(NOON + TICK)
        for name, id in zip("abc", ids, strict=True):
            Visit.objects.create(customer=Customer.objects.create(id=id, name=name))
        for lookup, time, names in [
            ("gte", NOON, "bc"),
            ("gt", NOON, "c"),
            ("lt", NOON, "a"),
            ("lte", NOON, "ab"),
            ("range", (NOON, NOON), "b"),
            ("gte", datetime(2020, 5, 1, 21), "bc"),
            ("gte", "2020-05-01 21:00", "bc"),
            ("range", (date(1900, 1, 1), datetime.max.replace(tzinfo=UTC)), "abc"),
            ("gte", date(9000, 1, 1), ""),
            ("lt", date(2100, 1, 1), "abc"),
            ("gte", date(2100, 1, 1), ""),
        ]:
            found = Customer.objects.filter(**{f"id__time__{lookup}": time}).order_by("id")
            self.assertEqual("".join(row.name for row in found), names, (lookup, time))
        self.assertEqual(Visit.objects.filter(customer__id__time__gt=NOON).count(), 1)
        self.assertEqual(Visit.objects.filter(reference__time__lt=date(2100, 1, 1)).count(), 3)
        self.assertEqual(Customer.objects.exclude(id__time__range=(NOON, NOON)).count(), 2)
        with self.assertRaises(FieldError):
            list(Customer.objects.filter(id__time=NOON))

    def test_a_query_by_time_uses_the_index(self):
        query = Customer.objects.filter(id__time__range=(NOON, NOON + TICK))
        self.assertRegex(query.explain(), r"Index Cond: .*id.* >= |USING INDEX .*\(id>\? AND id<")

    def test_a_query_can_be_pickled(self):
        id = Customer.objects.create().id
        query = Customer.objects.filter(id__time__gt=NOON, id__lte=id, id__icontains=id)
        self.assertEqual(pickle.loads(pickle.dumps(query)).all().get().id, id)

    def test_time_order_in_a_danish_database(self):
        ids = [f"0{letters}".ljust(24, "0") for letters in ("AA", "AB", "ZZ")]
        for id in ids:
            Visit.objects.create(customer=Customer.objects.create(id=id))
        for model, field in ((Customer, "id"), (Visit, "customer_id")):
            self.assertEqual(list(model.objects.order_by(field).values_list(field, flat=True)), ids)
        if connection.vendor == "postgresql":
            self.assertEqual(rows("SELECT 'AA' > 'ZZ'"), [(True,)])


class Pages(TestCase):
    def test_forms(self):
        Form = modelform_factory(Voucher, fields=["code"])
        code = Form({"code": ""}).save().code
        self.assertIn("already exists", str(Form({"code": " - ".join(code.lower())}).errors))
        self.assertEqual(Form({"code": "GIFT"}).errors["code"].as_data()[0].code, "invalid")

    def test_both_lengths_in_forms_urls_and_searches(self):
        self.client.force_login(User.objects.create_superuser("admin"))
        home, field = "/admin/shop/customer/", IdField()
        for id in (idmint.new("16"), idmint.new()):
            typed = as_typed(id)
            self.assertEqual(field.clean(field.formfield().clean(typed), None), id)
            Customer(id=typed, name="Ada").full_clean()
            number = Customer.objects.create(id=typed).number
            self.assertContains(self.client.get(f"{home}{typed}/change/"), number)
            for term in (typed, typed[:19]):
                self.assertContains(self.client.get(home, {"q": term}), f"{id}/change/")
        with self.assertRaises(ValidationError):
            field.clean(idmint.new("20"), None)

    def test_the_admin(self):
        self.client.force_login(User.objects.create_superuser("admin"))
        home = "/admin/shop/customer/"
        self.assertContains(self.client.get(home + "add/"), "Number")
        reference = idmint.new("16")
        form = {"name": "Ada", "visit_set-TOTAL_FORMS": 1, "visit_set-INITIAL_FORMS": 0}
        form["visit_set-0-reference"] = idmint.format(reference).lower()
        self.assertRedirects(self.client.post(home + "add/", form), home)
        visit = Visit.objects.get()
        self.assertEqual(visit.reference, reference)
        id, number = visit.customer.id, visit.customer.number
        self.assertContains(self.client.get(home, {"q": as_typed(id)}), f"{id}/change/")
        self.assertContains(self.client.get(f"{home}{as_typed(id)}/change/"), number)
        self.assertEqual(self.client.get(home + "junk/change/").status_code, 302)
        form |= {"name": "Bea", "visit_set-INITIAL_FORMS": 1, "visit_set-0-number": visit.pk}
        self.assertRedirects(self.client.post(f"{home}{id}/change/", form), home)
        self.assertEqual(Customer.objects.values_list().get(), (id, number, "Bea"))

    def test_hidden_keys(self):
        voucher = Voucher.objects.create()
        code = idmint.Hider("vch_******,lower,check", settings.HIDING_KEY).hide(voucher.pk)
        self.assertEqual(reverse("voucher", args=[voucher.pk]), f"/vouchers/{code}")
        self.assertContains(self.client.get(f"/vouchers/{code}"), voucher.code)
        for other in (voucher.pk, code.upper(), code.replace("_", ""), f"{code}..."):
            self.assertEqual(self.client.get(f"/vouchers/{other}").status_code, 404)
        for bad in (-1, 27**6, code):
            with self.assertRaises(NoReverseMatch):
                reverse("voucher", args=[bad])


class Migrating(TransactionTestCase):
    # Emptying the shop's tables after each test would take longer than the test.
    available_apps = []

    def setUp(self):
        self.state = ProjectState()
        fields = [("id", IdField(primary_key=True)), ("old", models.IntegerField(null=True))]
        self.apply(migrations.CreateModel("Row", fields))
        self.addCleanup(self.apply, migrations.DeleteModel("Row"))
        self.rows().bulk_create(self.rows().model(old=old) for old in (1, 2, 3))

    def apply(self, *operations, direction="apply"):
        migration = migrations.Migration("step", "legacy")
        migration.operations = operations
        with connection.schema_editor() as editor:
            self.state = getattr(migration, direction)(self.state, editor)

    def rows(self):
        return self.state.apps.get_model("legacy", "Row").objects

    def test_added_fields_fill_the_rows(self):
        options = {"min": 1, "max": 10**6, "warn_below": 10, "grow_to": 10**7}
        self.apply(
            migrations.AddField("Row", "number", PoolField("added", **options)),
            migrations.AddField("Row", "key", IdField()),
            migrations.AddField("Row", "code", CodeField("added_codes", "A-######")),
        )
        keys = self.rows().values_list("number", "key", "code")
        self.assertEqual(len({key for row in keys for key in row}), 9)
        settings = [count(what, "added") for what in ("used", "warn_below", "grow_to")]
        self.assertEqual(settings, [3, 10, 10**7])

    def test_a_range_widens_at_both_ends_and_never_narrows(self):
        def field(low, high, **options):
            return "Row", "n", PoolField("wide", min=low, max=high, **options)

        self.apply(migrations.AddField(*field(10, 999999, grow_to=10**7)))
        self.apply(migrations.AlterField(*field(1, 1999999)))
        self.assertEqual(count("ranges", "wide"), "10..999999, 1000000..1999999, 1..9")
        self.assertIsNone(count("grow_to", "wide"))
        with self.assertRaisesMessage(DatabaseError, "exists"):
            self.apply(migrations.AlterField(*field(11, 1999999)))

    def test_a_draw_passes_over_given_and_changed_values(self):
        for name in ("first", "twin"):
            rows(f"SELECT idmint_pool_create('{name}', 1, 1000000, '{settings.HIDING_KEY}')")
        coming = [rows("SELECT idmint_draw('twin')")[0][0] for _ in range(6)]
        self.apply(migrations.AddField("Row", "n", PoolField("first", min=1, max=10**6)))
        row = self.rows().create(n=coming[3])
        self.rows().exclude(pk=row.pk).filter(n=coming[0]).update(n=coming[4])
        self.assertEqual(self.rows().create().n, coming[5])

    def test_a_scope_is_added_late_and_renamed(self):
        def in_(scope):
            return PoolField("seats", min=1, max=5, scope=scope)

        self.apply(
            migrations.AddField("Row", "seat", in_("team")),
            migrations.AddField("Row", "team", models.IntegerField(default=1)),
            migrations.AlterUniqueTogether("Row", {("seat", "team")}),
        )
        self.apply(
            migrations.RenameField("Row", "team", "club"),
            migrations.AlterField("Row", "seat", in_("club")),
            migrations.RenameField("Row", "seat", "place"),
            migrations.AlterField("Row", "club", models.BigIntegerField()),
            migrations.AlterModelTable("Row", "legacy_moved"),
            migrations.AlterField("Row", "old", models.BigIntegerField(null=True)),
        )
        self.rows().create(club=1)
        with connection.cursor() as cursor:
            cursor.execute("INSERT INTO legacy_moved (club) VALUES (1), (2)")
        self.assertEqual({row.place for row in self.rows().filter(club=1)}, {1, 2, 3, 4, 5})
        with self.assertRaises(IntegrityError):
            self.rows().update(place=None)
        self.apply(
            migrations.AlterUniqueTogether("Row", set()),
            migrations.RemoveField("Row", "club"),
            migrations.RemoveField("Row", "place"),
        )
        self.rows().create()

    def test_the_key_that_a_scope_refers_to_is_widened(self):
        self.apply(
            migrations.CreateModel("Till", [("id", IdField(layout="16", primary_key=True))]),
            migrations.AddField(
                "Row", "till", models.ForeignKey("Till", models.CASCADE, null=True)
            ),
        )
        till = self.state.apps.get_model("legacy", "Till").objects.create().id
        self.rows().update(till=till)
        self.apply(migrations.AddField("Row", "n", PoolField("tills", min=1, max=4, scope="till")))
        self.apply(migrations.AlterField("Till", "id", IdField(primary_key=True)))
        rows(f"INSERT INTO legacy_row (till_id) VALUES ('{till}') RETURNING 1")
        self.assertEqual({row.n for row in self.rows().all()}, {1, 2, 3, 4})

    def test_a_column_is_taken_over_by_scope(self):
        self.apply(migrations.AddField("Row", "team", models.CharField(default="a")))
        self.rows().create(team="a"), self.rows().create(team="b", old=4)
        self.apply(migrations.AlterField("Row", "old", PoolField("t", min=1, max=4, scope="team")))
        self.assertEqual(self.rows().filter(old=4).count(), 2)
        self.rows().filter(team="b").delete()
        self.assertEqual({self.rows().create(team="b").old for _ in range(3)}, {1, 2, 3})

    def test_a_date_with_no_field_is_today_in_the_projects_zone(self):
        field = CodeField("days", "D{yyyy}{mm}{dd}-######")
        with mock.patch("django.utils.timezone.now", lambda: NOON + timedelta(hours=3)):
            self.apply(migrations.AddField("Row", "code", field))
            self.assertRegex(self.rows().create().code, r"^D20200502-")

    def test_a_column_is_taken_over_as_in_release_0_2_0(self):
        field = migrations.AlterField("Row", "old", PoolField("old"))
        self.apply(field, CreatePool("old", 2, 10**6))
        self.assertEqual(count("excluded", "old"), 2)

    def test_old_codes_are_excluded_and_stay_the_keys_of_relations(self):
        code = migrations.AddField("Row", "code", models.CharField(null=True, unique=True))
        to_row = models.ForeignKey("Row", models.CASCADE, to_field="code", null=True)
        self.apply(code, migrations.AddField("Row", "parent", to_row))
        self.rows().filter(old=1).update(code="k123456")
        self.apply(migrations.AlterField("Row", "code", CodeField("keys", "K-######")))
        self.assertEqual((count("excluded", "keys"), count("used", "keys")), (1, 2))
        for parent in self.rows().all():
            child = self.rows().create(parent=parent)
            self.assertEqual(self.rows().get(parent=parent.code.lower()), child)

    def test_an_added_id_is_backfilled(self):
        self.apply(migrations.AddField("Row", "key", IdField(null=True)))
        for row in self.rows().filter(key=None):
            row.key = idmint.backfill(NOON, row.old)
            row.save()
        self.apply(migrations.AlterField("Row", "key", IdField()))
        self.rows().create()
        self.assertEqual(self.rows().filter(key__time__lte=NOON).count(), 3)

    def test_a_text_key_becomes_an_id(self):
        self.apply(
            migrations.AlterField("Row", "id", models.CharField(max_length=24, primary_key=True)),
            migrations.AlterField("Row", "id", IdField(primary_key=True)),
        )
        self.assertEqual(self.rows().create(), self.rows().latest("id"))

    def test_going_back_and_forth_keeps_the_pool(self):
        self.apply(CreatePool("kept", 1, 10**6))
        rows("SELECT idmint_draw('kept')")
        self.apply(CreatePool("kept", 1, 10**6), direction="unapply")
        self.apply(CreatePool("kept", 1, 10**6))
        self.assertEqual(count("used", "kept"), 1)
        self.apply(*[CreatePool("kept_codes", code="A-###")] * 2)
        for other in (CreatePool("kept", 1, 10**5), CreatePool("kept_codes", code="B-###")):
            with self.assertRaisesMessage(DatabaseError, "exists"):
                self.apply(other)

    def test_a_field_and_its_pool_must_agree_in_format(self):
        field = migrations.AddField("Row", "code", CodeField("unlike", "B-######"))
        with self.assertRaises(DatabaseError):
            self.apply(CreatePool("unlike", code="A-######"), field)
