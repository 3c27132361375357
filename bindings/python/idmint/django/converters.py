"""Integer keys that URLs show as codes."""

from idmint.codes import Hider


def hidden_key_converter(format: str, key: bytes | str) -> type:
    """A class for `register_converter`. Views and `reverse` see the number, and URLs its code."""

    class HiddenKeyConverter:
        hider = Hider(format, key)
        regex = "/".join("[^/]+" for _ in hider.hide(0).split("/"))

        # These raise ValueErrors, which to Django mean that the pattern does not match.
        def to_python(self, code: str) -> int:
            number = self.hider.reveal(code)
            if self.hider.hide(number) != code:
                raise ValueError("a row has one URL, and this is another spelling of it")
            return number

        def to_url(self, number: object) -> str:
            if not isinstance(number, int):
                raise ValueError(f"a hidden key is an int, not {number!r}")
            return self.hider.hide(number)

    return HiddenKeyConverter
