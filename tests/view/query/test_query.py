import random

import pytest

from fetchwell.conversion.convert import convert
from tests.view.pages import codes, manual, markdown, read


@pytest.mark.parametrize(
    ("question", "anchor"),
    [
        ("posix_spawn", "os.posix_spawn"),
        ("how do retries work", "os.kill"),
        ("sync", "user-content-files"),
        ("folder", "user-content-files"),
    ],
)
def test_identifiers_stems_and_synonyms(question, anchor):
    result = read(manual(), query=question)
    assert result.passages[0].anchor == anchor
    assert f"#{anchor} | offset {result.passages[0].offset}]" in result.content


def test_passages_are_verbatim_without_link_targets():
    assert "See `os.fork` for more." in read(manual(), query="fork").passages[0].text
    assert "handlers[0](event)" in read(manual(), query="handlers").passages[0].text


def test_headings_count_as_context():
    document = markdown("# Uploads\n\nThe limit is 5.\n\n# Downloads\n\nThe limit is 9.")
    passage = read(document, query="download limit").passages[0]
    assert (passage.headings, passage.text[-2:]) == (("Downloads",), "9.")


def test_another_phrasing_finds_what_the_first_does_not():
    document = markdown("# A\n\nThe frobnicator is off.\n\n# B\n\nThe quuxer is on.")
    assert codes(read(document, query="zorkmid")) == ["words_missing"]
    assert read(document, query="zorkmid | quuxer").passages[0].anchor == "b"


def test_a_paraphrase_is_found_by_static_embeddings():
    parts = ["Invoices are sent to the customer monthly.", "The cat and the dog must be fed by their owner."]
    document = markdown("".join(f"# {n}\n\nHere is a rule. {part}\n\n" for n, part in enumerate(parts)))
    assert read(document, query="rule on pets").passages[0].anchor == "1"
    assert read(document, query="rule on billing").passages[0].anchor == "0"


def test_chinese():
    document = markdown("# 一\n\n使用apt命令安装软件包。\n\n# 二\n\n防火墙会过滤网络数据。")
    assert read(document, query="怎样配置防火墙").passages[0].anchor == "二"
    assert read(document, query="apt").passages[0].anchor == "一"


def test_words_are_stemmed_in_the_language_of_the_page():
    document = convert('<html lang="de"><p>Die Häuser stehen am Fluss.')
    assert read(document, query="Hauses").passages


def test_a_dropped_hit_is_labelled():
    document = manual()
    passage = read(document, query="solaris").passages[0]
    assert passage.dropped
    assert document.full.markdown.startswith(passage.text, passage.offset)


@pytest.mark.parametrize(
    "options", [{"query": "what is a zebra"}, {"query": "?!"}, {"query": "signal", "section": "files"}]
)
def test_a_query_that_matches_nothing_says_so(options):
    result = read(manual(), **options)
    assert result.passages == [] and "no_match" not in codes(result)
    assert result.content.startswith("No passage")


@pytest.mark.parametrize("seed", range(25))
def test_passages_lie_at_their_offsets_and_fit(seed):
    chance = random.Random(seed)
    pieces = ["alpha ", "beta. ", "Gamma ", "\n\n", "\n# Title\n", "\n```\n", "x" * 300, "汉字。"]
    text = " alpha " + "".join(chance.choices(pieces, [9, 9, 9, 3, 1, 1, 1, 1], k=600))
    max_chars = chance.choice([1, 80, 500, 3000])
    result = read(markdown(text), query="alpha", max_chars=max_chars)
    assert result.passages
    assert len(result.content) <= max_chars
    for passage in result.passages:
        assert text.startswith(passage.text, passage.offset)
        assert passage.text in result.content or max_chars < 100


def test_the_best_sentence_comes_with_its_paragraph():
    paragraph = "Tokens expire after one hour of use. That does not hold in the sandbox, though."
    others = "".join(f"\n\n# Part {number}\n\nTokens are also mentioned in this one." for number in range(30))
    document = markdown(f"# Expiry\n\n{paragraph}{others}")
    assert paragraph in read(document, query="tokens expire", max_chars=500).passages[0].text


def test_a_name_counts_for_more_than_the_chinese_question_around_it():
    text = "# 一\n\n这个选项是什么，请看下文。\n\n# 二\n\nZFS 管理磁盘。\n\n# 三\n\n其他内容。"
    assert read(markdown(text), query="ZFS 是什么").passages[0].anchor == "二"
