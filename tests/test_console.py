"""The console in a real Chromium. The tests share two servers: one that collects, and one on a full store."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from datetime import timedelta

import pytest
from loopback import Server
from newsroom import JOB, story, story_page, text_page
from PIL import Image
from served import serving
from stock import FETCHED_AT, HOSTILE, article, hostile, put
from test_alerts import Receiving
from trials import publish, simulated_time, wait_until, watch, work_until

from newsloom import clock
from newsloom.messages import Message
from newsloom.reasons import Reason
from newsloom.records import Block, BlockKind, Embed, EmbedKind, Picture
from newsloom.store import Store

expect = pytest.importorskip("playwright.sync_api").expect
pytest.importorskip("fastapi")

HOME = "http://courier.example"
ARABIC = "BBC: إعادة فتح جسر المشاة بعد الإصلاحات"
GONE = (410, {}, "")
PICTURE_NAME = "0" * 32 + ".png"


@contextmanager
def shared_server(folder, *arguments, prepare=lambda proxy: None):
    with Server() as proxy, ExitStack() as stack:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("XDG_CONFIG_HOME", str(folder))
            # Playwright keeps an event loop running in this thread.
            stack.enter_context(ThreadPoolExecutor()).submit(prepare, proxy).result()
            api = stack.enter_context(serving(proxy, "--db", folder / "news.db", *arguments))
        api.proxy = proxy
        yield api


@pytest.fixture(scope="module")
def collecting(tmp_path_factory):
    with shared_server(tmp_path_factory.mktemp("collecting")) as api:
        yield api


@pytest.fixture(scope="module")
def full(tmp_path_factory):
    folder = tmp_path_factory.mktemp("full")
    with shared_server(folder, "--no-worker", prepare=lambda proxy: fill(folder, proxy)) as api:
        yield api


def fill(folder, proxy):
    """A hundred sites, and on some of them every kind of story."""
    db = folder / "news.db"
    Image.new("RGB", (400, 300), "teal").save(folder / PICTURE_NAME)
    picture = Block(BlockKind.PICTURE, picture=Picture(f"{HOME}/bridge.png", file=PICTURE_NAME))
    told = {"summary": "It was shut for a year.", "tags": ("transport",), "removed_at": FETCHED_AT}
    text = "\n\n".join(story(50).paragraphs)
    whole = article(2, "The bridge", text, embeds=(Embed(EmbedKind.VIDEO, "http://video.example/1"),), **told)
    put(
        db,
        [
            hostile(),
            whole.with_blocks([*whole.blocks, picture]),
            article(1, "The bridge", text, "herald.example"),
            article(3, ARABIC, ARABIC, language="ar"),
            article(4, "x" * 200, "y" * 400),
            *(article(number, f"Ferry {number}", f"Report {number}.") for number in range(10, 55)),
        ],
    )
    publish(proxy, "ledger.example", range(2))
    with simulated_time(proxy) as now:
        watch(db, ["ledger.example"])
        work_until(db, now, now[0])
        changed = story_page(story(0)).replace("to reopen after repairs", "to reopen after storms")
        proxy.pages |= {f"http://ledger.example{story(0).path}": changed, f"http://ledger.example{story(1).path}": GONE}
        work_until(db, now, now[0] + timedelta(days=2))
    watch(db, ["courier.example", *(f"paper{number:02}.example" for number in range(97))])
    with Store(db) as store:
        store.watched.change([url.key for url in store.watched.all()], last_run_at=clock.now(), problem=None)
        store.watched.change(["paper90.example"], problem=Message(Reason.HOST_NOT_FOUND, host="paper90.example"))
        store.workers.note("stopped", has_stopped=True)


@pytest.fixture
def visit(browser):
    contexts = []

    def open_page(api, path="/", **options):
        contexts.append(browser.new_context(base_url=api.url, **options))
        page = contexts[-1].new_page()
        page.errors = []
        page.on("pageerror", lambda error: page.errors.append(error))
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(path)
        return page

    yield open_page
    for context in contexts:
        assert [page.errors for page in context.pages] == [[]]
        context.close()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_from_an_address_to_a_story_by_keyboard(visit, collecting):
    publish(collecting.proxy, "courier.example", range(12))
    collecting.proxy.pages[HOME + story(11).path] = text_page("Sales manager", JOB)
    page = visit(collecting)
    page.get_by_label("Addresses of news sites").press_sequentially("hello\n")
    expect(page.get_by_role("alert")).to_contain_text("'hello' is not a web address; give one such as")
    page.get_by_label("Addresses of news sites").fill(HOME)
    page.wait_for_load_state()
    page.keyboard.press("Enter")

    expect(page.get_by_text("11 stored of the last 12")).to_be_visible()
    expect(page.get_by_text("healthy")).to_be_visible()
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Skip to the content")).to_be_focused()
    page.keyboard.press("/")
    expect(page.get_by_role("searchbox")).to_be_focused()
    with page.expect_navigation():
        page.keyboard.type('"Millbrook footbridge"\n')
    page.get_by_role("searchbox").blur()
    page.keyboard.type("j\n")
    expect(page.locator(".text p")).to_have_text(story(3).paragraphs)
    page.get_by_role("link", name="Back to the results").click()
    expect(page.locator("h3 mark")).to_have_text(["Millbrook footbridge"])

    page.wait_for_load_state()
    page.keyboard.press("4")
    expect(page.locator(".hits li")).to_contain_text([re.compile("Sales manager.*a job advert.*(now|ago)", re.DOTALL)])
    first_click = page.request.post("/dropped/restore", form={"url": HOME + story(11).path})
    press(page, "Restore")
    expect(page).to_have_url(first_click.url)
    expect(page.get_by_role("heading", level=1)).to_have_text("Sales manager")
    press(page, "Not news")
    expect(page.locator(".hits li")).to_contain_text([re.compile("Sales manager.*dropped by a user", re.DOTALL)])


def test_a_pasted_list_and_a_file_and_what_to_do_about_bad_sites(visit, collecting):
    collecting.proxy.pages["http://shop.example/"] = text_page("Our shop", ["We sell lamps."])
    page = visit(collecting)
    page.get_by_label("Addresses of news sites").fill("http://dead.example\nthe ledger\n商店：http://shop.example/。")
    page.get_by_text("Or add a file").click()
    saved = {"name": "a.csv", "mimeType": "text/csv", "buffer": "名称,网址\n日报,http://daily.example\n".encode("gbk")}
    page.get_by_label("A file of addresses").set_input_files(saved)
    press(page, "Add")

    expect(page.get_by_role("status")).to_have_text("3 added, 0 watched already.")
    expect(page.get_by_role("alert").get_by_role("listitem")).to_contain_text(["line 2: 'the ledger' is not"])
    expect(page.get_by_label("Addresses of news sites")).to_have_value("the ledger")
    page.get_by_role("link", name="shop.example").click()
    expect(page.locator(".alert")).to_contain_text("Add a page that lists the site's news")
    page.goto("/sites/dead.example")
    expect(page.locator(".alert")).to_contain_text("Check the spelling")
    press(page, "中文")
    expect(page.locator(".alert")).to_contain_text("dead.example 返回 404")
    expect(page.locator(".alert")).to_contain_text("请检查拼写")


def test_a_site_that_has_moved_shows_its_progress_under_its_new_name(visit, collecting):
    proxy, release = collecting.proxy, threading.Event()
    publish(proxy, "herald.example", range(20, 26))
    proxy.pages["http://old.example/"] = (301, {"Location": "http://herald.example/"}, "")
    proxy.pages[f"http://herald.example{story(25).path}"] = lambda: release.wait(60) and story_page(story(25))
    page = visit(collecting)
    page.get_by_label("Addresses of news sites").fill("http://old.example")
    press(page, "Add")

    expect(page.get_by_role("heading", level=1)).to_have_text(re.compile(r"herald.example\s+collecting"))
    expect(page.get_by_text("So far")).to_be_visible()
    release.set()
    expect(page.get_by_text("6 stories")).to_be_visible()
    assert "old.example" not in [site["site"] for site in collecting.get("/api/sites").json["sites"]]


def test_a_sites_addresses_settings_and_missing_stories(visit, collecting):
    site, proxy = "http://post.example", collecting.proxy
    publish(proxy, "post.example", range(30, 36))
    whole = dict(proxy.pages)
    proxy.pages |= {site + story(number).path: GONE for number in (31, 33)}
    collecting.ask("POST", "/api/site-lists", {"text": f"{site}\n{site}/nwes/"})
    wait_until(lambda: "404" in str(collecting.get("/api/sites/post.example").json["problem"]))
    page = visit(collecting, "/sites/post.example")
    expect(page.get_by_text("1 of 2 addresses in trouble")).to_be_visible()
    page.locator(".addresses li", has_text="/nwes/").get_by_role("button", name="Remove this address").click()
    expect(page.get_by_text("healthy")).to_be_visible()

    page.get_by_role("link", name="Missing stories").click()
    expect(page.locator(".hits li")).to_contain_text([re.compile("410 Gone.*next attempt in", re.DOTALL)] * 2)
    proxy.pages |= whole
    page.get_by_role("button", name="Retry", exact=True).first.click()
    expect(page.locator(".hits li")).to_have_count(1)
    press(page, "Retry all")
    expect(page.get_by_text("Nothing is missing")).to_be_visible()

    page.get_by_role("link", name="Settings").click()
    page.get_by_label("Pace").fill("soon")
    page.get_by_label("Exclude").fill("/jobs/\n/ads/")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("'soon' is not a span of time")
    page.get_by_label("Pace").fill("1h30m")
    press(page, "Save")
    publish(proxy, "post.example", range(30, 37))
    press(page, "Collect now")
    expect(page.get_by_text("7 stories")).to_be_visible()
    for button, badge in [("Pause", "paused"), ("Remove", "not watched")]:
        press(page, button)
        expect(page.get_by_role("heading", level=1)).to_contain_text(badge)
    press(page, "Watch")
    page.get_by_role("link", name="Settings").click()
    expect(page.get_by_label("Pace")).to_have_value("90m")
    expect(page.get_by_label("Exclude")).to_have_value("/jobs/\n/ads/")


def test_a_hundred_sites_with_no_worker_and_then_no_server(visit, full):
    page = visit(full)
    expect(page.locator(".alert")).to_contain_text("Nothing is collecting. No worker has run since")
    expect(page.get_by_text("healthy")).to_have_count(0)
    expect(page.locator("tbody th a").first).to_have_text("paper90.example")
    expect(page.locator(".chips a")).to_have_text(["All 100", "In trouble 1", "Without trouble 98", "Not watched 1"])
    page.get_by_role("link", name="In trouble").click()
    expect(page.locator("tbody tr")).to_have_count(1)
    page.goto("/?page=99")
    expect(page.get_by_text("page 2 of 2")).to_be_visible()
    page.get_by_label("Find a site").fill("ER.ex")
    page.get_by_label("Order").select_option("Most stories")
    press(page, "Show")
    expect(page.locator("tbody th a")).to_have_text(["courier.example", "ledger.example"])

    page.context.set_offline(True)
    expect(page.get_by_role("alert")).to_contain_text("The server has not answered since")


def test_results_have_a_count_a_way_back_and_real_filters(visit, full):
    page = visit(full, "/stories?q=ferry")
    expect(page.get_by_role("status")).to_have_text("45 stories")
    for link, first in [("Next", 30), ("Next", 50), ("Previous", 30), ("Previous", 10)]:
        page.get_by_role("link", name=link).click()
        expect(page.locator("h3").first).to_have_text(f"Ferry {first}")
    expect(page.locator("[name=language] option")).to_have_text(["Any", "Arabic", "English"])
    expect(page.locator("[name=site] option")).to_have_count(4)


@pytest.mark.parametrize("path", ["/", "/stories", "/dropped", "/corrections", "/sites/ledger.example/missing"])
def test_no_parameter_gives_anything_but_a_page(full, path):
    for name in ("page", "site", "next", "trail", "since", "before", "group", "order", "state", "q", "language"):
        for value in ("0", "9" * 30, "²\0<b> \\"):
            answer = full.get(path, **{name: value})
            assert (answer.status in {200, 400}, answer.body[:15]) == (True, b"<!doctype html>"), (name, value)


def test_nor_does_a_bad_path_or_form(full):
    too_large = full.ask("POST", "/sites", b"", {"Content-Length": "2000000", "Accept-Language": "zh"})
    answers = [full.get("/stories/x"), full.ask("POST", "/sites/ledger.example/settings", b""), too_large]

    assert [(each.status, b'role="alert"' in each.body) for each in answers] == [(400, True), (400, True), (413, True)]
    assert "请求超过了 1 MB" in too_large.body.decode()


def test_a_story_with_all_its_parts(visit, full):
    page = visit(full, "/stories/2")
    for text in ("It was shut for a year.", "transport", "http://video.example/1", "has taken this story down"):
        expect(page.get_by_text(text)).to_be_visible()
    assert page.locator(".text img").evaluate("image => image.naturalWidth") == 400
    assert full.get(f"/stories/1/pictures/{PICTURE_NAME}").status == 404
    runs = page.locator("section", has_text="Who ran this story").get_by_role("listitem")
    expect(runs).to_contain_text([re.compile(r"courier.example.*original", re.DOTALL), "herald.example"])
    page.goto("/stories/4")
    expect(page.get_by_role("heading", level=1)).to_have_css("direction", "rtl")


def test_corrections_show_the_words_that_differ(visit, full):
    page = visit(full, "/corrections")
    corrected = page.locator(".hits li", has_text="corrected")
    expect(corrected.locator("del, ins")).to_have_text(["repairs", "storms"])
    expect(page.locator(".hits li", has_text="removed by the site")).to_contain_text(story(1).title)


def test_an_alert_is_made_from_a_search_tested_and_removed(visit, full):
    full.proxy.RequestHandlerClass, full.proxy.posts = Receiving, []
    full.proxy.reply = lambda post: (404, {}, b"")
    page = visit(full, "/stories?q=ferry&language=en")
    page.get_by_role("link", name="Alert me").click()
    page.get_by_label("Webhook or mail address").fill("two words")
    press(page, "Make the alert")
    expect(page.get_by_role("alert")).to_contain_text("not a web address")
    page.get_by_label("Webhook or mail address").fill("http://hooks.example/s3cret")
    press(page, "Make the alert")
    expect(page.locator(".hits li")).to_contain_text([re.compile("ferry.*Language: en.*hooks.example", re.DOTALL)])
    assert "s3cret" not in page.content()

    press(page, "Send a test")
    expect(page.get_by_role("alert")).to_contain_text("404")
    full.proxy.reply = lambda post: (200, {}, b"")
    press(page, "Send a test")
    expect(page.get_by_text("The test was delivered.")).to_be_visible()
    press(page, "Remove")
    expect(page.get_by_text("No alerts yet")).to_be_visible()


def test_hostile_fields_stay_text_and_every_page_fits_a_phone(visit, full):
    page = visit(full, viewport={"width": 360, "height": 700}, color_scheme="dark", locale="zh-CN")
    words = "?q=<script>window.hacked=1</script>&author=%22><img>"
    with_hostile = [f"/stories{words}", "/stories/1", f"/inspect?stored={HOME}/90"]
    site_pages = [f"/sites/courier.example{rest}" for rest in ("", "/missing", "/settings")]
    for path in ("/", "/dropped", "/corrections", f"/alerts{words}", "/stories", *site_pages, *with_hostile):
        page.goto(path)
        assert page.evaluate("[document.documentElement.scrollWidth, document.documentElement.lang]") == [360, "zh"]
        assert page.locator("main script, [onerror]").count() == 0, path
        assert path not in with_hostile or HOSTILE[:50] in page.locator("main").text_content()
