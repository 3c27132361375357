import os

from django.conf import settings
from django.contrib import admin
from django.http import JsonResponse
from django.shortcuts import get_object_or_404
from django.urls import path, register_converter
from idmint.django import hidden_key_converter

from .api import router
from .models import Customer, Voucher

register_converter(hidden_key_converter("vch_******,lower,check", settings.HIDING_KEY), "voucher")


def sign_up(request):
    customers = [Customer.objects.create(), *Customer.objects.bulk_create([Customer(), Customer()])]
    return JsonResponse(
        {
            "worker": os.getpid(),
            "ids": [customer.id for customer in customers],
            "numbers": [customer.number for customer in customers],
            "codes": [Voucher.objects.create().code],
        }
    )


def voucher(request, pk):
    return JsonResponse({"code": get_object_or_404(Voucher, pk=pk).code})


urlpatterns = [
    path("admin/", admin.site.urls),
    path("sign-up", sign_up),
    path("vouchers/<voucher:pk>", voucher, name="voucher"),
    *router.urls,
]
