import pytest

from fetchwell.conversion.convert import convert
from fetchwell.view.query.passages import best_passages
from tests.view.pages import markdown, page, read

FILLER = "".join(f"\n\n# Part {n}\n\nThe harbour has {n} cranes on its quay." for n in range(60))


def answer(text, question):
    return read(markdown(text + FILLER), query=question, max_chars=700).content


def test_a_description_comes_with_all_its_terms():
    terms = [("-q", "definition", {}), ("--quiet", "definition", {})]
    body = [(f"Remark {n} goes on and on. " * 9, "text", {"depth": 1}) for n in range(20)]
    document = page(
        ("# tool", "heading", {"level": 1}), *terms, *body, ("Mutes errors.", "text", {"depth": 1})
    )
    assert read(document, query="mutes", max_chars=300).content.startswith("[-q, --quiet |")


def test_a_row_comes_whole_under_its_header():
    rows = "".join(
        f"| item{n}x | It is light. It is also very strong indeed. Yes. | {n} |\n" for n in range(200)
    )
    content = answer(f"| Name | Note | Grams |\n|--|--|--|\n{rows}", "item150x")
    assert content.index("| Name | Note | Grams |\n|--|") < content.index("| item150x | It is light.")
    assert "Yes. | 150 |" in content


@pytest.mark.parametrize(
    "sequel", ["```sh\nmake quux\n```", "- the first of the two options\n- and then quux"]
)
def test_a_colon_brings_what_it_leads_to(sequel):
    others = "\n\nMore on the zebra follows in this long sentence, number one." * 20
    assert sequel in answer(f"To feed the zebra, use this:\n\n{sequel}{others}", "feed the zebra")


def test_an_item_comes_with_its_lead_in():
    items = "".join(f"- Feature number {n}, which is a rather long story to tell.\n" for n in range(20))
    assert "not supported:" in answer(f"These are not supported:\n\n{items}- Zebras of any size.", "zebras")


def test_near_identical_passages_come_once():
    line = "The signal option allows aborting a {} that is in progress at the time of the call."
    text = "".join(
        f"# f{n}\n\n{line.format(word)}\n\n" for n, word in enumerate(["read", "write", "read"] * 4)
    )
    result = read(markdown(text), query="aborting signal")
    assert result.content.count("allows aborting") == 1
    assert "11 near-identical" in result.content
    assert len(best_passages([markdown(text), markdown(text)], "aborting signal", 5000).pages) == 1


@pytest.mark.parametrize("pair", [("5", "9"), ("always", "never")])
def test_passages_that_differ_in_a_fact_both_come(pair):
    line = "On this plan the daily upload limit for each member of a team is {} gigabytes."
    text = "".join(f"# Plan\n\n{line.format(word)}\n\n" for word in pair)
    assert read(markdown(text), query="upload limit").content.count("gigabytes") == 2


def test_a_passage_that_is_a_link_keeps_its_target():
    text = "- [Retry settings](/retry.html)\n\nWhen all else fails, [retry](/other.html) with other settings."
    content = answer(text, "retry settings")
    assert ("(/retry.html)" in content, "other.html" in content) == (True, False)


def test_a_passage_that_must_be_cut_says_so():
    assert "…" in read(markdown("zebra " * 80), query="zebra", max_chars=200).content


def test_a_sentence_is_not_cut_at_a_semicolon_or_parted_from_what_it_refers_to():
    lines = "".join(f"\n\n# Ship {n}\n\nShip {n} sets the limit of its load in {n} tons." for n in range(3))
    text = "# Mail\n\nMessages are stored and then sent on. This has a limit of zero; However odd, it works."
    content = read(markdown(text + lines + FILLER), query="limit load zero ship", max_chars=2000).content
    assert "sent on. This has a limit" in content
    assert "zero; However odd, it works." in answer(text, "limit zero")


def test_text_under_a_table_of_one_row_comes_with_that_row():
    options = "".join(
        f"| opt_{name} | Default: 5 |\n|--|--|\n\nIt sets {name}.\n\nMind the {name} gauge in winter.\n\n"
        for name in ("depth", "height", "width")
    )
    content = read(
        markdown(f"# Options\n\n{options}{FILLER}"), query="height gauge winter", max_chars=250
    ).content
    assert content.index("| opt_height |") < content.index("Mind the height gauge")


def test_a_list_is_finished_or_marked_as_cut():
    items = "# Delays\n\nUploads wait this long:\n\n- Uploads that fix a crash: 2 days\n- Others: 10 days"
    assert "- Others: 10 days" in answer(items, "crash")
    long = items + "".join(
        f"\n- Case {n} of a kind that takes many words to describe: {n} days" for n in range(30)
    )
    passages = read(markdown(long + FILLER), query="uploads wait", max_chars=500).passages
    assert "Case 29" not in passages[0].text and passages[0].cut_after


def test_a_word_in_a_nested_definition_comes_with_the_outer_one():
    document = page(
        ("Three forms", "definition", {}),
        ("The formula is n mod 10.", "text", {"depth": 1}),
        *[("Baltic", "definition", {"depth": 1}), ("Latvian", "text", {"depth": 2})],
        *[("Slavic", "definition", {"depth": 1}), ("Polish", "text", {"depth": 2})],
        *[(f"Remark {n} goes on and on. " * 9, "text", {}) for n in range(9)],
    )
    assert "n mod 10" in read(document, query="Polish", max_chars=600).content


def test_a_passage_has_a_word():
    document = convert(
        "<h2>Part 77</h2>" + "<p>The pump number 77 is primed at the top of every hour. 😀</p>" * 30
    )
    assert all("77" in passage.text for passage in read(document, query="pump number 77").passages)


def test_a_product_comes_with_its_price_and_not_as_its_picture():
    cards = "".join(
        f'<p><img alt="{name} desk" src="https://example.com/{"x" * 200}.png"></p>'
        f"<p>The {name} standing desk</p><p>${price}</p>"
        for name, price in (("Alder", 319), ("Birch", 149))
    )
    content = read(convert(f"<main><h1>Shop</h1>{cards}</main>"), query="Birch", max_chars=400).content
    assert "The Birch standing desk\n\n$149" in content and "xxx" not in content


def test_a_printed_index_ranks_below_the_text():
    text = "# Index\n\nquoting operator . . . . . . . . 21\n\n# Text\n\nThe operator is quoting a value."
    assert read(markdown(text + FILLER), query="quoting operator").passages[0].text.endswith("value.")


def test_a_log_that_does_not_fit_is_cut_at_its_matching_line():
    lines = [f"2024-01-01 INFO job {n} ok" for n in range(300)]
    lines[152] = "2024-01-01 ERROR disk full"
    document = convert("\n".join(lines), content_type="text/plain")
    for size in (250, 300, 400):
        result = read(document, query="disk full", max_chars=size)
        best = result.passages[0]
        assert "disk full" in result.content and document.markdown.startswith(best.text, best.offset)


def test_a_link_before_a_code_block_does_not_close_its_fence_twice():
    link = "<a href='https://example.com/guide/pumps'>guide</a>"
    document = convert(
        f"<p>To prime the pump, follow the {link} and run:</p><pre>{'prime --slowly ' * 3}</pre>"
    )
    (passage,) = read(document, query="prime the pump").passages
    assert passage.marked_text.count("```") == 2


def test_a_colon_brings_the_terms_that_it_leads_to():
    others = [(f"The zebra has {n} more things to be said of it here.", "text", {}) for n in range(20)]
    document = page(
        *others,
        ("The zebra may be fed in these ways:", "text", {}),
        ("trough", "definition", {}),
        ("Fill it with hay. " * 30, "text", {"depth": 1}),
        ("bucket", "definition", {}),
        ("Fill it with oats.", "text", {"depth": 1}),
        ("Cranes stand on the quay, and have no part in this.", "text", {}),
    )
    content = read(document, query="ways that the zebra is fed", max_chars=2_000).content
    assert "these ways:\n\ntrough" in content and "\nbucket" in content


@pytest.mark.parametrize("spelling", ["pump{}", "pump_{}"])
def test_a_name_does_not_bring_rows_that_only_share_its_parts(spelling):
    rows = "".join(f"| {spelling.format(n)} | {n * 7} litres |\n" for n in range(300))
    result = read(markdown(f"| Model | Flow |\n|--|--|\n{rows}"), query=spelling.format(150))
    assert [each.text for each in result.passages[1:]] == [f"| {spelling.format(150)} | 1050 litres |"]


def test_a_name_brings_its_own_topic_and_none_that_only_has_its_words():
    text = (
        "# A\n\nThe setting to use is `max_cranes`.\n\nIt is five unless set.\n\n# B\n\nThe max for cranes."
    )
    content = answer(text, "max_cranes")
    assert "is five unless" in content and "The max for" not in content and "harbour" not in content


def test_a_line_of_syntax_brings_the_paragraph_after_it():
    others = "\n\n".join(f"Remark {n} is about some other part of the shell." for n in range(20))
    text = f"# Shell\n\n{others}\n\n```\nzebra <<< word\n```\n\nIt goes to the standard input.\n\n{others}"
    passages = read(markdown(text + FILLER), query="zebra <<< word").passages
    assert any("word\n```\n\nIt goes to the standard input." in each.text for each in passages)
