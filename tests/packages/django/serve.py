"""A day in the shop, on its real database and as the role that only serves: serve.py CLASS."""

import unittest
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import django
import idmint

django.setup()

from django.db import IntegrityError, connection, transaction  # noqa: E402
from django.test import Client  # noqa: E402
from idmint.django.fields import day_of  # noqa: E402
from shop.models import Customer, Order, Tenant, Visit, Voucher  # noqa: E402

OLD_CODES = ["gift7kwmq9xdx", "SUMMER2019", "A VERY LONG CODE FROM THE FIRST YEAR"]
# In Tokyo it is 2031 by then.
NEW_YEAR = datetime(2030, 12, 31, 16, tzinfo=UTC)


def send(method, path, **body):
    return getattr(Client(), method)(f"/api/{path}/", body, content_type="application/json")


def raw(statement, *parameters):
    with connection.cursor() as cursor:
        cursor.execute(statement, parameters)


class Serving(unittest.TestCase):
    def test_each_tenant_and_year_has_the_whole_range(self):
        for name in ("north", "south"):
            tenant = Tenant.objects.create(name=name)
            Order.objects.create(tenant=tenant, ticket=7)
            made = send("post", "orders", tenant=idmint.format(tenant.id), placed=NEW_YEAR)
            self.assertRegex(made.json()["code"], r"^ORD-2031-\d{5}$")
            insert = "INSERT INTO shop_order (tenant_id, placed) VALUES (%s, '2019-06-01 12:00:00')"
            raw(insert, tenant.id)
            self.assertRegex(tenant.order_set.earliest("placed").code, r"^ORD-2019-\d{5}$")
            Order.objects.bulk_create(Order(tenant=tenant) for _ in range(12))
            self.assertEqual(len({order.ticket for order in tenant.order_set.all()}), 15)
        with self.assertRaises(IntegrityError):
            Order.objects.create(tenant=tenant, ticket=7)
        following = Client().get("/api/orders/").json()["next"]
        self.assertEqual(len(Client().get(following).json()["results"]), 2)

    def test_the_set_clock_is_today(self):
        idmint.set_clock(NEW_YEAR)
        self.addCleanup(idmint.set_clock, None)
        self.assertEqual(day_of(None).isoformat(), "2031-01-01")

    def test_a_raw_insert_gets_its_keys(self):
        raw("INSERT INTO shop_customer (name) VALUES ('raw')")
        customer = Customer.objects.get(name="raw", id__time__gt="2026-01-01")
        self.assertEqual((len(customer.id), len(str(customer.number))), (24, 6))

    def test_given_values_and_history_hold_nobody_up(self):
        def meanwhile():
            try:
                raw("SET lock_timeout = '20s'")
                return Customer.objects.create(number=100002), Customer.objects.create()
            finally:
                connection.close()

        with transaction.atomic(), ThreadPoolExecutor(1) as other:
            customer = Customer.objects.create(number=100001)
            if connection.vendor == "postgresql":
                other.submit(meanwhile).result()
            customer.save()
        self.assertEqual([past.number for past in customer.history.all()], [100001] * 2)

    def test_old_codes_are_found_and_saved_as_they_are(self):
        for code in OLD_CODES:
            voucher = Voucher.objects.get(code=code)
            voucher.full_clean()
            voucher.save()
            self.assertEqual(send("put", f"vouchers/{voucher.pk}", code=code).status_code, 200)
            self.assertEqual(Voucher.objects.get(code__in=[code]).code, code)
            self.assertEqual(send("post", "vouchers", code=code).status_code, 400)
        self.assertEqual(send("post", "vouchers", code="WINTER2019").status_code, 400)
        self.assertRegex(send("post", "vouchers").json()["code"], r"^GIFT-\w{4}-\w{5}$")

    def test_rest_takes_typed_ids_and_refuses_junk(self):
        customer, id = Customer.objects.create().id, idmint.new("16")
        self.assertEqual(
            send("post", "visits", customer=customer, reference="foo").status_code, 400
        )
        made = send("post", "visits", customer=customer, reference=idmint.format(id).lower())
        self.assertEqual((made.json()["reference"], Visit.objects.get().reference), (id, id))
        self.assertEqual(Client().get("/api/orders/foo/").status_code, 404)
        # In base 64, "p=junk".
        self.assertEqual(Client().get("/api/orders/?cursor=cD1qdW5r").status_code, 404)


class AfterLoading(unittest.TestCase):
    def test_inserts_go_on_and_no_loaded_value_comes_again(self):
        self.assertEqual([each.code for each in Voucher.objects.order_by("pk")[:3]], OLD_CODES)
        for tenant in Tenant.objects.all():
            loaded = {order.ticket for order in tenant.order_set.all()}
            tenant.order_set.filter(ticket__gt=1).delete()
            made = Order.objects.bulk_create(Order(tenant=tenant) for _ in range(5))
            self.assertEqual({order.ticket for order in made}, set(range(1, 21)) - loaded)
        self.assertEqual(Customer.objects.create().history.count(), 1)


if __name__ == "__main__":
    unittest.main()
