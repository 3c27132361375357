from rest_framework import pagination, routers, serializers, viewsets

from .models import Order, Visit, Voucher

router = routers.SimpleRouter()


class Pages(pagination.CursorPagination):
    page_size, ordering = 2, "id"


for served in (Order, Visit, Voucher):

    class Serializer(serializers.ModelSerializer):
        class Meta:
            model, fields = served, "__all__"

    class Views(viewsets.ModelViewSet):
        queryset, serializer_class = served.objects.all(), Serializer
        pagination_class = Pages if served is Order else None

    router.register(f"api/{served._meta.model_name}s", Views)
