import json
import os

DATABASES = json.loads(os.environ["SHOP_DATABASES"])
SECRET_KEY = "only for tests"
HIDING_KEY = "000102030405060708090a0b0c0d0e0f"
ALLOWED_HOSTS = ["*"]
ROOT_URLCONF = "shop.urls"
TIME_ZONE = "Asia/Tokyo"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
STATIC_URL = "/static/"

CONTRIBUTED = ("admin", "auth", "contenttypes", "sessions", "messages")
INSTALLED_APPS = ["shop", "simple_history", *(f"django.contrib.{name}" for name in CONTRIBUTED)]
MIDDLEWARE = [
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
]
CONTEXT = [
    "django.template.context_processors.request",
    "django.contrib.auth.context_processors.auth",
    "django.contrib.messages.context_processors.messages",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {"context_processors": CONTEXT},
    }
]
