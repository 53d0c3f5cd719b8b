"""The inspector, corrections and /docs, in a real Chromium."""

import pytest
import turbohtml
from newsroom import list_page, paged_story, story, story_page
from test_template_editing import HOME, NOTICE, SITE, WRITERS, collect, url

import newsloom
from newsloom.store import Store

expect = pytest.importorskip("playwright.sync_api").expect
PROMO = "Subscribe to our newsletter for the latest news"


def test_a_given_page_is_marked_and_runs_nothing(open_console, server):
    lures = (
        f'<script>parent.hacked=1</script><img src="{server.url}/a" onerror="parent.hacked=1"><link rel=stylesheet '
        f'href="{server.url}/b"><meta http-equiv=refresh content="0;url={server.url}/c"><object data="{server.url}/d">'
        f'</object><p style="background:url({server.url}/e)">.</p><noscript><img src="{server.url}/f"></noscript>'
        f'<math><mtext><table><mglyph><xmp><img src="{server.url}/g"></xmp></table></math>'
    )
    html, page = story_page(story(0), after=lures), open_console()
    page.goto("/inspect")
    page.get_by_label("HTML").fill(f"\n{html}</textarea>")
    page.get_by_label("Address of a story").fill("two words")
    page.get_by_role("button", name="Inspect").click()
    expect(page.get_by_role("alert")).to_contain_text("not a web address")
    expect(page.get_by_label("HTML")).to_have_value(f"\n{html}</textarea>")
    page.get_by_label("Address of a story").clear()
    page.get_by_role("button", name="Inspect").click()
    shown = page.frame_locator("iframe")

    expect(shown.locator("[data-field=body]")).to_have_text(story(0).paragraphs)
    expect(shown.locator("[data-field=authors]").last).to_have_text(story(0).author)
    expect(page.locator(".values")).to_contain_text("2024-06-30T09:30:00+01:00")
    for text in (story(0).paragraphs[2], "Business"):
        shown.get_by_text(text).click()
        assert [each.text for each in turbohtml.parse(html).select(page.get_by_label("Selector").input_value())] == [
            text
        ]
    page.keyboard.press("ArrowLeft")
    expect(page.get_by_label("Selector")).to_have_value("li:nth-of-type(2)")
    assert (server.paths, page.evaluate("window.hacked")) == ([], None)

    server.pages["/story"] = story_page(story(1))
    page.get_by_label("Address of a story").fill(f"{SITE}/story")
    page.get_by_role("button", name="Inspect").click()
    expect(shown.locator("[data-field=title]")).to_have_text(story(1).title)

    saved = story_page(story(2), after=f'<p><a href="/join">{PROMO}</a></p>')
    saved = saved.replace("Harwick Courier", "河报").replace("utf-8", "gb18030")
    page.get_by_text("Or give the page itself").click()
    page.get_by_label("A saved page").set_input_files(
        {"name": "a.html", "mimeType": "text/html", "buffer": saved.encode("gb18030")}
    )
    page.get_by_role("button", name="Inspect").click()
    expect(shown.locator("[data-field=title]")).to_have_text(story(2).title)
    expect(shown.locator(".logo")).to_have_text("河报")
    expect(shown.locator("[data-label=promotion]")).to_have_text(PROMO)

    listed = [story(number) for number in range(8)]
    server.pages["/"] = list_page("Latest news", listed, "/page/2/")
    page.get_by_label("Address of a story").fill(HOME)
    page.get_by_role("button", name="Inspect").click()
    expect(shown.locator("[data-view=links] [data-link=article]")).to_have_text([each.title for each in listed])
    expect(shown.locator("[data-link=section]")).to_have_text(["Local", "Business"])
    expect(shown.locator("[data-link=next_page]")).to_have_text("Next page")
    page.get_by_role("radio", name="The story").check()
    expect(page.locator(".values > div").first).to_have_text("Kind a list of stories")


def test_a_wrong_author_is_corrected_and_the_next_story_is_right(open_console, proxy):
    collect(proxy, "newsloom.db", range(7))
    page = open_console()
    shown = page.frame_locator("iframe")
    page.goto("/stories?q=" + story(3).title)
    page.get_by_role("link", name=story(3).title).click()
    page.get_by_role("link", name="Inspect", exact=True).click()
    expect(page.locator(".values")).to_contain_text(story(3).author)

    shown.get_by_text("Share").click()
    page.get_by_role("button", name="Published").click()
    expect(page.get_by_role("alert")).to_contain_text("gives no such value")
    page.get_by_label("Your own selector").fill("#n3")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("gives nothing on 7 of 7")
    expect(page.get_by_role("button", name="Save")).to_have_count(0)

    page.get_by_role("link", name="Back to the inspector").click()
    shown.get_by_text(WRITERS[0]).click()
    page.get_by_role("button", name="Authors").click()
    expect(page.get_by_text("7 of 7 stories would change")).to_be_visible()
    expect(page.locator(".preview li").first).to_contain_text(f"{story(3).author} → {WRITERS[0]}")
    expect(page.locator(".offers")).not_to_contain_text("n3")
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".selectors")).to_contain_text("b.w")
    assert [each.authors for each in collect(proxy, "newsloom.db", [25])] == [(WRITERS[1],)]

    page.goto(f"/inspect?stored={url(3)}")
    expect(page.get_by_text("would be read differently")).to_be_visible()
    expect(shown.locator("[data-field=authors]")).to_have_text(WRITERS[0])
    shown.get_by_text(NOTICE[:-1]).click()
    page.get_by_role("button", name="Leave out").click()
    expect(page.locator(".preview del").first).to_contain_text("evening ferry")
    page.get_by_label("Read the stored stories again too").check()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("status")).to_have_text("Stories read again: 8. Changed: 8.")
    with Store("newsloom.db") as store:
        assert {each.authors[0] for each in store.articles()} == set(WRITERS)
        assert not any("evening ferry" in each.body for each in store.articles())

    page.get_by_role("button", name="Pin").click()
    page.get_by_role("button", name="Roll back").click()
    expect(page.locator(".versions li", has_text="in use")).to_contain_text("version 1")
    expect(page.get_by_role("heading", level=1)).to_contain_text("pinned")
    page.request.post(f"/templates/{SITE}/rollback", form={"live": "2"})  # the second half of a double click
    page.reload()
    expect(page.locator(".versions li", has_text="in use")).to_contain_text("version 1")
    page.get_by_role("button", name="Use version 2").click()
    expect(page.locator(".selectors")).to_contain_text("p.plug")


def test_all_pages_of_a_story_and_the_api_docs(open_console, proxy):
    proxy.pages = paged_story(story(0)) | {"/": list_page("Latest news", [story(0)])}
    list(newsloom.collect(HOME, "newsloom.db", delay=0))
    page = open_console(viewport={"width": 360, "height": 700})
    page.goto(f"/inspect?stored={url(0)}")
    page.get_by_role("link", name="2", exact=True).click()
    expect(page.frame_locator("iframe").locator("[data-field=body]")).to_have_text(story(0).paragraphs[2:3])
    page.get_by_text("The whole text").click()
    expect(page.locator(".values .plain")).to_have_text(" ".join(story(0).paragraphs))

    page.frame_locator("iframe").locator("[data-field=body]").click()
    page.get_by_role("button", name="The box around it").click()
    page.get_by_role("button", name="Body").click()
    expect(page.get_by_label("Your own selector")).to_have_value("div.story-body")
    assert page.evaluate("document.documentElement.scrollWidth") == 360

    asked, complaints = [], []
    page.on("request", lambda request: asked.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.goto("/docs")
    page.get_by_text("/api/extract").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"title": "Bridge reopens"')
    assert [each for each in asked if not each.startswith(("http://127.0.0.1:", "data:"))] == []
    assert complaints == []
