from django.db import models
from django.utils import timezone
from idmint.django import CodeField, IdField, PoolField
from simple_history.models import HistoricalRecords

GIFT = "GIFT-****-????,check"


class Tenant(models.Model):
    id = IdField(primary_key=True)
    name = models.CharField(max_length=50, unique=True)


class Customer(models.Model):
    id = IdField(primary_key=True)
    number = PoolField("customers", min=100000, max=999999)
    name = models.CharField(max_length=50)
    history = HistoricalRecords()


class Member(Customer):
    level = models.IntegerField(default=1)


class Visit(models.Model):
    number = PoolField("visits", min=1, max=10**6, primary_key=True)
    reference = IdField(layout="16", editable=True)
    customer = models.ForeignKey(Customer, models.CASCADE)


class Order(models.Model):
    id = IdField(primary_key=True)
    tenant = models.ForeignKey(Tenant, models.CASCADE)
    placed = models.DateTimeField(default=timezone.now)
    code = CodeField("orders", "ORD-{yyyy}-#####", scope="tenant", date="placed")
    ticket = PoolField("tickets", min=1, max=20, scope="tenant")
    history = HistoricalRecords()

    class Meta:
        # It cannot stand in for the field's own, since a draw cannot look into a partial index.
        constraints = [
            models.UniqueConstraint(
                fields=["tenant", "ticket"], condition=models.Q(ticket__gt=10), name="late_tickets"
            )
        ]


class Voucher(models.Model):
    code = CodeField("vouchers", GIFT, editable=True)
    spent = models.BooleanField(default=False)
