"""Repositories as sites on stand-ins for GitHub and GitLab, and packages through the tools."""

import gzip
import random

import pytest

from fetchwell import Toolkit
from fetchwell.repositories import archive
from fetchwell.tools.approval import Gate
from fetchwell.tools.site import WEB_SITE
from tests.rig.archives import header, packed
from tests.rig.forges import API, RAW, SITE, Services, repository
from tests.rig.interfaces import failure, note_codes
from tests.rig.packages import install_for_npm

pytestmark = pytest.mark.anyio

MAIN, OLD = "a" * 40, "b" * 40
ARCHIVES = "https://codeload.github.com/o/r/tar.gz"
REFS = f"{MAIN} HEAD\0 symref=HEAD:refs/heads/main\n{MAIN} refs/heads/main\n{OLD} refs/tags/valve@1.0.0\n"
PRIMING = "# Priming\n\nPrime it with {} litres of water.\n"
FILES = {
    ".gitignore": "",
    "README.md": "# Pump\n\nIt moves water.\n",
    "docs/priming.md": PRIMING.format("three"),
    "CHANGELOG.md": "# 2.0.0\n\n## Added\n\n- A gasket that never leaks.\n\n# 1.0.0\n\n- A handle.\n",
    "Pump.kt": "class Pump {\n  fun drain(\n  ) {\n" + "    step()\n\n" * 400 + "    unplugSump()\n  }\n}\n",
}


@pytest.fixture
def github(internet):
    services = Services(internet)
    monorepo = {f"packages/{name}/README.md": PRIMING.format(name) for name in ("hose", "valve", "tank")}
    services.replies |= {
        f"{SITE}.git/info/refs": REFS,
        API: repository(),
        f"{ARCHIVES}/{MAIN}": packed(FILES),
        f"{ARCHIVES}/{OLD}": packed(monorepo),
    }
    return services


async def ask(services, query, settings=None, url=SITE, **options):
    async with services.client(**settings or {}) as web:
        return await web.site(url, query, **options)


async def test_a_public_repository_spends_no_quota_and_is_downloaded_once(github):
    assert (await ask(github, "prime")).passages[0].url == f"{SITE}/blob/main/docs/priming.md"
    assert github.spent == 0 and len(github.asked) == 3
    assert "[2.0.0 > Added | #L" in (await ask(github, "gasket")).content
    assert github.asked[3:] == [f"{SITE}.git/info/refs?service=git-upload-pack"]
    assert (await ask(github, "unplugSump")).passages[0].headings == ("Pump", "drain")


async def test_files_in_memory_are_not_served_once_the_forge_refuses_the_reader(github):
    async with github.client() as web:
        for _ in range(2):
            assert "three litres" in (await web.site(SITE, "prime")).content
        github.refuse(f"{SITE}.git/info/refs", 401)
        assert "three litres" not in (await web.site(SITE, "prime")).content


async def test_manuals_come_before_source_and_source_before_tests_and_copies(github):
    paths = ["tests/a.py", "docs/fr/a.md", "src/a.py", "docs/a.md", "package-lock.json", "vendor/a.md"]
    words = ["slowly by hand", "twice at dawn", "when the tank is dry", "before any long run", "now", "later"]
    files = {path: f"Always prime the pump {each}.\n" for path, each in zip(paths, words, strict=True)}
    github.replies[f"{ARCHIVES}/{MAIN}"] = packed(files)
    quoted = [passage.title for passage in (await ask(github, "prime the pump")).passages]
    assert quoted[0] == "docs/a.md" and quoted == ["docs/a.md", "src/a.py", *paths[:2]][: len(quoted)]
    assert (await ask(github, "prime", include=["vendor"])).passages[0].title == "vendor/a.md"


async def test_a_repository_too_large_for_its_archive_is_read_by_its_tree(github, monkeypatch):
    monkeypatch.setattr(archive, "MOST_INFLATED_BYTES", 1_000)
    tree = [{"path": path, "type": "blob", "mode": "100644"} for path in [*FILES, "../x.md"]]
    github.replies[f"{API}/git/trees/{MAIN}"] = {"tree": tree, "truncated": False}
    github.replies |= {f"{RAW}/{MAIN}/{path}": text for path, text in FILES.items()}
    found = await ask(github, "priming", max_pages=2)
    assert "three litres" in found.content and (found.pages_read, found.pages_known) == (2, 5)
    assert "site_too_large" in note_codes(found) and len(found.pages) == 3
    again = await ask(github, "gasket")
    assert (
        "never leaks" in again.content and "site_too_large" not in note_codes(again) and again.requests == 4
    )


async def test_an_archive_that_claims_too_much_is_dropped_before_its_end(github):
    def send(call):
        call.start("application/gzip")
        call.wfile.write(gzip.compress(header("r/a.png", 2**32) + random.Random(0).randbytes(200_000)))
        call.pause(60)

    github.replies[f"{ARCHIVES}/{MAIN}"] = send
    error = await failure(ask(github, "prime"))
    assert error.status == 404 and "inflates to more than 512 MiB" in error.message


async def test_robots_txt_judges_the_front_page_or_with_robots_every_request(github):
    github.replies["https://github.com/robots.txt"] = "User-agent: *\nDisallow: /*.git\nDisallow: /o/closed"
    assert "three litres" in (await ask(github, "prime")).content
    assert (await failure(ask(github, "prime", {"robots": True}))).code == "robots"
    assert (
        await failure(ask(github, "prime", url="https://github.com/o/closed/tree/main/a"))
    ).code == "robots"


async def test_a_private_archive_comes_by_the_api_and_its_signed_address_gets_no_token(github):
    signed = "https://codeload.github.com/o/r/legacy.tar.gz/x"
    github.replies[signed] = github.replies.pop(f"{ARCHIVES}/{MAIN}")
    github.redirect(f"{API}/tarball/{MAIN}", f"{signed}?token=signed", 302)
    found = await ask(github, "prime", {"credentials": [f"{SITE} Authorization: Bearer a-token-for-tests"]})
    sent = github.authorizations()
    assert "three litres" in found.content and sent[f"{API}/tarball/{MAIN}"] and not sent[signed]


async def test_gitlab_has_projects_and_groups_at_addresses_of_one_shape(github):
    project, api = "https://gitlab.com/g/sub/r", "https://gitlab.com/api/v4/projects/g%2Fsub%2Fr"
    github.replies[f"{project}.git/info/refs"] = REFS
    github.replies[f"{api}/repository/archive.tar.gz?sha={MAIN}"] = packed(FILES)
    assert f"{project}/-/blob/main/docs/priming.md" in (await ask(github, "prime", url=project)).content
    github.refuse("https://gitlab.com/g/sub.git/info/refs", 401)
    group = await ask(github, "prime", url="https://gitlab.com/g/sub")
    assert group.commit is None and group.passages and "source_failed" in note_codes(group)


async def test_a_package_is_its_own_tag_and_folder_and_is_approved_as_its_repository(github, tmp_path):
    install_for_npm(tmp_path, "valve", "1.0.0", {"url": "github:o/r", "directory": "packages/valve"})
    arguments, asked = {"url": "pkg:npm/valve", "query": "prime"}, []

    def approve(request):
        asked.append(request.url)
        return True

    async with github.client(project_dir=str(tmp_path), ask=["github.com"]) as web:
        assert "needs approval" in (await WEB_SITE.call(web, arguments, Gate(web.permissions))).content
        assert not github.asked
        result = await WEB_SITE.call(web, arguments, Gate(web.permissions, ask=approve))
        assert asked == [SITE] and "valve@1.0.0" in result.content
        assert result.content.partition("Prime it with ")[2].startswith("valve")
        assert len([page async for page in web.crawl("pkg:npm/valve")]) == 3
    denied = {"project_dir": str(tmp_path), "deny": ["github.com/o/r"]}
    assert (await failure(ask(github, "prime", denied, "pkg:npm/valve"))).code == "blocked"


async def test_a_version_that_came_as_a_number_may_have_lost_a_digit(github):
    assert (await failure(ask(github, "prime", version=1.10))).code == "invalid_option"
    async with github.client() as web:
        result = await WEB_SITE.call(web, {"url": SITE, "version": 1.10}, Gate(web.permissions))
    assert "must be a string" in result.content and not github.asked


async def test_files_under_another_ask_rule_are_passed_over(github):
    async with github.client(ask=["github.com/o/r/blob/main/docs/*"]) as web:
        result = await WEB_SITE.call(web, {"url": SITE, "query": "prime water"}, Gate(web.permissions))
    assert "three litres" not in result.content and "1 file that would need approval" in result.content


def test_the_tools_together_have_no_more_optional_parameters_than_strict_mode_allows(monkeypatch, origin):
    for name in ("SEARXNG_URL", "MODEL_URL"):
        monkeypatch.setenv(f"FETCHWELL_{name}", origin.url())
    monkeypatch.setenv("FETCHWELL_MODEL", "openai:small")
    monkeypatch.setenv("FETCHWELL_BROWSER", "1")
    with Toolkit() as toolkit:
        schemas = [tool["input_schema"] for tool in toolkit.definitions("anthropic", strict=True)]
    assert len(schemas) == 3
    assert sum(len(each["properties"]) - len(each["required"]) for each in schemas) <= 24


@pytest.mark.parametrize(
    ("name", "use", "path", "source", "opening"),
    [
        (
            "Pump.prime",
            "pump.prime",
            "pump.py",
            "class Pump:\n  def prime(s):\n    return a + b + c\n",
            "def prime",
        ),
        (
            "leak!",
            "leak!()",
            "lib.rs",
            "macro_rules! leak {\n    () => { a + b + c };\n}\n",
            "macro_rules! leak",
        ),
    ],
)
async def test_a_definition_leads_the_files_that_use_its_name_more(github, name, use, path, source, opening):
    guide = "".join(f"# Step {n}\n\nCall {use} once, and then call {use} for {n} more.\n\n" for n in range(9))
    github.replies[f"{ARCHIVES}/{MAIN}"] = packed({"docs/guide.md": guide, path: source})
    first, *others = (await ask(github, name)).passages
    assert first.text.strip().startswith(opening) and {each.title for each in others} >= {"docs/guide.md"}


async def test_a_method_that_is_defined_is_not_called_missing(github):
    github.replies[f"{ARCHIVES}/{MAIN}"] = packed({"pump.py": "class Pump:\n  def prime(s): pass\n"})
    assert "words_missing" not in note_codes(await ask(github, "Pump.prime"))


async def test_code_does_not_open_amid_a_signature(github):
    body = "def prime(\n    litres,\n    seconds,\n):\n    return flush_sump(litres) + seconds\n"
    github.replies[f"{ARCHIVES}/{MAIN}"] = packed({"pump.py": body})
    assert (await ask(github, "flush the sump", max_chars=400)).passages[0].text.startswith("def prime(")


async def test_a_question_about_history_is_sent_to_the_releases_where_there_is_no_changelog(github):
    assert f"{SITE}/releases" not in [each.quote for each in (await ask(github, "what changed")).notes]
    found = await ask(github, "what changed", exclude=["CHANGELOG.md"])
    assert f"{SITE}/releases" in [each.quote for each in found.notes]
