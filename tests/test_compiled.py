import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from newsloom.page.compiled import build_folder, is_compiled, search_path

CASES = Path(__file__).parent / "cases"
READ_CASES = """
import json, pathlib, sys
import newsloom
from newsloom.page.compiled import is_compiled

url = "https://courier.example/local/story.html"
pages = [path.read_bytes() for path in sorted(pathlib.Path(sys.argv[1]).glob("*.html"))]
records = [[newsloom.extract(page, url).to_dict(), repr(newsloom.find_links(page, url))] for page in pages]
print(json.dumps({"compiled": is_compiled(), "records": records}))
"""


def read_cases(uncompiled):
    environment = os.environ | {"NEWSLOOM_UNCOMPILED": uncompiled}
    return json.loads(subprocess.check_output([sys.executable, "-c", READ_CASES, CASES], env=environment))


@pytest.mark.skipif(not is_compiled(), reason="the loops are not compiled")
def test_compiled_and_uncompiled_loops_give_the_same_records():
    compiled = read_cases("0")
    uncompiled = read_cases("1")

    assert (compiled["compiled"], uncompiled["compiled"]) == (True, False)
    assert len(compiled["records"]) > 30
    assert compiled["records"] == uncompiled["records"]


def test_the_extension_of_an_edited_module_is_not_used(tmp_path, monkeypatch):
    monkeypatch.delenv("NEWSLOOM_UNCOMPILED", raising=False)
    source = tmp_path / "walk.py"
    source.write_text("STEP = 1")
    built = build_folder(source)
    built.mkdir(parents=True)
    assert search_path(tmp_path) == [str(built), str(tmp_path)]

    source.write_text("STEP = 2")
    assert search_path(tmp_path) == [str(tmp_path)]
