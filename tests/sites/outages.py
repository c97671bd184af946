"""A generated site that a test can edit, and the ways in which real sites are down."""

import hashlib
import itertools
import random

from tests.sites.pages import html

WORDS = ["".join(random.Random(seed).choices("etaoinshrdlucm", k=3 + seed % 6)) for seed in range(600)]
_requests = itertools.count(1000)


def _redirect(status, to):
    def answer(exchange):
        if exchange.path == to:
            return exchange.reply(html("Welcome", "Please come back later, or tell us who you are."))
        return exchange.reply(status=status, headers={"Location": to})

    return answer


def _cut(exchange):
    start = html("Otters", "The first words of a page").encode()[:150]
    exchange.start(headers={"Content-Length": 5000, "ETag": '"cut"', "Connection": "close"})
    exchange.wfile.write(start)


def _with_request_id(exchange):
    text = f"We could not show {exchange.path} at 12:{next(_requests)}. Request a{next(_requests)}f."
    exchange.reply(html(f"Sorry: {exchange.path}", text))


def _parked(exchange):
    words = random.Random(exchange.path).choices(WORDS, k=12)
    exchange.reply(html("Related searches", " ".join(words), [f"/offer-{words[0][0]}"]))


def _to_the_front(exchange):
    exchange.reply(status=301, headers={"Location": "/"})


OUTAGES = {
    "302": _redirect(302, "/later"),
    "307 to sign-in": _redirect(307, "/login"),
    "301": _redirect(301, "/later"),
    "301 to the front": _to_the_front,
    "200": lambda exchange: exchange.reply(html("One moment", "Our engineers are on it.")),
    "200 with a request id": _with_request_id,
    "parked": _parked,
    "soft 404": lambda exchange: exchange.reply(html("Page not found", "There is nothing here.")),
    "202": lambda exchange: exchange.reply(html("Queued"), status=202),
    "empty": lambda exchange: exchange.reply(""),
    "404": lambda exchange: exchange.reply("No.", status=404),
    "500": lambda exchange: exchange.reply("No.", status=500),
    "cut": _cut,
}


class Site:
    """`pages` has each path's title and text. While `is_down(path)`, `outage` answers in the site's place."""

    def __init__(self, origin, count, seed=0, *, validators=True):
        self.chance = random.Random(seed)
        self.url = origin.url("/")
        self.pages = {"/": self.new_page()} | {f"/p{number}": self.new_page() for number in range(1, count)}
        self.moved = {}
        self.footer = ""
        self.outage = None
        self.is_down = lambda path: True
        self._validators = validators
        origin.route("*", self._answer)
        for name in ("/robots.txt", "/llms.txt", "/sitemap.xml"):
            origin.page(name, status=404)

    def new_page(self):
        return " ".join(self.chance.choices(WORDS, k=3)), " ".join(self.chance.choices(WORDS, k=40)) + "."

    def go_down(self, outage, first=0, last=10**6):
        """From one request for a page to another, counted from now."""
        requests = itertools.count()
        self.outage, self.is_down = OUTAGES[outage], lambda path: first <= next(requests) <= last

    def _answer(self, exchange):
        path = exchange.path
        if self.outage and self.is_down(path):
            return self.outage(exchange)
        if path in self.moved:
            return exchange.reply(status=301, headers={"Location": self.moved[path]})
        if path not in self.pages:
            return exchange.reply("No such page.", status=404)
        title, text = self.pages[path]
        body = html(title, f"{text}</p><p>{self.footer}", list(self.pages) if path == "/" else ["/"])
        tag = {"ETag": f'"{hashlib.md5(body.encode()).hexdigest()}"'} if self._validators else {}
        if tag and exchange.headers.get("If-None-Match") == tag["ETag"]:
            return exchange.reply(status=304, headers=tag)
        return exchange.reply(body, headers=tag)
