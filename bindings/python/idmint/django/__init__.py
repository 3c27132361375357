"""Model fields, a migration operation and a URL converter for Django."""

from idmint.django import checks as checks
from idmint.django.converters import hidden_key_converter
from idmint.django.fields import CodeField, IdField, PoolField
from idmint.django.operations import CreatePool, exclude_existing

__all__ = [
    "CodeField",
    "CreatePool",
    "IdField",
    "PoolField",
    "exclude_existing",
    "hidden_key_converter",
]

# Django writes these into migrations by their modules' names, which must therefore be public.
for _class in (CodeField, CreatePool, IdField, PoolField):
    _class.__module__ = __name__
