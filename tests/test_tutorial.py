from contextlib import ExitStack
from pathlib import Path

from test_docs import ROOT, commands_in, paper, records


def test_the_tutorial_gives_what_it_says(command):
    outputs = {}
    port = 0
    with ExitStack() as running:
        for arguments in commands_in(ROOT / "docs" / "tutorial.md"):
            if arguments[0] == "demo":
                running.close()
                port = running.enter_context(paper(port, is_later="--later" in arguments))
            elif arguments[0] != "serve":
                done = command(*(each.replace(":8100", f":{port}") for each in arguments))
                assert done.returncode == 0, done.stderr
                outputs.setdefault(arguments[0], []).append(done)

    assert outputs["collect"][0].stderr.endswith("60 new, 0 known, 1 dropped, 0 failed\n")
    assert "template 1 learned" in outputs["collect"][0].stderr
    assert [page["reason"] for page in records(outputs["dropped"][0].stdout)] == ["a job advert"]
    assert all(records(done.stdout) for done in outputs["search"])
    assert "图书馆" in Path("stories.csv").read_text("utf-8")
    first, second = ([change["cause"] for change in records(done.stdout)] for done in outputs["changes"])
    assert sorted(first) == ["collected"] * 60
    assert second == ["collected"] * 3 + ["edited"]
    assert len(records(outputs["revisions"][0].stdout)) == 2


def test_the_chinese_pages_show_the_same_commands():
    for name in ("tutorial", "troubleshooting"):
        assert commands_in(ROOT / "docs" / f"{name}.zh.md") == commands_in(ROOT / "docs" / f"{name}.md")
