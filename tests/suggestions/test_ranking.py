import random

import pytest

from fetchwell.suggestions.contents import scores_by_content
from fetchwell.suggestions.ranking import Listed, nearest

PATHS = """HISTORY.md README.md docs/ docs/user/ docs/user/install.rst docs/user/quickstart.rst docs/wal.html
docs/timers.html docs/02-valves.md examples/chat/src/main.rs src/pump/ src/pump/_client.py src/pump/auth.py
src/pump/cache.py src/pump/exceptions.py src/pump/routergroup.py src/pump/seals/__init__.py tests/test_auth.py
std/enum.Option.html std/struct.Vec.html""".split()  # noqa: SIM905
LISTED = [Listed(path) for path in PATHS]


def suggested(guess, listed=LISTED):
    return [listed[at].path for _, at in nearest(guess, listed)]


@pytest.mark.parametrize(
    ("guess", "meant"),
    [
        ("pump/auth.py", "src/pump/auth.py"),
        ("src/pump/authentication.py", "src/pump/auth.py"),
        ("tests/auth_test.py", "tests/test_auth.py"),
        ("src/pump/cahce.py", "src/pump/cache.py"),
        ("src/pump/errors.py", "src/pump/exceptions.py"),
        ("src/pump/router_group.py", "src/pump/routergroup.py"),
        ("src/pump/async_client.py", "src/pump/_client.py"),
        ("src/pump/seals.py", "src/pump/seals/__init__.py"),
        ("CHANGELOG.md", "HISTORY.md"),
        ("readme.rst", "README.md"),
        ("docs/installation.md", "docs/user/install.rst"),
        ("docs/getting-started.md", "docs/user/quickstart.rst"),
        ("docs/valves.md", "docs/02-valves.md"),
        ("docs/write_ahead_log.html", "docs/wal.html"),
        ("docs/timers/promises.html", "docs/timers.html"),
        ("std/struct.Option.html", "std/enum.Option.html"),
    ],
)
def test_the_path_that_was_meant_comes_first(guess, meant):
    assert suggested(guess)[0] == meant


@pytest.mark.parametrize(
    "guess",
    [
        "docs/user/kubernetes.rst",
        "src/pump/graphql.py",
        "std/struct.Mutex.html",
        "examples/bank/src/main.rs",
        "-",
    ],
)
def test_a_shared_folder_type_or_role_is_not_near(guess):
    assert suggested(guess) == []


def test_a_word_that_most_names_have_is_not_near():
    listed = [Listed(f"git-{name}.html") for name in ("add", "am", "log", "rebase", "tag", "push", "pull")]
    assert suggested("git-docker.html", listed) == []
    assert suggested("git-rebase-interactive.html", listed) == ["git-rebase.html"]


def test_titles_and_entries_name_a_page_too():
    listed = [Listed("a1.html", "Priming"), Listed("sql-insert.html", "", ["UPSERT"]), Listed("sql-set.html")]
    assert suggested("priming.html", listed) == ["a1.html"]
    assert suggested("sql-upsert.html", listed)[0] == "sql-insert.html"


def test_a_definition_counts_for_more_than_mentions_and_one_mention_for_nothing():
    texts = {
        "a.py": b"class RetryPolicy:\n",
        "b.py": b"retries = 3\nif retry: retry()\n",
        "c.py": b"retry = 1\n",
        "d.py": b"pretry pretry pretry\n",
    }
    scores = scores_by_content("retry.py", texts)
    assert sorted(scores, key=scores.get, reverse=True) == ["a.py", "b.py"]
    texts = dict.fromkeys(["word_backend.py", "other.py"], b"def read_docx():")
    assert list(scores_by_content("docx_backend.py", texts)) == ["word_backend.py"]


def test_any_paths_can_be_ranked_and_a_path_is_nearest_to_itself():
    chance = random.Random(30)
    pieces = [
        "/",
        "/",
        ".",
        "-",
        "_",
        "index",
        "Ab",
        "0",
        "007",
        "ß",
        "İ",
        "設定",
        "\u0301",
        ".html",
        " ",
        "x" * 150,
    ]
    for _ in range(150):
        paths = ["".join(chance.choices(pieces, k=chance.randint(0, 6))) for _ in range(6)]
        listed = [Listed(path, chance.choice(paths), paths[:2]) for path in paths]
        assert all(0 < score <= 1.0001 for score, _ in nearest(paths[0] + chance.choice(pieces), listed))
        scores_by_content(paths[0], {"a": " ".join(paths).encode()})
        own = Listed(f"{paths[1]}/impeller.md")
        assert suggested(own.path, [*listed, own])[0] == own.path


def test_the_match_is_found_among_more_paths_than_are_ranked():
    listed = [Listed(f"docs/part-{number}.md") for number in range(5_000)] + LISTED
    assert suggested("docs/installation.md", listed)[0] == "docs/user/install.rst"
    assert suggested("CHANGELOG.md", listed)[0] == "HISTORY.md"
