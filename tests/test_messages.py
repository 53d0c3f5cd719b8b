import ast
import pickle
from pathlib import Path
from string import Formatter

import catalogue

from newsloom import FetchError
from newsloom.messages import Message
from newsloom.reasons import Reason

RELEASED_CODES = Path(__file__).parent / "formats" / "reason-codes.txt"


def names_in(sentence):
    return {name for _, name, _, _ in Formatter().parse(sentence) if name}


def test_every_message_and_label_has_its_chinese_form():
    translations = catalogue.translations()

    assert translations.keys() == catalogue.sentences()
    assert [each for each, chinese in translations.items() if not chinese or names_in(each) != names_in(chinese)] == []


def test_no_message_is_built_from_pieces_that_a_catalogue_cannot_hold():
    assert [place for place, node in catalogue.first_arguments() if isinstance(node, ast.JoinedStr | ast.BinOp)] == []


def test_the_codes_that_stores_hold_stay_known():
    assert set(RELEASED_CODES.read_text().split()) <= {reason.code for reason in Reason}


def test_a_stored_reason_is_shown_in_either_language_with_its_parts():
    refusal = Message(Reason.HTTP_STATUS, host="courier.example", answer="403 Forbidden")
    stored = Message(Reason.BLOCKED, causes=[Message(Reason.COUNTED, cause=refusal, count=6)]).to_dict()

    assert stored["code"] == "blocked"
    assert "courier.example answered 403 Forbidden (6)" in str(Message.from_dict(stored))
    assert "courier.example 返回 403 禁止访问（6）" in Message.from_dict(stored).in_language("zh")


def test_a_value_with_braces_stays_text_and_an_error_crosses_processes():
    error = pickle.loads(pickle.dumps(FetchError(Reason.CANNOT_CONNECT, host="{answer}", status=502)))

    assert (str(error), error.status, error.message.reason) == (
        "cannot connect to {answer}",
        502,
        Reason.CANNOT_CONNECT,
    )
