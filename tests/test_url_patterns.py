from dataclasses import replace
from datetime import UTC, date, datetime

from newsloom.crawl.list_order import is_past
from newsloom.crawl.url_patterns import UrlPatternStats
from newsloom.records.period import Period
from newsloom.store.url_records import NamedBy, State, UrlKind, UrlRecord

LINKS = [
    UrlRecord(str(n), f"http://courier.example/p?id={n}", "courier.example", "", UrlKind.ARTICLE, NamedBy.GUESS)
    for n in range(6)
]


def fetched(entry, state):
    return replace(entry, state=state, checked_at=datetime.now(UTC))


def test_a_few_passed_over_links_are_tried_and_success_releases_the_rest():
    experience = UrlPatternStats(lambda states: [])

    assert list(filter(experience.is_worth_trying, LINKS)) == LINKS[:2]
    assert experience.learn(fetched(LINKS[0], State.STORED)) == []
    assert experience.learn(fetched(LINKS[1], State.STORED)) == LINKS[2:]


def test_a_failed_trial_is_remembered_by_the_next_run():
    assert not UrlPatternStats(lambda states: [fetched(LINKS[0], State.DROPPED)]).is_worth_trying(LINKS[1])


def test_a_list_is_past_the_period_in_whichever_direction_it_runs():
    period = Period(date(2024, 6, 10), date(2024, 6, 20))

    def days(*numbers):
        return [date(2024, 6, number) for number in numbers]

    assert is_past(period, days(9, 8), days(12, 11))
    assert is_past(period, days(21, 22), days(18, 19))
    assert not is_past(period, days(25, 24), days(28, 27))
    assert not is_past(period, days(3, 4), days(1, 2))
    assert not is_past(period, [], days(1, 2))
