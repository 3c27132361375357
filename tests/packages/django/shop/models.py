from django.db import models
from idmint.django import CodeField, IdField, PoolField

GIFT = "GIFT-****-????,check"


class Customer(models.Model):
    id = IdField(primary_key=True)
    number = PoolField("customers")
    name = models.CharField(max_length=50)


class Member(Customer):
    level = models.IntegerField(default=1)


class Order(models.Model):
    number = PoolField("orders", primary_key=True)
    reference = IdField(layout="16", editable=True)
    customer = models.ForeignKey(Customer, models.CASCADE)


class Voucher(models.Model):
    code = CodeField("vouchers", GIFT, editable=True)
