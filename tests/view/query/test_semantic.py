import struct
import subprocess
import sys

import pytest
from tokenizers import Tokenizer, models, pre_tokenizers

from fetchwell.config.options import ReadOptions
from fetchwell.core.errors import FetchwellError
from fetchwell.view.excerpt import excerpt
from fetchwell.view.query import semantic
from tests.rig.interfaces import local_client
from tests.view.pages import codes, markdown

pytest.importorskip("onnxruntime", reason="ONNX Runtime has no build for this Python")

TEXT = "# One\n\nIt holds a frob.\n\n# Two\n\nIt holds a quux."
MEANINGS = {"[UNK]": (0, 0, 0), "frob": (1, 0, 0), "quux": (0, 1, 0), "zork": (0, 1, 0), "blah": (0, 0, 1)}


class Store(dict):
    put = dict.__setitem__


def field(number, value):
    """One protobuf field, of a small integer or of under 16,384 bytes."""
    if isinstance(value, int):
        return bytes([number << 3, value])
    return bytes([number << 3 | 2, len(value) & 127 | 128, len(value) >> 7]) + value


@pytest.fixture
def model(tmp_path):
    """A folder with an ONNX model that looks each word up in MEANINGS."""
    numbers = [number for vector in MEANINGS.values() for number in vector]
    table = field(1, len(MEANINGS)) + field(1, 3) + field(2, 1) + field(8, b"table")
    table += field(9, struct.pack(f"<{len(numbers)}f", *numbers))
    gather = field(1, b"table") + field(1, b"input_ids") + field(2, b"out") + field(4, b"Gather")
    ids, out = (
        field(1, name) + field(2, field(1, field(1, kind))) for name, kind in [(b"input_ids", 7), (b"out", 1)]
    )
    graph = field(1, gather) + field(2, b"lookup") + field(5, table) + field(11, ids) + field(12, out)
    (tmp_path / "model.onnx").write_bytes(field(1, 8) + field(7, graph) + field(8, field(2, 13)))
    tokenizer = Tokenizer(
        models.WordLevel({word: number for number, word in enumerate(MEANINGS)}, unk_token="[UNK]")
    )
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    return str(tmp_path)


def ask(question, model, store=None, text=TEXT):
    return excerpt(markdown(text), ReadOptions(query=question), embedder_model=model, vectors=store)


def test_meaning_finds_what_keywords_miss(model):
    assert codes(ask("zork", None)) == ["words_missing"]
    assert [passage.anchor for passage in ask("zork", model).passages] == ["two"]
    assert codes(ask("blah", model)) == ["words_missing"]


def test_stored_vectors_are_used_and_damaged_ones_replaced(model, monkeypatch):
    store = Store()
    expected = ask("zork", model, store).content
    assert ask("zork", model, Store.fromkeys(store, b"damaged")).content == expected
    embedded, embed = [], semantic.EmbeddingModel.embed
    monkeypatch.setattr(
        semantic.EmbeddingModel, "embed", lambda self, texts: embedded.extend(texts) or embed(self, texts)
    )
    assert ask("zork", model, store).content == expected
    assert embedded == ["zork"]


def test_only_the_likeliest_topics_are_embedded(model, monkeypatch):
    monkeypatch.setattr("fetchwell.view.query.dense_ranking._EMBEDDED_CHUNKS", 2)
    store = Store()
    assert ask("quux", model, store).passages[0].anchor == "two"
    assert len(store) == 1


@pytest.mark.parametrize(("question", "text"), [("zork 缓存目录", TEXT), ("zork", TEXT + " 缓存目录很大")])
def test_a_language_that_the_model_does_not_know_is_ranked_by_keywords(model, question, text):
    assert codes(ask(question, model, text=text)) == ["keywords_only", "words_missing"]


def test_a_few_unknown_letters_leave_meaning_on(model):
    assert [passage.anchor for passage in ask("zork", model, text=TEXT + " 缓").passages] == ["two"]


def test_a_folder_without_a_model(tmp_path):
    with pytest.raises(FetchwellError, match="cannot be loaded"):
        ask("zork", str(tmp_path))


def test_without_the_extra(model, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(FetchwellError) as raised:
        ask("zork", model)
    assert 'pip install "fetchwell[semantic]"' in raised.value.hint


@pytest.mark.real_model
def test_the_default_model():
    name = "Xenova/all-MiniLM-L6-v2"
    download = f"from fetchwell.view.query.semantic import EmbeddingModel; EmbeddingModel({name!r})"
    subprocess.run([sys.executable, "-c", download], check=True, timeout=300)
    text = "# A\n\nInvoices are sent monthly.\n\n# B\n\nDogs must stay on a leash."
    assert ask("may I bring my pet", name, text=text).passages[0].anchor == "b"


@pytest.mark.anyio
async def test_a_site_is_ranked_by_meaning_too(model, origin):
    origin.page("/", "[More](/more)", "text/markdown")
    origin.page("/more", TEXT, "text/markdown")
    async with local_client(semantic=True, semantic_model=model) as web:
        found = await web.site(origin.url("/"), "zork")
    assert [(passage.url, passage.anchor) for passage in found.passages] == [(origin.url("/more"), "two")]
