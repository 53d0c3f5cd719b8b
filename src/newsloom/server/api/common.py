"""What the HTTP API's routes share."""

from __future__ import annotations

from typing import Annotated

import orjson
from fastapi import Query, Response

Limit = Annotated[int, Query(ge=1, le=1000)]


def json_response(value: object, status: int = 200) -> Response:
    return Response(orjson.dumps(value), status, media_type="application/json")
