"""IDs in FastAPI, which is called as a server would call it."""

import asyncio
import json
from typing import Annotated

import idmint
import pytest
from fastapi import FastAPI
from idmint.pydantic import Id, in_layout
from pydantic import BaseModel, TypeAdapter, ValidationError

app = FastAPI()


class Body(BaseModel):
    ids: list[Id]


@app.post("/{id}")
async def echo(id: Id, body: Body, after: Id | None = None) -> list[Id | None]:
    return [id, after, *body.ids]


def post(id, after, listed):
    sent = []

    async def receive():
        return {"type": "http.request", "body": json.dumps({"ids": [listed]}).encode()}

    async def send(message):
        sent.append(message)

    request = {
        "type": "http",
        "method": "POST",
        "path": f"/{id}",
        "query_string": f"after={after}".encode(),
    }
    asyncio.run(app(request | {"headers": [(b"content-type", b"application/json")]}, receive, send))
    return sent[0]["status"], json.loads(sent[1]["body"])


@pytest.mark.parametrize("id", ["D657BHF6ZI6EZ3A2K9QXM4TB", "D657BHF6ZI6EZ3A2"])
def test_an_id_is_tidied(id):
    typed = idmint.format(id).lower()
    assert post(typed, typed, typed) == (200, [id] * 3)


@pytest.mark.parametrize("listed", ["junk", "", "\0" * 24, 1234567890123456, None])
def test_other_text_is_refused(listed):
    status, answer = post("junk", "D657", listed)
    assert status == 422 and {each["loc"][0] for each in answer["detail"]} == {
        "path",
        "query",
        "body",
    }


def test_the_schema_and_another_layout():
    assert app.openapi()["components"]["schemas"]["Body"]["properties"]["ids"]["items"] == {
        "type": "string"
    }
    public, id = TypeAdapter(Annotated[str, in_layout("public")]), idmint.new("public")
    assert public.validate_python(id.swapcase()) == id
    with pytest.raises(ValidationError):
        public.validate_python(idmint.new("16"))
