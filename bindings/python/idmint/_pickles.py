"""Reading the pickles of release 0.2.0, which name a function of _native and its arguments."""

from typing import Any

from idmint import _native
from idmint._arguments import key_text
from idmint._calls import Member

_MEMBERS = {
    "layout.open": "layout",
    "generator.open": "layout host_code hostname state_directory largest_lead_ms - coarse_clock",
    "code_format.open": "format",
    "hider.open": "format key",
    "permutation.open": "key min max",
}
for _operation in _MEMBERS:
    setattr(_native, _operation.replace(".", "_"), _operation)


def members_of(operation: str, arguments: tuple[Any, ...]) -> dict[str, Member]:
    convert: dict[str, Any] = {"key": key_text, "coarse_clock": bool, "min": int, "max": int}
    return {
        name: convert[name](value) if name in convert else value
        for name, value in zip(_MEMBERS[operation].split(), arguments, strict=True)
        if name != "-"
    }
