"""A month of a site that misbehaves at random, with the accounts checked after every turn."""

from dataclasses import dataclass, replace
from datetime import timedelta
from random import Random

import pytest
from newsroom import JOB, WALLS, list_page, story, story_page, text_page
from trials import simulated_time, watch, work_until

from newsloom.maintenance import review
from newsloom.models import Models
from newsloom.store import Store
from newsloom.store.url_records import State
from newsloom.urls import url_key

HOST = "courier.example"
HOME = f"http://{HOST}"
DAYS = 30
TURN = timedelta(hours=8)
LISTED = 8


@dataclass
class Post:
    story: object
    is_news: bool = True
    wall: object = None
    wall_until: object = None
    later_page: object = None
    """What its URL shows once it has been given whole."""
    was_given: bool = False

    @property
    def url(self):
        return HOME + self.story.path


class MisbehavingSite:
    def __init__(self, server, now):
        self.random = Random(13)
        self.server = server
        self.now = now
        self.posts = []
        self.named = set()
        self.wall = None
        self.wall_until = now[0]
        server.pages["/"] = self.home_page
        server.pages["/consent"] = text_page("Ihre Auswahl", ["Bitte treffen Sie eine Auswahl."])

    def home_page(self):
        latest = [post.story for post in self.posts[::-1][:LISTED]]
        self.named |= {HOME + each.path for each in latest}
        return list_page("Latest news", latest)

    def answer(self, post):
        if self.now[0] < self.wall_until:
            return self.wall
        if post.wall and self.now[0] < post.wall_until:
            return post.wall
        if post.was_given and post.later_page:
            return post.later_page
        post.was_given = True
        return story_page(post.story) if post.is_news else text_page("Sales manager", JOB)

    def go_on(self):
        random = self.random
        if self.now[0] >= self.wall_until and random.random() < 0.12:
            self.wall = random.choice(list(WALLS.values()))
            self.wall_until = self.now[0] + random.randint(1, 6) * TURN
        if random.random() < 0.6:
            post = self.new_post(len(self.posts))
            self.posts.append(post)
            self.server.pages[post.story.path] = lambda: self.answer(post)

    def new_post(self, number):
        random = self.random
        new = replace(story(number), day=self.now[0].date())
        form = random.choice(["plain", "plain", "id in ref", "bulletin", "brief", "job"])
        if form == "id in ref":
            new = replace(new, path=f"/story.php?ref={4100 + number}")
        elif form in ("bulletin", "brief") and self.posts and self.posts[-1].is_news:
            last = self.posts[-1].story
            level = f"At {number} o'clock the river stood at 4.{number} metres, the agency said."
            paragraphs = (*last.paragraphs[:4], level) if form == "bulletin" else (last.paragraphs[0], level)
            new = replace(last, path=new.path, paragraphs=paragraphs)
        post = Post(new, is_news=form != "job")
        if random.random() < 0.25:
            post.wall = random.choice(list(WALLS.values()))
            post.wall_until = self.now[0] + random.randint(1, 3) * TURN
        if post.is_news and random.random() < 0.4:
            teaser = replace(new, paragraphs=(*new.paragraphs[:-1], "Subscribe now."))
            other = replace(new, paragraphs=story(number + 500).paragraphs)
            notice = text_page("Sorry", ["This article is no longer available."])
            post.later_page = random.choice([story_page(teaser), story_page(other), notice, (410, {}, "")])
        return post


def unaccounted(store, site, now):
    """The URLs that were named as articles, and of which the store cannot say what rule 2 asks."""
    posts = {post.url: post for post in site.posts}
    records = store.pages.find([url_key(url) for url in site.named])
    next_turn = store.watched.all()[0].due_at
    faults = []
    for url in site.named:
        post = posts[url]
        record = records.get(url_key(url))
        if record is None:
            faults.append((url, None))
        elif record.state is State.STORED:
            if store.article_at(record.key).article.body != "\n\n".join(post.story.paragraphs):
                faults.append((url, "wrong text"))
        elif record.state is State.DROPPED and not post.is_news and post.was_given:
            continue
        else:
            due_at = next_turn if record.state is State.WAITING else record.due_at
            if due_at is None or due_at > now + timedelta(days=1):
                faults.append((url, record.state, str(record.reason)))
    return faults


@pytest.mark.slow
def test_a_month_of_a_misbehaving_site(server, db):
    server.has_etags = True
    with simulated_time(server) as now:
        site = MisbehavingSite(server, now)
        for _ in range(6):
            site.go_on()
        watch(db, [HOST], every=TURN.total_seconds())
        turns = DAYS * timedelta(days=1) // TURN
        flagged_turns = 0
        with Store(db) as store:
            for turn in range(turns):
                # In the last three days, all that is left can be read.
                if turn < turns - 9:
                    site.go_on()
                if turn == 40:
                    today = now[0]
                    now[0] += timedelta(days=365)
                    work_until(db, now, now[0])
                    now[0] = today
                work_until(db, now, now[0])
                assert unaccounted(store, site, now[0]) == [], f"turn {turn}"
                flagged_turns += store.watched.all()[0].is_blocked
                if turn % 20 == 19:
                    before = list(store.articles())
                    review.drop(store, before[-1].url)
                    review.restore(store, before[-1].url, Models())
                    assert list(store.articles()) == before
                now[0] += TURN
            stored = sorted((article.url, article.body) for article in store.articles())

    news = [post for post in site.posts if post.is_news]
    assert stored == sorted((post.url, "\n\n".join(post.story.paragraphs)) for post in news)
    assert (len(news) > 30, flagged_turns > 0) == (True, True)
