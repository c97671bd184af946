"""Pages that show their content late, or only on scrolling, each with the text that must come back."""

from __future__ import annotations

from typing import NamedTuple


class Case(NamedTuple):
    markup: str
    script: str
    expected: list[str]
    """Every numbered item, in order."""
    route: str = ""
    has_more: bool = False

    @property
    def html(self) -> str:
        return (
            "<!doctype html><title>Pumps</title><style>li, tr {height: 100px}</style>"
            f"<main id=app>{self.markup}</main><script>{_HELPERS}{self.script}</script>"
        )


def items(start: int, end: int) -> list[str]:
    return [f"Item {number}." for number in range(start, end)]


# /data answers at once and /slow after a while. Their bodies do not matter.
_HELPERS = """
const rows = (start, end, row = n => `<li>Item ${n}.</li>`) =>
  Array.from({length: end - start}, (_, at) => row(start + at)).join('');
const add = (box, html) => box.insertAdjacentHTML('beforeend', html);
const load = (path = '/data') => fetch(path).then(reply => reply.text());
const atBottom = () => scrollY + innerHeight > document.body.scrollHeight - 150;
const debounced = (run, timer) => () => { clearTimeout(timer); timer = setTimeout(run, 100) };
const whenSeen = (box, run) => new IntersectionObserver(seen => seen[0].isIntersecting && run()).observe(box);
"""
_TITLE = "<h1>Pumps</h1><p>These are the pumps that the harbour keeps in stock, with their numbers.</p>"
_LIST = f"{_TITLE}<ul id=list></ul><div id=end style='height: 1px'></div>"
_GROW = """let count = 10, busy = false;
  add(list, rows(0, 10));
  async function grow() {
    if (busy || count >= LAST) return;
    busy = true; await load(); add(list, rows(count, count += 10)); busy = false;
  }"""
_GAP = "<div style='height: 6000px'></div>"
_SECTION = f"{_TITLE}{_GAP}<h2>Stock</h2><div id=part>Loading...</div>{_GAP}<p>That is all.</p>"
_BOX = (
    f"{_TITLE}<div id=box style='height: 400px; overflow: auto'>"
    "<div id=inner style='height: 4000px; position: relative'></div></div>"
)
_WINDOW = """const first = () => Math.min(88, Math.floor(box.scrollTop / 40));
  const row = n => `<div style="position: absolute; height: 40px; top: ${n * 40}px">Item ${n}.</div>`;"""
_PROSE = "<p>The pump lifts water from the dock, and it must be primed before each use.</p>" * 8

ORDINARY = {
    "short page": Case("", f"add(app, `{_TITLE}<p>Item 0.</p>`)", items(0, 1)),
    "long page": Case(
        "",
        f"add(app, `{_TITLE}` + rows(0, 60, n => `<h2>Item ${{n}}.</h2>{_PROSE}`));"
        "for (const title of app.querySelectorAll('h2')) whenSeen(title, () => title.className = 'seen')",
        items(0, 60),
    ),
}
LATE = {
    "hash route": Case(
        "", f"add(app, `{_TITLE}` + (location.hash == '#/stock' ? rows(0, 3) : ''))", items(0, 3), "#/stock"
    ),
    "timer, then a slow fetch": Case(
        "", f"setTimeout(() => load('/slow').then(() => add(app, `{_TITLE}` + rows(0, 3))), 300)", items(0, 3)
    ),
    "the same, under a heading": Case(
        _TITLE, "setTimeout(() => load('/slow').then(() => add(app, rows(0, 3))), 300)", items(0, 3)
    ),
    "Loading ..., until a worker answers": Case(
        "Loading ...",
        "new Worker(URL.createObjectURL(new Blob(['setTimeout(() => postMessage(0), 700)'])))"
        f".onmessage = () => app.innerHTML = `{_TITLE}` + rows(0, 3)",
        items(0, 3),
    ),
}
SCROLLED = {
    "list that grows on scroll events": Case(
        _LIST, f"const LAST = 40; {_GROW} onscroll = debounced(() => atBottom() && grow())", items(0, 40)
    ),
    "list that grows when its end is seen": Case(
        _LIST, f"const LAST = 40; {_GROW} whenSeen(end, grow)", items(0, 40)
    ),
    "feed that drops its oldest items": Case(
        _LIST,
        """let count = 20; add(list, rows(0, 20));
        whenSeen(end, () => count < 60 && load().then(() => {
          list.style.paddingTop = (count - 10) * 100 + 'px';
          for (const old of [...list.children].slice(0, 10)) old.remove();
          add(list, rows(count, count += 10)) }))""",
        items(0, 60),
    ),
    "section that loads in view": Case(
        _SECTION, "whenSeen(part, () => load('/slow').then(() => part.innerHTML = rows(0, 3)))", items(0, 3)
    ),
    "section that loads once scrolling pauses": Case(
        _SECTION,
        """onscroll = debounced(() => { const {top, bottom} = part.getBoundingClientRect();
          if (top < innerHeight && bottom > 0) part.innerHTML = rows(0, 3) })""",
        items(0, 3),
    ),
    "the same, on a page that stalls": Case(
        _SECTION,
        """const inView = ({top, bottom} = part.getBoundingClientRect()) => top < innerHeight && bottom > 0;
        const loadSoon = debounced(() => { if (inView()) part.innerHTML = rows(0, 3) });
        const stall = (end = Date.now() + 1100) => { while (Date.now() < end); };
        onscroll = () => { if (inView()) stall(); loadSoon() }""",
        items(0, 3),
    ),
    "section that loads in view, on a page that holds back its frames": Case(
        _SECTION,
        """whenSeen(part, () => part.innerHTML = rows(0, 3));
        const slowUpdate = () => new Promise(end => setTimeout(end, 3500));
        addEventListener('scroll', () => document.startViewTransition(slowUpdate), {once: true})""",
        items(0, 3),
    ),
    "virtual list": Case(
        _BOX,
        f"{_WINDOW} (box.onscroll = () => inner.innerHTML = rows(first(), first() + 12, row))()",
        items(0, 100),
    ),
    "virtual list that fetches and reuses its rows": Case(
        _BOX,
        f"""{_WINDOW} inner.innerHTML = rows(0, 12, row);
        box.onscroll = () => load().then(() => {{
          for (let n = first(); n < first() + 12; n++) {{
            const old = inner.children[n % 12];
            old.firstChild.data = `Item ${{n}}.`; old.style.top = n * 40 + 'px' }} }})""",
        items(0, 100),
    ),
    "virtual table that scrolls with the page": Case(
        f"{_TITLE}<div id=inner style='height: 10000px'></div>",
        """(onscroll = () => { const first = Math.max(0, Math.min(88, Math.floor(scrollY / 100) - 2));
          const count = Math.min(100 - first, Math.ceil(innerHeight / 100) + 4);
          inner.innerHTML = `<table style="border-spacing: 0; transform: translateY(${first * 100}px)">`
            + rows(first, first + count, n => `<tr><td>Item ${n}.<td>In stock`) + '</table>' })()""",
        items(0, 100),
    ),
}
ENDLESS = {
    "list with no end": Case(
        _LIST, f"const LAST = Infinity; {_GROW} whenSeen(end, grow)", items(0, 40), has_more=True
    ),
}
CASES = ORDINARY | LATE | SCROLLED | ENDLESS
