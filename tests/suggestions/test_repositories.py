import pytest

from tests.rig.forges import API, HOSTS, RAW, SITE, Services, entry
from tests.rig.gitea import OWNER, running_gitea
from tests.rig.interfaces import failure, fetch

pytestmark = pytest.mark.anyio

FILES = {
    "README.md": "# Pump\n",
    "docs/installation.md": "# Installation\n",
    "pump/adapters.py": "class RetryPolicy:\n    retries = 3\n",
    "secret/keys.py": "KEY = 1\n",
    "valve/seat.py": "",
    "valves/seat.py": "",
}


async def test_a_real_gitea(subtests):
    with running_gitea() as gitea:
        refs = [(ref, "heads/main", "More", {}) for ref in ("heads/feature/x", "tags/v1.2.0")]
        url = gitea.create("pump", ("heads/main", None, "First", FILES), *refs)

        async def suggested(path, repository=url, **settings):
            error = await failure(fetch(repository + path, settings))
            return [each.removeprefix(repository) for each in error.suggestions]

        for guess, meant in {
            "/src/branch/main/docs/install.rst": ["/src/branch/main/docs/installation.md"],
            "/raw/branch/main/install.md": ["/src/branch/main/docs/installation.md"],
            "/src/branch/main/pump/retry.py": ["/src/branch/main/pump/adapters.py"],
            "/src/branch/master/README.md": ["/src/branch/main/README.md"],
            "/src/branch/master/valves/seat.py": ["/src/branch/main/valves/seat.py"],
            "/src/branch/master": ["/src/branch/main/"],
            "/src/branch/feature/x/README.rst": ["/src/branch/feature/x/README.md"],
            "/src/tag/1.2.0/README.md": ["/src/tag/v1.2.0/README.md"],
            "/src/tag/v1.2.0/README": ["/src/tag/v1.2.0/README.md"],
            "/README.md": ["/src/branch/main/README.md"],
            "/src/branch/main/pump/graphql.py": [],
            "/issues/9": [],
            "/releases/tag/1.2.0": ["/releases/tag/v1.2.0"],
            "/releases/tag/3.0.0": [],
            "/compare/1.2.0...main": ["/compare/v1.2.0...main"],
        }.items():
            with subtests.test(guess):
                assert await suggested(guess) == meant
        with subtests.test("a repository that could be listed is not said to be private"):
            assert "private" not in (await failure(fetch(f"{url}/src/branch/master/README.md"))).message
        with subtests.test("rules"):
            assert await suggested("/src/branch/main/keys.py") == ["/src/branch/main/secret/keys.py"]
            assert await suggested("/src/branch/main/keys.py", deny=[f"{url}/src/branch/x/secret/*"]) == []
        with subtests.test("private"):
            private = gitea.create("private", ("heads/main", None, "First", FILES), private=True)
            login = f"{gitea.url}/ Authorization: Bearer {gitea.token(OWNER)}"
            guess = "/src/branch/master/README.md"
            assert await suggested(guess, private, credentials=[login]) == ["/src/branch/main/README.md"]
            assert await suggested(guess, private) == []


@pytest.fixture
def github(internet):
    services = Services(internet, (*HOSTS, "codeload.github.com"))
    leaves = [{"path": path, "type": "blob", "mode": "100644", "size": 9} for path in FILES]
    services.replies[f"{API}/git/trees/main"] = {"tree": leaves, "truncated": False}
    services.replies["https://github.com/robots.txt"] = "User-agent: *\nDisallow: /*/tree/"
    for page in (f"{SITE}/blob/main", f"{RAW}/main"):
        for name in ("install.md", "adapter.py"):
            services.replies[f"{page}/{name}"] = lambda call: call.reply("Not Found", "text/plain", 404)
    return services


@pytest.mark.parametrize("files", [f"{SITE}/blob/main", f"{RAW}/main"])
async def test_github_is_asked_once_for_its_tree(github, internet, files):
    async with internet.client() as web:
        for guess, meant in (("install.md", "docs/installation.md"), ("adapter.py", "pump/adapters.py")):
            assert (await failure(web.fetch(f"{files}/{guess}"))).suggestions == [f"{files}/{meant}"]
    assert github.spent == 1


async def test_robots_txt_judges_the_front_page(github):
    github.replies["https://github.com/robots.txt"] = "User-agent: *\nDisallow: /o/r"
    assert not (await failure(github.fetch(f"{SITE}/blob/main/install.md"))).suggestions
    assert github.spent == 0


async def test_a_tree_of_another_shape_leaves_the_plain_error(github):
    github.replies[f"{API}/git/trees/main"] = {"tree": 7}
    error = await failure(github.fetch(f"{SITE}/blob/main/install.md"))
    assert (error.status, error.suggestions) == (404, [])


async def test_the_folder_is_listed_where_the_tree_is_cut_short(github):
    github.replies[f"{API}/git/trees/main"] = {"tree": [], "truncated": True}
    github.replies[f"{API}/contents/"] = [entry("INSTALL.rst")]
    error = await failure(github.fetch(f"{SITE}/blob/main/install.md"))
    assert error.suggestions == [f"{SITE}/blob/main/INSTALL.rst"]


async def test_a_denied_repository_is_not_listed_under_its_old_name(github):
    renamed = "https://api.github.com/repositories/7/git/trees/main"
    github.replies[renamed] = github.replies[f"{API}/git/trees/main"]
    github.redirect(f"{API}/git/trees/main", renamed)
    guess = f"{RAW}/main/install.md"
    assert not (await failure(github.fetch(guess, {"deny": ["github.com/o/new/*"]}))).suggestions
    assert (await failure(github.fetch(guess))).suggestions
