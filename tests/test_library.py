import asyncio
import pickle
from contextlib import aclosing

import pytest
from newsroom import whole_site

import newsloom
from newsloom import aio

HOME = "http://courier.example/"


def test_an_open_store_streams_what_matches_in_the_order_of_storing(proxy, db):
    proxy.pages, _ = whole_site()
    collected = list(newsloom.collect(HOME, db, delay=0))

    with newsloom.open_store(db) as store:
        assert list(store.articles()) == collected
        assert list(store.articles("title:Harwick")) == [each for each in collected if "Harwick" in each.title]
        assert len(list(store.articles(since="2024-06-28"))) == 3
        assert list(store.articles(site="ledger.example")) == []
        with pytest.raises(newsloom.InputError):
            store.articles(since="soon")


def test_opening_a_missing_store_makes_none(tmp_path):
    with pytest.raises(newsloom.StoreError, match="no database"):
        newsloom.open_store("typo.db")
    assert not (tmp_path / "typo.db").exists()


def test_aio_fetches_and_collects_in_the_callers_loop(proxy):
    proxy.pages, stories = whole_site()

    async def main():
        fetched = await asyncio.gather(*(aio.fetch_article(HOME + each.path[1:]) for each in stories[:3]))
        return fetched, [article async for article in aio.collect(HOME, delay=0)]

    fetched, collected = asyncio.run(main())

    assert [each.title for each in fetched] == [each.title for each in stories[:3]]
    assert {each.title for each in collected} == {each.title for each in stories}


def test_closing_an_aio_generator_leaves_no_task_running(proxy):
    proxy.pages, _ = whole_site()

    async def main():
        async with aclosing(aio.collect(HOME, delay=0)) as articles:
            await anext(articles)
        return asyncio.all_tasks() - {asyncio.current_task()}

    assert asyncio.run(main()) == set()


def test_aio_raises_the_errors_of_the_plain_functions(proxy):
    async def collect():
        return [article async for article in aio.collect(HOME, delay=0)]

    with pytest.raises(newsloom.FetchError, match="404"):
        asyncio.run(aio.fetch_article(HOME + "missing.html"))
    with pytest.raises(newsloom.CollectError):
        asyncio.run(collect())


def test_a_plain_function_can_be_sent_to_a_process_pool():
    assert pickle.loads(pickle.dumps(newsloom.fetch_article)) is newsloom.fetch_article
