from django.db import models
from idmint.django import IdField, PoolField


class Customer(models.Model):
    id = IdField(primary_key=True)
    number = PoolField("customers")


class Order(models.Model):
    id = IdField(layout="16", primary_key=True)
    customer = models.ForeignKey(Customer, models.CASCADE)


class Line(models.Model):
    order = models.ForeignKey(Order, models.CASCADE)
