"""Reads JSON requests in bounded memory, and refuses bad ones without quoting them."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Coroutine
from contextlib import suppress
from itertools import islice
from typing import Any, TypeVar

import orjson
from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.routing import APIRoute
from pydantic import BaseModel, ValidationError
from starlette.exceptions import HTTPException

from newsloom.text.encoding import decode

# Parsed, a value such as [] takes twenty times its size. No request needs more than a few values.
MAX_JSON_VALUES = 10_000
# Counting the values takes longer than parsing them, and in a body of this size they cannot take much memory.
_MAX_UNCOUNTED_BYTES = 1_000_000
# A refusal must stay short, though an unknown key may be of any length and there may be thousands.
_MAX_ERRORS = 10
_MAX_KEY_CHARS = 40

_STRING_OR_MARK = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[\[{,]', re.DOTALL)

Model = TypeVar("Model", bound=BaseModel)


def parse_json(body: bytes, content_type: str | None) -> Any:
    """JSON should be UTF-8, but a shell or a program on a Chinese or Windows system may send its own encoding."""
    if len(body) <= _MAX_UNCOUNTED_BYTES:
        # What the fast parser refuses may still be read below, such as half of a surrogate pair.
        with suppress(orjson.JSONDecodeError):
            return orjson.loads(body)
    try:
        text = body.decode(json.detect_encoding(body))
    except UnicodeDecodeError:
        text = decode(body, content_type)
    beyond_the_limit = islice(_STRING_OR_MARK.finditer(text), MAX_JSON_VALUES, None)
    if next(beyond_the_limit, None):
        raise HTTPException(422, f"the JSON has more than the limit of {MAX_JSON_VALUES:,} values")
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise HTTPException(422, f"the body is not valid JSON: {error}") from error
    except (RecursionError, ValueError) as error:
        raise HTTPException(422, "the JSON is nested too deeply, or has too long a number") from error


def validated_body(model: type[Model], body: bytes, content_type: str | None) -> Model:
    """For a route that takes other bodies too, and so reads its own."""
    try:
        return model.model_validate(parse_json(body, content_type))
    except ValidationError as error:
        problems = [{**problem, "loc": ("body", *problem["loc"])} for problem in error.errors(include_input=False)]
        raise RequestValidationError(problems) from error


class _BoundedJsonRequest(Request):
    async def json(self) -> Any:
        value = parse_json(await self.body(), self.headers.get("content-type"))
        try:
            json.dumps(value, ensure_ascii=False).encode()
        except UnicodeEncodeError as error:
            raise HTTPException(422, "the JSON has half of a surrogate pair, which is no character") from error
        return value


class BoundedJsonRoute(APIRoute):
    """A route that counts the values of a JSON body before it parses them."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_bounded(request: Request) -> Response:
            return await handle(_BoundedJsonRequest(request.scope, request.receive))

        return handle_bounded


async def explain_invalid(_: Request, error: Exception) -> Response:
    """FastAPI's own form of a 422 response, less the input that it would quote."""
    assert isinstance(error, RequestValidationError)  # it is registered for no other error
    problems = [
        {"type": problem["type"], "loc": [_shortened(key) for key in problem["loc"]], "msg": problem["msg"]}
        for problem in error.errors()[:_MAX_ERRORS]
    ]
    return JSONResponse({"detail": problems}, 422)


def _shortened(key: str | int) -> str | int:
    if isinstance(key, int):
        return key
    return key[:_MAX_KEY_CHARS].encode(errors="replace").decode()
