import re
from pathlib import Path

import pytest
from newsroom import story, story_page, whole_site

ROOT = Path(__file__).parent.parent
PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```python" in page.read_text("utf-8")], ids=lambda page: page.name
)
def test_the_examples_run(page, proxy, capsys):
    proxy.pages, _ = whole_site()
    Path("page.html").write_text(story_page(story(0)), "utf-8")
    Path("stories").mkdir()
    for number in range(20):
        Path("stories", f"{number}.html").write_text(story_page(story(number)), "utf-8")
    for example in re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
        exec(example, {})

    assert story(0).title in capsys.readouterr().out


def test_links_between_pages_lead_somewhere():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text("utf-8"))]

    assert links
    assert [link for page, link in links if not (page.parent / link).exists()] == []
