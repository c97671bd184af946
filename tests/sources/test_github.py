import hashlib
import re

import pytest

from tests.rig.forges import (
    API,
    DATE,
    RAW,
    SITE,
    Services,
    changed_file,
    comment,
    diff_of,
    entry,
    issue,
    pull,
    release,
    repository,
)
from tests.rig.interfaces import failure, note_codes

pytestmark = pytest.mark.anyio

BLOB = f"{SITE}/blob/main/a.py"
TOKEN = "a-token-for-tests"
WITH_TOKEN = {"credentials": [f"https://github.com/o/ Authorization: Bearer {TOKEN}"]}
HUNK = "@@ -1,6 +1,6 @@\n a\n b\n c\n d\n-old\n+new"


@pytest.fixture
def github(internet):
    services = Services(internet)
    services.replies |= {f"{RAW}/main/a.py": "x = 1\ny = 2\nz = 3\n", API: repository()}
    return services


def add_issue(github, comments, **more):
    github.replies[f"{API}/issues/1"] = issue(1, comments=comments, **more)
    github.replies[f"{API}/issues/1/comments"] = [comment(n, f"Remark {n}.") for n in range(comments)]


def add_pull(github, **more):
    on_line = {"path": "a.py", "diff_hunk": HUNK, "pull_request_review_id": 8, "line": 5, "original_line": 5}
    reviews = [(7, "CHANGES_REQUESTED", "Not yet."), (8, "COMMENTED", ""), (9, "APPROVED", "")]
    github.replies |= {
        f"{API}/pulls/2": pull(2, **{"comments": 1, "review_comments": 2, "changed_files": 2} | more),
        f"{API}/issues/2/comments": [comment(1, "Thanks.", "keeper", author_association="MEMBER")],
        f"{API}/pulls/2/reviews": [
            comment(number, text, "keeper", state=state, submitted_at=DATE) for number, state, text in reviews
        ],
        f"{API}/pulls/2/comments": [
            comment(3, "Why?", "keeper", **on_line),
            comment(4, "It is drier.", "reporter", in_reply_to_id=3, **on_line),
        ],
        "https://patch-diff.githubusercontent.com/raw/o/r/pull/2.diff": diff_of("a.py", "secret/key.py"),
    }
    github.redirect(
        f"{SITE}/pull/2.diff", "https://patch-diff.githubusercontent.com/raw/o/r/pull/2.diff", 302
    )


def notes_of(page):
    return " ".join(note.message for note in page.notes)


class TestFiles:
    @pytest.mark.parametrize("scope", ["main", "raw"])
    async def test_a_file_is_exact_under_the_pages_address_and_spends_no_quota(self, github, scope):
        page = await github.fetch(f"{BLOB}?plain=1", scope=scope)
        assert (page.content, page.final_url) == ("x = 1\ny = 2\nz = 3\n", f"{BLOB}?plain=1")
        lines = await github.fetch(f"{BLOB}?plain=1#L2-L3", scope="full")
        assert (lines.content, lines.cached, github.asked) == ("y = 2\nz = 3\n", True, [f"{RAW}/main/a.py"])

    async def test_a_redirect_to_a_file_gives_the_file(self, github):
        github.redirect("https://github.com/latest", BLOB)
        assert (await github.fetch("https://github.com/latest")).content.startswith("x = 1")

    async def test_an_address_with_no_scheme_is_read_over_https(self, github):
        assert (await github.fetch(BLOB.removeprefix("https://"))).final_url == BLOB

    async def test_an_expired_file_is_revalidated(self, github):
        def route(call):
            if call.headers["If-None-Match"] == "v1":
                return call.reply(status=304)
            return call.reply("x = 2\n", "text/plain", headers={"ETag": "v1", "Cache-Control": "no-cache"})

        github.replies[f"{RAW}/main/a.py"] = route
        pages = [await github.fetch(BLOB) for _ in range(2)]
        assert [(page.content, page.cached) for page in pages] == [("x = 2\n", False), ("x = 2\n", True)]
        assert len(github.asked) == 2

    async def test_a_file_that_only_names_another_is_taken_for_a_link(self, github):
        github.replies |= {f"{RAW}/main/link": "a.py", f"{RAW}/main/CNAME": "pump.example"}
        assert (
            f"holds only the path `a.py`, which is at <{BLOB}>"
            in (await github.fetch(f"{SITE}/blob/main/link")).content
        )
        assert (await github.fetch(f"{SITE}/blob/main/CNAME")).content == "pump.example"
        assert github.spent == 0

    async def test_a_repository_has_its_facts_files_and_readme(self, github):
        github.replies |= {
            API: repository(archived=True),
            f"{API}/contents/": [
                entry("README.md"),
                entry("docs", "dir"),
                entry("vendor") | {"download_url": None},
            ],
            f"{RAW}/main/README.md": "# Pump\n\n[Guide](docs/a.md), [top](/b.md)\n\n## Install\n\n`[x](y)`\n",
        }
        page = await github.fetch(SITE)
        assert (
            "- Description: A pump\n- Archived: yes, so it is read-only\n- Default branch: `main`"
            in page.content
        )
        assert "- docs/\n- README.md\n- vendor (submodule)" in page.content
        assert f"[Guide]({SITE}/blob/main/docs/a.md), [top]({SITE}/blob/main/b.md)" in page.content
        assert (await github.fetch(f"{SITE}#install")).content == "#### Install\n\n`[x](y)`\n"
        assert github.spent == 2

    async def test_a_folder_on_a_branch_with_a_slash(self, github):
        refs = (f"003f{'a' * 40} refs/heads/{name}\n" for name in ("fix/it", "fix/it-2", "fixes"))
        github.replies[f"{SITE}.git/info/refs"] = "".join(refs)
        github.replies[f"{API}/contents/docs?ref=fix%2Fit-2"] = [entry("a.md")]
        page = await github.fetch(f"{SITE}/tree/fix/it-2/docs")
        assert "- Ref: `fix/it-2`" in page.content and "- a.md" in page.content

    async def test_a_gist_has_a_section_for_each_file(self, github):
        big = "https://gist.githubusercontent.com/u/1/raw/2/big.txt"
        files = {
            "a.py": {"truncated": False, "content": "x = 1\n"},
            "big.txt": {"truncated": True, "raw_url": big},
        }
        gist = {"description": "Notes", "updated_at": DATE, "comments": 0, "files": files}
        github.replies |= {f"https://api.github.com/gists/{'a' * 32}": gist, big: "All of it."}
        page = await github.fetch(f"https://gist.github.com/u/{'a' * 32}#file-big-txt")
        assert page.content == "## `big.txt`\n\n```txt\nAll of it.\n```\n"


class TestThreads:
    async def test_an_issue_of_100_comments_says_how_it_ended_in_three_requests(self, github):
        add_issue(
            github, 100, state="closed", state_reason="completed", closed_at=DATE, labels=[{"name": "bug"}]
        )
        mention = {"event": "cross-referenced"}
        github.replies[f"{API}/issues/1/timeline"] = [
            mention | {"source": {"issue": pull(5, pull_request={"merged_at": "2024-04-01T10:00:00Z"})}},
            mention | {"source": {"issue": pull(6, pull_request={"merged_at": "2024-05-01T09:59:59Z"})}},
            {
                "event": "closed",
                "created_at": DATE,
                "commit_id": "abc" * 9,
                "commit_url": f"{API}/commits/abc",
            },
        ]
        page = await github.fetch(f"{SITE}/issues/1")
        assert page.content.startswith(
            "# It leaks (issue #1 in o/r)\n\n- State: closed as completed on 2024-05-01\n"
            f"- Closed by: [pull request #6]({SITE}/pull/6) Seal it\n"
            f"- Closed by: [commit abcabcabca]({SITE}/commit/abc)\n- Labels: bug\n"
        )
        assert (page.content.count("## @reader, 2024-05-01"), github.spent, note_codes(page)) == (
            100,
            3,
            ["source"],
        )

    async def test_every_view_works_on_one_cached_copy(self, github):
        add_issue(github, 250)
        url, text, offset = f"{SITE}/issues/1", "", 0
        while offset is not None:
            window = await github.fetch(url, offset=offset, max_chars=4000)
            text, offset = text + window.content, window.next_offset
        assert re.findall(r"Remark (\d+)", text) == [str(number) for number in range(250)]
        assert (
            (await github.fetch(f"{url}#issuecomment-249"))
            .content.strip()
            .endswith("2024-05-01\n\nRemark 249.")
        )
        assert (await github.fetch(url, find="Remark 77.")).passages[0].anchor == "issuecomment-77"
        assert "Water comes out." in (await github.fetch(url, query="water")).content
        assert "(#issuecomment-0," in (await github.fetch(url, outline=True)).content
        assert github.spent == 4

    async def test_a_pull_request_has_verdicts_threads_and_diff(self, github):
        add_pull(github, state="closed", closed_at=DATE, merged_at=DATE, merged_by={"login": "keeper"})
        github.replies[f"{API}/issues/2"] = issue(2, pull_request={"url": ""})
        page = await github.fetch(f"{SITE}/issues/2")
        for expected in (
            "- State: merged on 2024-05-01 by @keeper\n",
            "- Branches: head `fork:fix` into base `main`\n",
            "- Reviews: @keeper approved\n- Changes: 2 files, +2 -2",
            "## @keeper (member), 2024-05-01\n\nThanks.",
            "## @keeper requested changes, 2024-05-01\n\nNot yet.",
            "### `a.py`, line 5\n\n```diff\n c\n d\n-old\n+new\n```\n\n#### @keeper, 2024-05-01\n\nWhy?\n\n"
            "#### @reporter (author), 2024-05-01\n\nIt is drier.",
        ):
            assert expected in page.content
        assert github.spent == 5

    @pytest.mark.parametrize(
        "name",
        ["a.py", *(f"diff-{hashlib.sha256(b'a.py').hexdigest()}{line}" for line in ("", "R10", "L9-R12"))],
    )
    async def test_a_file_of_the_diff_is_a_section_and_its_page_spends_nothing_more(self, github, name):
        add_pull(github)
        await github.fetch(f"{SITE}/pull/2")
        page = await github.fetch(f"{SITE}/pull/2/files", section=name)
        assert (
            page.content.strip() == "### `a.py` (+1 -1)\n\n```diff\n@@ -1,2 +1,2 @@\n"
            " def f():\n-    old\n+    new in a.py\n```"
        )
        assert github.spent == 4
        await github.fetch(f"{SITE}/pull/2/files", fresh=True)
        assert github.spent == 6

    async def test_a_diff_that_is_refused_is_accounted_for(self, github):
        add_pull(github, changed_files=3000)
        github.refuse(f"{SITE}/pull/2.diff", 406)
        files = [changed_file(f"{n}.py") for n in range(2999)]
        github.replies[f"{API}/pulls/2/files"] = [changed_file("big.json", patch="", changes=90_000), *files]
        page = await github.fetch(f"{SITE}/pull/2")
        assert "- Not read: 2,900 of 3,000 changed files\n- Not read: the changes in 1 file" in page.content
        assert "add a token" in notes_of(page) and github.spent == 5
        whole = await github.fetch(f"{SITE}/pull/2", WITH_TOKEN)
        assert "- Changes: 3,000 files" in whole.content and "of 3,000" not in notes_of(whole)

    async def test_a_commit_and_a_comparison(self, github):
        author = {"name": "Keeper", "date": DATE}
        commit = {
            "sha": "abc1234" * 5,
            "commit": {"author": author, "message": "Seal\n\n# Why"},
            "parents": [],
        }
        files = [changed_file("b.py", status="renamed", previous_filename="a.py")]
        github.replies[f"{API}/commits/abc1234"] = commit | {
            "html_url": f"{SITE}/commit/abc1234",
            "files": files,
        }
        github.replies[f"{API}/compare/v1...fix/it"] = {
            "commits": [commit],
            "total_commits": 3,
            "files": files,
        }
        for route in ("commit/abc1234", "compare/v1...fix/it"):
            page = await github.fetch(f"{SITE}/{route}")
            assert "## abc1234abc by Keeper, 2024-05-01\n\n```\nSeal\n\n# Why\n```" in page.content
            assert (
                "### `b.py` (renamed from `a.py`, +1 -1)\n\n```diff\n@@ -1 +1 @@\n-old\n+new" in page.content
            )
        assert "2 of 3 commits. Compare a shorter range." in notes_of(page)


class TestLists:
    async def test_a_version_is_found_by_its_number(self, github):
        versions = [release(f"pump@1.{n}.0", f"# Fixed\n\nLeak {n}.") for n in range(115, 0, -1)]
        github.replies[f"{API}/releases"] = versions
        page = await github.fetch(f"{SITE}/releases", section="1.20.0")
        assert page.content.strip() == "## pump@1.20.0 (2024-05-01)\n\n### Fixed\n\nLeak 20."
        assert page.next_url == f"{SITE}/releases?page=11"
        for url, first in ((page.next_url, "1.15.0"), (f"{SITE}/releases?page=2", "1.105.0")):
            assert (await github.fetch(url)).content.startswith(f"# Releases of o/r\n\n## pump@{first} ")

    async def test_a_list_has_issues_alone_and_the_next_page(self, github):
        github.replies[f"{API}/issues"] = [issue(1, pull_request={"url": ""})] + [
            issue(n, comments=1) for n in range(2, 60)
        ]
        page = await github.fetch(f"{SITE}/issues")
        assert f"- [#2]({SITE}/issues/2) It leaks (open, 2024-05-01, 1 comment)" in page.content
        assert "[#1]" not in page.content and page.next_url == f"{SITE}/issues?page=2"

    async def test_a_search_has_a_quota_of_its_own(self, github):
        github.refuse(f"{API}/issues/1", 429, **{"Retry-After": 600})
        await github.fetch(f"{SITE}/issues/1")
        found = {"total_count": 1, "incomplete_results": False, "items": [issue(1)]}
        github.replies["https://api.github.com/search/issues"] = found
        assert "[#1]" in (await github.fetch(f"{SITE}/pulls?q=seal+sort%3Aupdated-asc")).content
        assert github.asked[-1].endswith(
            "?q=repo%3Ao%2Fr+is%3Apr+seal&sort=updated&order=asc&per_page=25&page=1"
        )


class TestFailures:
    async def test_a_spent_quota_gives_the_page_and_is_not_asked_again(self, github):
        add_issue(github, 0)
        github.quota = 0
        for url in (f"{SITE}/issues/1", f"{SITE}/releases"):
            page = await github.fetch(url)
            assert (page.title, note_codes(page), github.spent) == ("Guide", ["source_failed"], 1)
            assert "quota is spent" in notes_of(page) and "add a token" in notes_of(page)
        assert note_codes(await github.fetch(BLOB)) == ["source"]
        github.quota = None
        assert "It leaks" in (await github.fetch(f"{SITE}/issues/1", WITH_TOKEN)).title

    async def test_a_quota_that_runs_out_in_a_thread_leaves_an_exact_account(self, github):
        add_issue(github, 1000)
        github.quota = 3
        page = await github.fetch(f"{SITE}/issues/1")
        assert "- Not read: 800 of 1,000 comments" in page.content and "Remark 199." in page.content
        assert "Ask again after that." in notes_of(page) and github.spent == 3

    async def test_a_service_that_hangs_leaves_time_to_give_what_was_read(self, github, monkeypatch):
        monkeypatch.setattr("fetchwell.sources.api._SHARE_KEPT_FOR_WRITING", 0.999)
        add_issue(github, 5)
        github.replies[f"{API}/issues/1/comments"] = lambda call: call.pause(60)
        page = await github.fetch(f"{SITE}/issues/1")
        assert "Water comes out." in page.content and "5 of 5 comments. Try again later" in notes_of(page)

    async def test_a_429_for_files_pauses_that_host(self, github):
        github.refuse(f"{RAW}/main/a.py", 429, **{"Retry-After": 600})
        for url in (BLOB, f"{SITE}/blob/main/b.py"):
            assert "asked for a pause" in notes_of(await github.fetch(url))
        assert sum(url.startswith(RAW) for url in github.asked) == 1

    @pytest.mark.parametrize("reply", [{"id": 1}, [1], "<html>", issue(1, title=None)])
    async def test_a_changed_shape_gives_the_page(self, github, reply):
        github.replies[f"{API}/issues/1"] = reply
        page = await github.fetch(f"{SITE}/issues/1")
        assert page.title == "Guide" and "unexpected shape" in notes_of(page)

    @pytest.mark.parametrize("reply", [{}, [{"id": 1}], [], [comment(1, {"text": ""})]])
    async def test_comments_in_a_changed_shape_are_never_silently_missing(self, github, reply):
        add_issue(github, 1)
        github.replies[f"{API}/issues/1/comments"] = reply
        assert "source_failed" in note_codes(await github.fetch(f"{SITE}/issues/1"))

    async def test_a_private_repository_without_a_token_says_what_to_add(self, github):
        github.refuse(f"{SITE}/issues/1", 404)
        error = await failure(github.fetch(f"{SITE}/issues/1"))
        assert error.status == 404 and "add a token to the credentials setting" in error.message

    async def test_a_renamed_repository_is_read_and_judged_at_its_new_address(self, github):
        old = "https://github.com/o/old"
        add_issue(github, 1)
        github.redirect("https://api.github.com/repos/o/old/issues/1", f"{API}/issues/1")
        github.redirect("https://api.github.com/repos/o/old", "https://api.github.com/repositories/7")
        github.replies["https://api.github.com/repositories/7"] = repository()
        github.replies["https://raw.githubusercontent.com/o/old/main/a.py"] = "x = 1\n"
        assert (await github.fetch(f"{old}/issues/1")).final_url == f"{SITE}/issues/1"
        for route in ("", "/issues/1", "/blob/main/a.py"):
            assert (
                await failure(github.fetch(old + route, {"deny": ["github.com/o/r/*"]}))
            ).code == "blocked"
        assert (
            await failure(github.fetch(f"{old}/issues/1", {"allow": ["github.com/o/old/*"]}))
        ).code == "blocked"

    @pytest.mark.parametrize(
        ("route", "lack"), [("discussions/3", "later replies"), ("actions/runs/4", "logs")]
    )
    async def test_what_the_api_lacks_is_said_with_no_request_to_it(self, github, route, lack):
        assert lack in notes_of(await github.fetch(f"{SITE}/{route}")) and github.spent == 0

    @pytest.mark.parametrize(
        "url", [f"{SITE}/wiki", "https://github.com/topics/pumps", "https://github.com/o"]
    )
    async def test_other_pages_are_read_as_they_are(self, github, url):
        assert (note_codes(await github.fetch(url)), github.asked) == ([], [url])


class TestRules:
    async def test_a_path_cannot_lead_out_of_the_repository_that_is_allowed(self, github):
        url = BLOB.replace("a.py", "..%2F..%2Fother/main/a.py")
        page = await github.fetch(url, {"allow": ["github.com/o/r/*"]})
        assert (note_codes(page), github.asked) == (["source_failed"], [url])

    async def test_allowing_the_page_allows_the_file_but_a_deny_rule_wins(self, github):
        allowed = {"allow": ["github.com/O/*"]}
        assert [(await github.fetch(BLOB, allowed)).cached for _ in range(2)] == [False, True]
        page = await github.fetch(BLOB, allowed | {"deny": ["raw.githubusercontent.com"]})
        assert "x = 1" not in page.content and "deny rule" in notes_of(page)

    @pytest.mark.parametrize("verdict", ["deny", "ask"])
    async def test_a_diff_leaves_out_a_path_that_a_rule_restricts_whoever_read_it_before(
        self, github, verdict
    ):
        add_pull(github)
        assert "secret/key.py" in (await github.fetch(f"{SITE}/pull/2")).content
        page = await github.fetch(f"{SITE}/pull/2", {verdict: ["github.com/o/r/blob/main/secret/*"]})
        assert "secret" not in page.content and "new in a.py" in page.content
        assert "Left out by the operator's rules: 1 changed file." in notes_of(page)

    async def test_review_comments_on_a_denied_path_are_left_out(self, github):
        add_pull(github)
        page = await github.fetch(f"{SITE}/pull/2", {"deny": ["github.com/o/r/blob/main/a.py"]})
        assert "+new\n" not in page.content and "2 review comments" in notes_of(page)

    @pytest.mark.parametrize(
        ("route", "scope"), [("pull/2.diff", "main"), ("pull/2/files", "raw"), ("pull/9", "main")]
    )
    async def test_a_diff_that_cannot_be_filtered_is_refused(self, github, route, scope):
        add_pull(github)
        for _ in range(2):
            reading = github.fetch(
                f"{SITE}/{route}", {"deny": ["github.com/o/r/*/secret/*"]}, scope=scope, follow_redirects=True
            )
            assert (await failure(reading)).code == "blocked"
            await github.fetch(f"{SITE}/{route}", scope=scope, follow_redirects=True)


class TestCredentials:
    async def test_a_token_goes_with_each_route_in_its_form(self, github):
        add_pull(github, base={"ref": "main", "repo": {"private": True}})
        data = github.replies[f"{API}/pulls/2"]
        github.replies[f"{API}/pulls/2"] = lambda call: call.reply(
            diff_of("a.py", "b.py") if "diff" in call.headers["Accept"] else data, "text/plain"
        )
        assert "new in b.py" in (await github.fetch(f"{SITE}/pull/2", WITH_TOKEN)).content
        await github.fetch(BLOB, WITH_TOKEN)
        await github.fetch(f"{SITE}/tree/fix/it", WITH_TOKEN)
        sent = github.authorizations()
        assert sent.pop(f"{SITE}.git/info/refs").startswith("Basic eC1hY2Nlc3MtdG9rZW46")
        assert set(sent.values()) == {f"Bearer {TOKEN}"} and f"{RAW}/main/a.py" in sent

    async def test_a_token_goes_nowhere_that_a_caller_or_a_reply_names(self, github):
        add_pull(github)
        elsewhere = "https://api.github.com/repos/other/private/issues/2/comments"
        link = {"Link": f'<{elsewhere}?page=2>; rel="next"'}
        github.replies[f"{API}/issues/2/comments?per_page=100"] = lambda call: call.reply([], headers=link)
        github.redirect(f"{RAW}/main/a.py", signed := "https://gist.githubusercontent.com/signed", 302)
        github.replies |= {signed: "x", "https://api.github.com/search/issues": {}}
        for url in (
            f"{SITE}/pull/2",
            BLOB,
            API,
            "https://github.com/other/private/issues/1",
            f"{SITE}/issues?q=x",
        ):
            await github.fetch(url, WITH_TOKEN)
        carried = {url for url, header in github.authorizations().items() if header}
        assert carried and all(url.startswith((f"{API}/", f"{SITE}/", f"{RAW}/")) for url in carried)
        assert not any(url.startswith(elsewhere) for url in github.asked)

    async def test_an_enterprise_server_is_named_in_the_settings(self, internet):
        server = Services(internet, ["git.example.com"])
        server.replies["https://git.example.com/api/v3/repos/o/r/contents/a.py?ref=main"] = "x = 1\n"
        settings = {"forges": ["github https://git.example.com"]}
        assert (
            await server.fetch("https://git.example.com/o/r/blob/main/a.py", settings)
        ).content == "x = 1\n"
