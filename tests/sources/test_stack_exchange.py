import pytest

from fetchwell.policy.urls import parse_url
from fetchwell.sources.stack_exchange import StackExchange
from tests.rig.forges import Services
from tests.rig.interfaces import failure, note_codes

pytestmark = pytest.mark.anyio

API, QUESTION = "https://api.stackexchange.com/2.3", "https://stackoverflow.com/questions/1/why"


def post(body, **more):
    fields = {"owner": {"display_name": "Zo&#235;"}, "score": 3, "creation_date": 1714557600}
    return fields | {"content_license": "CC BY-SA 4.0", "body": body} | more


def wrapped(*items, **more):
    return {"items": list(items), "has_more": False, "quota_remaining": 200} | more


def answer(number):
    return post(
        f"<h1>Way {number}</h1><pre><code>a &lt; b\n</code></pre>", answer_id=number, is_accepted=number == 7
    )


def question(**more):
    fields = {"title": "Why &quot;x&quot;?", "link": QUESTION, "tags": ["pumps"], "accepted_answer_id": 7}
    return post("<p>It leaks.</p>", answer_count=2, **fields) | more


@pytest.fixture
def site(internet):
    services = Services(internet)
    services.replies |= {
        f"{API}/questions/1": wrapped(question()),
        f"{API}/questions/1/answers": wrapped(answer(5), answer(7)),
        f"{API}/answers/5": wrapped({"question_id": 1}),
    }
    comments = wrapped(post("Use <code>y</code>.", comment_id=9, post_id=7, owner={}))
    services.replies |= {f"{API}/posts/{ids}/comments": comments for ids in ("1;5;7", "1")}
    return services


async def test_a_question_has_every_answer_with_its_credit_and_comments(site):
    page = await site.fetch(QUESTION)
    assert page.title == 'Why "x"?' and f"Stack Exchange Network, <{QUESTION}>" in page.content
    assert (
        "## Accepted answer 7 by Zoë, score 3, 2024-05-01, CC BY-SA 4.0\n\n### Way 7\n\n```\na < b\n```\n\n"
        "### 1 comment\n\n- a deleted user (2024-05-01, score 3): Use `y`.\n\n## Answer 5 by"
    ) in page.content
    assert site.spent == 3 and all("site=stackoverflow.com&filter=withbody" in url for url in site.asked)
    assert (await site.fetch(f"{QUESTION}#comment9_7")).content.startswith("### 1 comment")


async def test_a_link_to_an_answer_puts_it_first_and_reuses_the_replies(site):
    await site.fetch(QUESTION)
    page = await site.fetch("https://stackoverflow.com/a/5/123")
    assert page.content.index("It leaks.") < page.content.index("Way 5") < page.content.index("Way 7")
    assert "Way 7" not in (await site.fetch(f"{QUESTION}/5#5")).content and site.spent == 4


async def test_answers_come_from_every_page(site):
    site.replies[f"{API}/questions/1"] = wrapped(question(answer_count=3))
    site.replies[f"{API}/questions/1/answers"] = lambda call: call.reply(
        wrapped(answer(5), answer(7), has_more=True) if "page=1" in call.path else wrapped(answer(8))
    )
    site.replies[f"{API}/posts/1;5;7;8/comments"] = wrapped()
    page = await site.fetch(QUESTION)
    assert "Way 8" in page.content and note_codes(page) == ["source"]


@pytest.mark.parametrize("limit", [{"backoff": 600}, {"quota_remaining": 0}])
async def test_a_pause_is_obeyed_and_the_gap_is_said(site, limit, monkeypatch):
    monkeypatch.setattr("fetchwell.sources.api._LONGEST_WAIT_SECONDS", 0)
    site.replies[f"{API}/questions/1"] |= limit
    assert "- Not read: 2 of 2 answers\n- Not read: the comments" in (await site.fetch(QUESTION)).content
    assert (
        note_codes(await site.fetch("https://stackoverflow.com/q/2")) == ["source_failed"] and site.spent == 1
    )


async def test_throttling_and_a_missing_post_give_the_page(site):
    throttled = {
        "error_name": "throttle_violation",
        "error_message": "more requests available in 900 seconds",
    }
    site.replies[f"{API}/questions/2"] = wrapped()
    site.replies[f"{API}/questions/1"] = lambda call: call.reply(throttled, status=400)
    for number, cause in ((2, "no such post"), (1, "quota is spent"), (3, "quota is spent")):
        page = await site.fetch(f"https://stackoverflow.com/q/{number}")
        assert page.title == "Guide" and cause in page.notes[0].quote
    assert site.spent == 2


async def test_a_denied_question_is_not_read_by_its_answers_link(site):
    reading = site.fetch("https://stackoverflow.com/a/5", {"deny": ["stackoverflow.com/questions/1/*"]})
    assert (await failure(reading)).code == "blocked"


@pytest.mark.parametrize(
    ("url", "is_taken"),
    [
        ("unix.stackexchange.com/questions/1", True),
        ("pt.stackoverflow.com/q/1/2", True),
        ("mathoverflow.net/a/1", True),
        ("stackoverflow.com/questions/tagged/pumps", False),
        ("api.stackexchange.com/questions/1", False),
        ("stackoverflow.com.example.com/q/1", False),
        ("notstackoverflow.com/q/1", False),
    ],
)
def test_which_addresses_are_questions(url, is_taken):
    assert StackExchange(None).takes_address(parse_url(url)) == is_taken
