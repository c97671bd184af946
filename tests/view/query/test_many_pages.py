import math

from fetchwell.view.query.bm25 import Bm25
from fetchwell.view.query.collection import Collection
from fetchwell.view.query.index import PageIndex, index_of, index_of_texts
from fetchwell.view.query.passages import best_passages
from fetchwell.view.query.question import Question
from fetchwell.view.query.ranking import page_scores
from fetchwell.view.results import shown
from tests.view.pages import markdown


def site():
    texts = ["# Tides\n\nHigh water is at noon.", "", "# Berths\n\nA berth costs ten pounds a night."]
    return [markdown(text) for text in [*texts, "# Fuel\n\nDiesel costs two pounds a litre."]]


def test_the_best_page_comes_first():
    found = best_passages(site(), "cost of a berth", 1000)
    assert next(iter(found.pages)) == 2
    assert "ten pounds" in shown(found.pages[2])


def test_pages_are_scored_from_stored_indexes_alone():
    indexes = [PageIndex.from_bytes(index_of(document).to_bytes()) for document in site()]
    scores = page_scores(indexes, "diesel")
    assert scores[:3] == [-math.inf] * 3
    assert scores[3] > -math.inf


def test_priors_decide_between_equal_pages():
    twins = [markdown(f"The {name} berth is free.") for name in ("north", "south")]
    assert next(iter(best_passages(twins, "berth", 1000, priors=[0, 1]).pages)) == 1
    assert next(iter(best_passages(twins, "berth", 1000, priors=[1, 0]).pages)) == 0


def test_naming_a_page_takes_room():
    found = best_passages(site(), "pounds", 300, page_chars=[150] * 4)
    assert len(found.pages) == 1
    assert len(best_passages(site(), "pounds", 300).pages) == 2


def test_short_texts_are_scored_by_the_same_keywords():
    texts = Collection([index_of_texts(["Tides", "", "Directories"])])
    tides, nothing, folders = Bm25(texts, Question("folder of tides", texts.languages)).topic_scores()
    assert tides > folders > nothing == 0


def test_no_pages():
    assert (page_scores([], "berth"), best_passages([], "berth", 100).pages) == ([], {})
