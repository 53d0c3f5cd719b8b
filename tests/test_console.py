import shutil

import pytest
from newsroom import JOB, story, text_page
from stock import HOSTILE, article, hostile, put
from trials import publish

playwright = pytest.importorskip("playwright.sync_api")
views = pytest.importorskip("newsloom.server.views")
expect = playwright.expect
pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")

HOME = "http://courier.example"


def test_from_an_address_to_a_story_by_keyboard(open_console, server):
    publish(server, "courier.example", range(12))
    server.pages[HOME + story(11).path] = text_page("Sales manager", JOB)
    page = open_console()
    page.get_by_label("Address of a news site").press_sequentially("two words\n")
    expect(page.get_by_role("alert")).to_contain_text("not a web address")
    page.get_by_label("Address of a news site").fill(HOME)
    page.keyboard.press("Enter")

    expect(page.get_by_text("11 stored of the last 12")).to_be_visible()
    expect(page.get_by_text("healthy")).to_be_visible()
    page.get_by_role("link", name="Stories", exact=True).press("Enter")
    page.wait_for_url("**/stories")
    page.keyboard.press("/")
    page.keyboard.type('"Millbrook footbridge"\n')
    expect(page.locator("h3 mark")).to_have_text(["Millbrook footbridge"])
    page.get_by_role("link", name=story(3).title).press("Enter")
    expect(page.locator(".text p")).to_have_text(story(3).paragraphs)

    page.get_by_role("link", name="Inspect", exact=True).click()
    expect(page.frame_locator("iframe").locator("[data-field=title]")).to_have_text(story(3).title)

    page.get_by_role("link", name="Dropped").click()
    expect(page.get_by_text("a job advert")).to_be_visible()
    page.get_by_role("button", name="Restore").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Sales manager")

    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Not news").click()
    expect(page.get_by_text("dropped by a user")).to_be_visible()

    page.goto("/sites/courier.example")
    page.get_by_role("button", name="Pause").click()
    expect(page.get_by_text("paused")).to_be_visible()
    page.get_by_role("button", name="Remove").click()
    expect(page.get_by_text("not watched")).to_be_visible()


def test_hostile_fields_stay_text_and_every_page_fits_a_phone(open_console):
    put("newsloom.db", [hostile(), article(1, "x" * 200, "y" * 400)])
    page = open_console(viewport={"width": 360, "height": 700}, color_scheme="dark")
    stored, asked = f"/inspect?stored={HOME}/90", "/stories?q=<script>window.hacked=1</script>&author=%22><img>"
    for path in ("/", "/dropped", asked, "/sites/courier.example", "/stories", "/stories/1", stored):
        page.goto(path)
        assert page.evaluate("document.documentElement.scrollWidth") == 360, path
        assert page.locator("main script, [onerror]").count() == 0, path
        assert (HOSTILE[:50] in page.locator("main").text_content()) == (path not in {"/", "/dropped"})


def test_chinese_by_the_browsers_language_or_by_choice(open_console, server):
    server.pages["/"] = (403, {}, "")
    page = open_console(locale="zh-CN")
    page.get_by_label("新闻网站的网址").fill(HOME)
    page.get_by_role("button", name="添加网站").click()
    expect(page.locator(".alert")).to_contain_text("courier.example 返回 403")

    page.get_by_role("button", name="English").click()
    expect(page.locator(".alert")).to_contain_text("courier.example answered 403")
