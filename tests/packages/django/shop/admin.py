from django.contrib import admin

from .models import Customer, Visit


class Visits(admin.TabularInline):
    model = Visit


@admin.register(Customer)
class Customers(admin.ModelAdmin):
    list_display = readonly_fields = search_fields = ["id", "number"]
    inlines = [Visits]
