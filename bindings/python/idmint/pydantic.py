"""Types for Pydantic and FastAPI, which check what was typed and give it as it is stored."""

from typing import Annotated

from pydantic import AfterValidator

from idmint.ids import Layout

__all__ = ["Id", "in_layout"]


def in_layout(layout: str) -> AfterValidator:
    """For another layout than the default: `Annotated[str, in_layout("24,prefix=ord_")]`."""
    reader = Layout(layout)
    return AfterValidator(lambda text: reader.format(text, ""))


Id = Annotated[str, in_layout("24")]
"""An ID of the default layout, in any case and with or without dashes."""
