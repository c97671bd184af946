from dataclasses import replace

import pytest

from fetchwell.conversion.convert import convert
from fetchwell.view.query.question import phrasings_of
from tests.view.pages import codes, markdown, read

FILLER = "".join(f"\n\n# Part {n}\n\nThe server has a default value of {n} for its size." for n in range(150))
MANUAL = markdown(
    "# Options\n\n## `bodyLimit`\n\nThe most bytes that a request may have.\n\nIt is 1 MiB.\n\n"
    "## `useQuery(key)`\n\nIt fetches, within `bodyLimit`, and caches.\n\n"
    "## Response\n\nCall `r.json()` to parse it. See \\_\\_init\\_\\_ and `getItem`.\n\n"
    f"## Splitting\n\nIFS holds the separators.\n\n## Merging\n\nWrite `a |= b` to update a.{FILLER}"
)


def test_a_sure_reply_stops_and_says_so():
    parts = [f"Crane {n} stands on the quay." for n in range(400)]
    parts[:120] = (f"Valve {n} keeps the pressure of a pump." for n in range(120))
    parts[200] = "The pressure of a pump is set by its relief valve."
    document = markdown("".join(f"# {n}\n\n{part}\n\n" for n, part in enumerate(parts)))
    result = read(document, query="how is the pressure of a pump set", max_chars=20_000)
    assert "relief valve" in result.passages[0].text
    assert len(result.content) < 2_500
    assert "held back" in result.notes[0].message


def test_a_rare_name_outweighs_common_words():
    assert "IFS holds" in read(MANUAL, query="default value of IFS").passages[0].text


def test_an_unsure_reply_uses_its_room():
    result = read(MANUAL, query="default size")
    assert len(result.content) > 5_000 and "held back" not in result.content


@pytest.mark.parametrize("name", ["bodyLimit", "`bodyLimit`", "bodyLimit?"])
def test_the_name_of_an_entry_gives_that_entry_alone(name):
    result = read(MANUAL, query=name)
    (passage,) = result.passages
    assert passage.text == "## `bodyLimit`\n\nThe most bytes that a request may have.\n\nIt is 1 MiB."
    assert "1 other place that mentions it" in result.content


def test_an_entry_that_does_not_fit_is_marked():
    result = read(markdown("# a_b\n\n" + "It goes on. " * 200), query="a_b", max_chars=500)
    assert result.passages[0].cut_after and "the rest of the entry" in result.content


@pytest.mark.parametrize("name", ["useQueryClient", "getItems", "body_limit", "Response.yaml", "parse_it()"])
def test_a_missing_name_is_no_match(name):
    result = read(MANUAL, query=name)
    assert (result.passages, codes(result)) == ([], ["words_missing", "no_match"])


def test_a_missing_name_gets_the_nearest_names():
    assert "nearest names are useQuery" in read(MANUAL, query="useQueryClient").content


@pytest.mark.parametrize("name", ["getItem", "r.json()", "Response.json", "__init__", "BodyLimit"])
def test_a_name_that_the_page_describes_is_never_no_match(name):
    result = read(MANUAL, query=name)
    assert result.passages and "no_match" not in codes(result)


def test_no_match_needs_everything_to_have_been_searched():
    assert codes(read(MANUAL, query="getItem", section="Splitting")) == ["words_missing"]
    assert codes(read(replace(MANUAL, next_url="https://a.example/2"), query="a_b")) == ["words_missing"]


def test_missing_words_withhold_nothing():
    result = read(MANUAL, query="how do zorkmids and useQueryClient separate")
    assert "IFS holds" in result.content
    (note,) = (note for note in result.notes if note.code == "words_missing")
    assert (
        note.quote == "useQueryClient, zorkmids" and f"{len(MANUAL.markdown):,} characters" in note.own_words
    )


@pytest.mark.parametrize("query", ["|=", "what is |=", "what does `|=` do"])
def test_a_symbol_is_a_term(query):
    assert "a |= b" in read(MANUAL, query=query).passages[0].text


def test_a_bar_separates_phrasings_unless_it_is_the_subject():
    assert [len(phrasings_of(each)) for each in ("a | b", "a|b", "why? | how?", "why?|how")] == [2] * 4
    assert [len(phrasings_of(each)) for each in ("a || b", "a |& b", "use `|` so", "the | operator")] == [
        1
    ] * 4


def test_preformatted_prose_comes_in_sentences_under_its_label():
    prose = "This is one of the things that can be set in a file.\n" * 30
    html = f"<p><b>tune.size</b> n<pre>{prose}The zebra is the default.\n{prose}</pre>"
    html += f"<p><b>other</b><pre>{prose}</pre>"
    document = convert(html, scope="full")
    content = read(document, query="zebra", max_chars=400).content
    assert content.index("tune.size") < content.index("The zebra is the default.")
    assert content.count("can be set") < 5
    assert read(document, query="tune.size").passages[0].text.count("can be set") == 60


def test_a_footnote_comes_with_the_sentence_that_cites_it():
    text = f"# Calls\n\nArguments are passed by value.[^1]{FILLER}\n\n[^1]: Strictly, a reference is copied."
    assert "a reference is copied" in read(markdown(text), query="arguments passed").content


@pytest.mark.parametrize(
    ("html", "name"),
    [
        ("Set pool_size first.", "$pool_size"),
        ("It is $<a href='/p'>pool_size</a> at first.", "$pool_size"),
        ("Use <code>pool.fixture</code> first.", "@pool.fixture"),
        ("Call <a href='/p'>Pool</a>.<a href='/d'>drain</a> first.", "Pool.drain"),
        ("Set <b>pool</b>_size first.", "pool_size"),
        ("Set <b>max</b>PoolSize first.", "maxPoolSize"),
        ("Set max&shy;Pool&#8203;Size first.", "maxPoolSize"),
        ("<pre>Set POOL_DIREC\u2010\n    TORY first.</pre>", "POOL_DIRECTORY"),
        ("Build with -DPOOL_SIZE=4 first.", "POOL_SIZE"),
        ("Pass --[no-]drain-pool first.", "--no-drain-pool"),
        ("Pass -f[no-]drain-pool first.", "-fdrain-pool"),
        ("Pass --drain-pool first.", "--drain-pool=yes"),
    ],
)
def test_a_name_occurs_however_the_page_sets_it(html, name):
    result = read(convert(f"<h1>Guide</h1><p>{html}", scope="full"), query=name)
    assert "first" in result.passages[0].text
    assert name.partition("=")[0] not in [note.quote for note in result.notes]


def test_a_member_of_the_askers_own_variable_is_not_no_match():
    result = read(MANUAL, query="storage.getItem()")
    assert "getItem" in result.passages[0].text and "no_match" not in codes(result)
    assert "no_match" in codes(read(MANUAL, query="Storage.getItem()"))


@pytest.mark.parametrize("query", ["--default-size", "default-size", "what does --default-size=3 do"])
def test_a_missing_flag_of_known_words_is_reported(query):
    result = read(MANUAL, query=query)
    assert result.passages and "no_match" not in codes(result)
    assert [note.quote.lstrip("-") for note in result.notes if note.code == "words_missing"] == [
        "default-size"
    ]


def test_the_same_words_joined_otherwise_are_the_nearest_name():
    document = markdown("Set history-limit, or `history_limits`.")
    assert "nearest names are history-limit, " in read(document, query="history_limit").content


@pytest.mark.parametrize(
    "name", ["Pool#drain", "Pool::drain", "Pool<T>::drain", "Pool->drain()", "--drain=all"]
)
def test_an_entry_is_found_by_the_spellings_of_other_languages(name):
    html = "<dl><dt id='Pool.drain'><code>drain(n)</code><dd>It lets all of it out."
    html += "<dt><code>--drain=WHAT</code><dd>It lets all of it out.</dl><p>A Pool can drain, by --drain."
    (passage,) = read(convert(html, scope="full"), query=name).passages
    assert passage.text.endswith("It lets all of it out.") and passage.text.count("drain") == 1


def test_a_member_is_found_where_its_owner_is_not_named():
    text = "# Uses\n\nSee `Pool.drain_all` below.\n\n# Methods\n\nCall `drain_all` to let the water out."
    assert "let the water out" in read(markdown(text + FILLER), query="Pool.drain_all").content


def man_page(*options):
    others = [
        (f"--part-{n}", f"This sets part {n} of the pump. See also --drain and the valve.") for n in range(60)
    ]
    entries = (
        f"       {term}\n              {text}\n\n" for term, text in [*others[:30], *options, *others[30:]]
    )
    return convert("OPTIONS\n" + "".join(entries), content_type="text/plain")


@pytest.mark.parametrize("opening", ["This lets", "lets"])
def test_an_option_of_a_plain_text_manual_is_an_entry(opening):
    text = f"{opening} the water out.\n\n              It takes an hour."
    (passage,) = read(man_page(("--drain, -d", text)), query="--drain").passages
    assert passage.text == f"       --drain, -d\n              {text}"


def test_text_under_an_option_of_a_plain_text_manual_is_about_that_option():
    text = "This is what lets water out.\n\n              " * 50 + "It is only safe when cold."
    content = read(man_page(("--flush", text)), query="when is --flush safe", max_chars=500).content
    assert content.index("--flush") < content.index("only safe when cold")


def test_a_word_that_a_typesetter_divided_is_found():
    document = man_page(("--flush", "This runs the com\u2010\n              pressor."))
    assert "pressor." in read(document, query="compressor").passages[0].text


def test_a_name_that_stands_alone_comes_with_the_sentence_below_it():
    text = "A pump has many settings. " * 57 + "\n\npool_size\n\n(since version 2 only)\n\n"
    document = markdown(f"# Pumps\n\n{text}It is the most water that is kept.{FILLER}")
    assert "the most water that is kept" in read(document, query="pool_size").content


def test_a_name_above_its_description_is_no_repeat_of_a_menus_link():
    link = "[pool_size](https://a.example/reference/pool_size.html)"
    text = f"# Menu\n\n{link}\n\n# Members\n\n{link}\n\nthe most water that is kept{FILLER}"
    assert "the most water that is kept" in read(markdown(text), query="pool_size").content


def test_a_missing_flag_is_named_once_beside_other_missing_words():
    result = read(MANUAL, query="do zorkmids separate with --default-size or --frobnitz")
    assert result.notes[-1].quote == "zorkmids, frobnitz, --default-size"
