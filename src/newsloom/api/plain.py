"""The functions of `newsloom.aio`, for code that is not asynchronous. Each takes the same arguments."""

from __future__ import annotations

from collections.abc import AsyncGenerator, Awaitable, Callable, Generator
from contextlib import aclosing
from functools import wraps
from typing import ParamSpec, TypeVar

from newsloom.api import collection, url_lists
from newsloom.api.blocking import results_of

Parameters = ParamSpec("Parameters")
T = TypeVar("T")

# A wrapper keeps this module's name, by which a process pool finds it.
_COPIED = ("__name__", "__qualname__", "__doc__")


def _as_function(function: Callable[Parameters, Awaitable[T]]) -> Callable[Parameters, T]:
    @wraps(function, _COPIED)
    def wait(*arguments: Parameters.args, **keywords: Parameters.kwargs) -> T:
        async def job(emit: Callable[[T], Awaitable[None]]) -> None:
            await emit(await function(*arguments, **keywords))

        [result] = results_of(job)
        return result

    return wait


def _as_generator(
    function: Callable[Parameters, AsyncGenerator[T, None]],
) -> Callable[Parameters, Generator[T, None, None]]:
    @wraps(function, _COPIED)
    def iterate(*arguments: Parameters.args, **keywords: Parameters.kwargs) -> Generator[T, None, None]:
        results = function(*arguments, **keywords)

        async def job(emit: Callable[[T], Awaitable[None]]) -> None:
            async with aclosing(results):
                async for result in results:
                    await emit(result)

        return results_of(job)

    return iterate


fetch_article = _as_function(collection.fetch_article)
fetch_articles = _as_generator(url_lists.fetch_articles)
collect = _as_generator(collection.collect)
