"""Stand-ins on loopback for the services that tests cannot reach, and replies in GitHub's shapes."""

import time
from urllib.parse import parse_qsl, urlencode

from tests.rig.pages import GUIDE

HOSTS = (
    "github.com",
    "api.github.com",
    "gist.github.com",
    "codeload.github.com",
    "raw.githubusercontent.com",
    "gist.githubusercontent.com",
    "patch-diff.githubusercontent.com",
    "gitlab.com",
    "codeberg.org",
    "stackoverflow.com",
    "api.stackexchange.com",
)
PAGE_HOSTS = ("github.com", "gist.github.com", "gitlab.com", "stackoverflow.com")
SITE, API = "https://github.com/o/r", "https://api.github.com/repos/o/r"
RAW = "https://raw.githubusercontent.com/o/r"
DATE = "2024-05-01T10:00:00Z"


class Services:
    """`replies` has what each address answers, by its whole URL or by that without the query.

    A list comes in pages, text is plain, and a function is given the exchange. Any other page is `GUIDE`.
    """

    def __init__(self, internet, hosts=HOSTS):
        self.replies, self.asked = {}, []
        self.quota = None
        """How many more requests GitHub's API answers, if that is limited."""
        self.fetch, self.client = internet.fetch, internet.client
        self._origin = internet.site(*hosts, port=443)
        self._origin.route("*", self._answer)

    @property
    def spent(self):
        return sum(url.startswith("https://api.") for url in self.asked)

    def authorizations(self):
        """The header that each request carried, by its URL without the query."""
        seen = zip(self.asked, self._origin.requests, strict=True)
        return {url.partition("?")[0]: request.headers["Authorization"] for url, request in seen}

    def redirect(self, url, target, status=301):
        self.replies[url] = lambda call: call.reply(status=status, headers={"Location": target})

    def refuse(self, url, status, **headers):
        self.replies[url] = lambda call: call.reply({"message": "No."}, status=status, headers=headers)

    def _answer(self, call):
        host = call.headers["Host"]
        self.asked.append(url := f"https://{host}{call.path}")
        address, _, query = url.partition("?")
        reply, headers = self.replies.get(url, self.replies.get(address)), {}
        if host == "api.github.com":
            headers = {"Cache-Control": "public, max-age=0"}
            if self.quota is not None:
                self.quota -= 1
                headers |= {
                    "X-RateLimit-Remaining": max(self.quota, 0),
                    "X-RateLimit-Reset": int(time.time()) + 999,
                }
                if self.quota < 0:
                    return call.reply({"message": "API rate limit exceeded"}, status=403, headers=headers)
        if callable(reply):
            return reply(call)
        if reply is None:
            is_page = host in PAGE_HOSTS and "/api/" not in address
            return call.reply(GUIDE) if is_page else call.reply({"message": "Not Found"}, status=404)
        if isinstance(reply, list):
            asked = dict(parse_qsl(query))
            size, page = int(asked.get("per_page", len(reply) + 1)), int(asked.get("page", 1))
            if page * size < len(reply):
                headers["Link"] = f'<{address}?{urlencode(asked | {"page": page + 1})}>; rel="next"'
            reply = reply[(page - 1) * size : page * size]
        return call.reply(reply, "text/plain; charset=utf-8", headers=headers)


def comment(number, body, by="reader", **more):
    fields = {"id": number, "user": {"login": by}, "author_association": "NONE", "created_at": DATE}
    return fields | {"body": body} | more


def issue(number, **more):
    fields = {"number": number, "title": "It leaks", "html_url": f"{SITE}/issues/{number}", "state": "open"}
    fields |= {"labels": [], "comments": 0, "closed_at": None}
    return comment(9000 + number, "Water comes out.", "reporter") | fields | more


def pull(number, **more):
    fields = {"html_url": f"{SITE}/pull/{number}", "merged_at": None, "merge_commit_sha": "c0ffee" * 6}
    fields |= {
        "base": {"ref": "main", "repo": {"private": False}},
        "head": {"ref": "fix", "label": "fork:fix"},
    }
    return issue(number, title="Seal it", review_comments=0, changed_files=1) | fields | more


def repository(**more):
    return {"html_url": SITE, "description": "A pump", "default_branch": "main", "archived": False} | more


def entry(name, kind="file"):
    return {"name": name, "type": kind, "download_url": f"{RAW}/main/{name}" if kind == "file" else None}


def release(tag, body="", **more):
    fields = {"tag_name": tag, "name": None, "body": body, "draft": False, "prerelease": False, "assets": []}
    return fields | {"published_at": DATE, "created_at": DATE} | more


def changed_file(path, **more):
    return {"filename": path, "status": "modified", "changes": 2, "patch": "@@ -1 +1 @@\n-old\n+new"} | more


def diff_of(*paths):
    header = "diff --git a/{0} b/{0}\nindex 1..2 100644\n--- a/{0}\n+++ b/{0}\n"
    return "".join(
        (header + "@@ -1,2 +1,2 @@\n def f():\n-    old\n+    new in {0}\n").format(path) for path in paths
    )
