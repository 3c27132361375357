from django.contrib import admin

from .models import Customer, Order


class Orders(admin.TabularInline):
    model = Order


@admin.register(Customer)
class Customers(admin.ModelAdmin):
    list_display = readonly_fields = search_fields = ["id", "number"]
    inlines = [Orders]
