"""The page at /, used as a person would use it. The tests are in one module so that they share a browser."""

import html
import re
from pathlib import Path
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright

from fetchwell.config.options import READ_PARAMETERS
from tests.apps.http.serving import ARTICLE, PROSE, WITH_MENUS, Held
from tests.conversion import files
from tests.rig import archives, forges, manuals, pages
from tests.rig.models import ModelServer
from tests.rig.programs import require_chromium

NO_OTHER_HOSTS = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"
PHONE = {"width": 360, "height": 640}
expect.set_options(timeout=20_000)


class Reader:
    def __init__(self, tab):
        self.tab, self.thrown, self.requested = tab, [], []
        self.content, self.notice = tab.locator("#content"), tab.get_by_role("alert")
        self.url, self.position = tab.get_by_label("URL", exact=True), tab.locator("#position")

    def open(self, service, url=None, **options):
        self.tab.goto(f"{service.url}/?{urlencode({'url': url, **options})}" if url else service.url)
        return self

    def button(self, name):
        return self.tab.get_by_role("button", name=name, exact=True)

    def read(self, url):
        self.url.fill(url)
        self.button("Read").click()

    def look_up(self, mode, label, words):
        self.tab.get_by_role("radio", name=mode).check()
        self.tab.get_by_label(label).fill(words)
        self.tab.keyboard.press("Enter")

    def shows(self, text):
        expect(self.content).to_contain_text(text)

    def read_here(self, text):
        self.content.locator(".passage", has_text=text).get_by_role("link", name="Read here").click()

    def download(self, name):
        with self.tab.expect_download() as started:
            self.button(name).click()
        return started.value.suggested_filename, Path(started.value.path()).read_bytes()


@pytest.fixture(scope="module")
def tab():
    """Shared, as a new tab costs a new process. Each service has its own port, and so its own storage."""
    program = require_chromium()
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=[NO_OTHER_HOSTS]).new_page()


@pytest.fixture
def reader(tab):
    reader = Reader(tab)
    listeners = {
        "pageerror": lambda error: reader.thrown.append(error),
        "request": lambda request: reader.requested.append(request.url),
    }
    tab.set_viewport_size({"width": 1100, "height": 700})
    for event, listener in listeners.items():
        tab.on(event, listener)
    yield reader
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert not reader.thrown


@pytest.fixture
def manual(origin):
    """Three windows long, with sixty sections."""
    return origin.page("/manual", pages.long_page())


def test_a_page_is_readable_with_the_agents_text_a_click_away(reader, service, origin):
    url = origin.page("/menus", WITH_MENUS)
    reader.open(service).read(url)
    expect(reader.content.get_by_role("heading")).to_have_text(["Retries", "Backoff"])
    expect(reader.content.get_by_text(PROSE).first).to_be_in_viewport()

    left_out = reader.content.locator(".left-out")
    expect(reader.content.locator("> *").first).to_have_class("left-out")
    expect(left_out.get_by_role("link", name="Menu 3")).to_be_hidden()
    reader.tab.get_by_role("button", name="of the text left out").click()
    expect(left_out.get_by_role("link", name="Menu 3")).to_be_visible()

    reader.tab.get_by_role("radio", name="Agent’s text").check()
    expect(reader.tab.get_by_text("<untrusted-content-")).to_contain_text("## Backoff")
    expect(reader.content).to_be_hidden()

    reader.tab.get_by_role("radio", name="Reader").check()
    origin.page("/limits", pages.GUIDE)
    reader.content.get_by_role("link", name="the limits").click()
    reader.shows("Prime the pump")
    expect(reader.url).to_have_value(origin.url("/limits"))


def test_reading_on_going_back_and_reloading(reader, service, origin, manual, article):
    reader.open(service, manual).shows("Fact 0 ends")
    first, saved = reader.position.inner_text(), reader.tab.inner_text("#saved")
    assert int(saved.removesuffix("%")) < 10  # This page is nearly all content, though a window is not.

    reader.url.fill(article)  # Read on goes by what is shown.
    reader.button("Read on").click()
    reader.shows("Fact 40 ends")
    second = reader.position.inner_text()
    assert second.split("–")[0] == re.search(r"–(\S+)", first)[1]
    assert reader.tab.inner_text("#saved") == saved

    reader.tab.reload()
    expect(reader.position).to_have_text(second)
    expect(reader.url).to_have_value(manual)
    reader.button("Previous").click()
    expect(reader.position).to_have_text(first)
    reader.tab.go_back()
    expect(reader.position).to_have_text(second)
    assert [request.path for request in origin.requests] == ["/manual"]


def test_a_picked_section_is_visible_and_does_not_stick(reader, service, manual, article):
    section = reader.tab.locator("#section")
    reader.open(service, manual).button("Part 50").click()
    expect(section).to_contain_text("Part 50")
    expect(reader.content.get_by_role("heading")).to_have_text(["Part 50"])
    reader.button("Whole page").click()
    reader.shows("Fact 0 ends")
    expect(section).to_be_hidden()

    reader.button("Part 50").click()
    expect(section).to_be_visible()
    reader.look_up("Find", "Text to find", "fact 7 ends")
    expect(reader.position).to_have_text("1 match")
    expect(section).to_be_hidden()

    reader.read(f"{manual}#part-50")
    expect(reader.position).to_have_text("0 matches")
    reader.button("Whole page").click()
    expect(reader.position).to_have_text("1 match")
    reader.read_here("Fact 7")
    reader.shows("Fact 8 ends")
    reader.read(article)
    reader.shows(PROSE)


def test_matches_are_highlighted(reader, service, origin):
    page = pages.html(
        "<main><p>Call <code>prime()</code> twice (a+b).</p><p>Priming takes a minute.</p></main>"
    )
    marks = reader.content.locator("mark")
    reader.open(service, origin.page("/calls", page), find="PRIME() twice (a+")
    expect(marks).to_have_text(["prime()", " twice (a+"])
    reader.look_up("Question", "Ask the page", "How many minutes does priming take?")
    expect(marks).to_contain_text(["Priming", "takes", "minute"])


def test_the_keyboard_reaches_everything_in_a_few_stops(reader, service, manual):
    keys = reader.tab.keyboard

    def tab_to(target, key="Tab"):
        for _ in range(10):
            keys.press(key)
            if target.evaluate("target => target === document.activeElement"):
                return
        pytest.fail(f"{target} is too many stops away")

    expect(reader.open(service).url).to_be_focused()
    keys.insert_text(manual)
    keys.press("Enter")
    reader.shows("Fact 0 ends")
    tab_to(reader.button("Read on"))
    for fact in (40, 59):
        keys.press("Enter")
        reader.shows(f"Fact {fact} ends")
        expect(reader.button("Read on")).to_be_focused()

    tab_to(reader.tab.locator("#outline [tabindex='0']"), "Shift+Tab")
    for key in ("End", "ArrowUp", "Enter"):
        keys.press(key)
    expect(reader.content.get_by_role("heading")).to_have_text(["Part 58"])
    expect(reader.button("Part 58")).to_be_focused()


def test_a_phone_shows_text_and_controls_on_its_first_screen(reader, service, origin):
    wide = f"<pre>{'x' * 300}</pre><table><tr>{'<th>heading</th>' * 20}<tr>{'<td>cell</td>' * 20}</table>"
    page = pages.long_page().replace('<h2 id="part-1">', f'{wide}<p>{"y" * 300}</p><h2 id="part-1">')
    reader.tab.set_viewport_size(PHONE)
    reader.open(service, origin.page("/manual", page)).shows("Fact 0 ends")
    assert reader.content.get_by_text("Fact 0 ends").bounding_box()["y"] < 560
    expect(reader.button("Read on")).to_be_in_viewport(ratio=1)
    assert reader.tab.evaluate("document.documentElement.scrollWidth") <= 360
    reader.tab.get_by_text("Contents").click()
    reader.button("Part 50").click()
    expect(reader.content.get_by_role("heading", name="Part 50")).to_be_in_viewport()


def test_dns_and_tls_failures_keep_the_last_result(reader, serve_on, internet):
    internet.site("docs.example.com", port=443).page("*", ARTICLE)
    internet.site("wrong.example.com", port=443, address="93.184.216.35", certificate=["other.example.com"])
    reader.open(serve_on(internet), "https://docs.example.com/a").shows(PROSE)
    address = reader.tab.url
    for url, said in [
        ("https://dosc.example.com", "No such site"),
        ("https://wrong.example.com", "securely"),
    ]:
        reader.read(url)
        expect(reader.notice.get_by_role("heading")).to_contain_text(said)
        expect(reader.url).to_be_focused()
        reader.shows(PROSE)
    assert reader.tab.url == address


def test_a_missing_page_offers_the_sites_own_addresses_as_links(reader, service, origin):
    guide = origin.page("/docs/installation", pages.GUIDE)
    origin.page("/llms.txt", f"# Pump\n\n- [Installation]({guide})", "text/plain")
    reader.open(service, origin.url("/docs/install"))
    expect(reader.notice.get_by_role("link")).to_have_text([guide])
    expect(reader.notice.get_by_role("link")).to_be_focused()
    reader.tab.keyboard.press("Enter")
    reader.shows("Prime the pump")
    expect(reader.notice).to_be_hidden()


def test_a_passing_failure_a_redirect_and_a_slow_read_each_offer_the_next_step(
    reader, service, origin, make_origin, article
):
    reader.open(service, origin.page("/busy", "Oops", "text/plain", 500))
    expect(reader.button("Try again")).to_be_focused()
    origin.page("/busy", pages.GUIDE)
    reader.tab.keyboard.press("Enter")
    reader.shows("Prime the pump")
    expect(reader.notice).to_be_hidden()

    held = Held()
    reader.read(origin.route("/slow", held))
    assert held.entered.wait(10)
    reader.button("Cancel").click()
    assert held.dropped.wait(10)

    reader.read(make_origin().redirect("/away", article))
    expect(reader.button(f"Follow to 127.0.0.1:{origin.port}")).to_be_focused()
    reader.shows("Prime the pump")
    assert "/article" not in [request.path for request in origin.requests]
    reader.tab.keyboard.press("Enter")
    reader.shows(PROSE)

    service.stop()
    reader.button("Read").click()
    expect(reader.notice).to_contain_text("The service did not answer")


def test_a_wrong_option_is_opened_and_focused(reader, service, article):
    size = reader.tab.get_by_label("Characters at a time")
    reader.open(service).button("Options").click()
    size.fill("-5")
    reader.button("Options (1)").click()
    reader.read(article)
    expect(size).to_be_focused()
    expect(reader.notice).to_contain_text("It must be a whole number")
    size.fill("1,000")
    reader.tab.get_by_label("Run JavaScript").check()
    reader.button("Read").click()
    reader.button("Read without a browser").click()
    reader.shows(PROSE)

    fields = reader.tab.evaluate(
        "[...document.forms.form.elements].flatMap(({name, value}) => [name, value])"
    )
    assert {option.name for option in READ_PARAMETERS} - set(fields) == {"offset", "section"}


def test_the_token_and_downloads(reader, serve, origin, manual):
    token = reader.tab.get_by_label("Token", exact=True)
    reader.open(serve(token="s3crét"), manual)
    for typed, said in (("wrong", "Enter this service’s token"), ("s3crét", "not right")):
        expect(reader.notice).to_contain_text(said)
        expect(token).to_be_focused()
        reader.tab.keyboard.insert_text(typed)
        reader.tab.keyboard.press("Enter")
    reader.shows("Fact 0 ends")
    assert "s3cr" not in reader.tab.url

    name, markdown = reader.download("Download Markdown")
    assert name == "guide.md" and b"Fact 0 ends" in markdown and b"Fact 59 ends" in markdown
    reader.read(origin.page("/Pump%20chart.exe", pages.PNG, "image/png"))
    assert reader.download("Download the file") == ("Pump-chart.png", pages.PNG)


def test_prompt(reader, serve, origin, article):
    model = ModelServer(origin, lambda _: "It waits **a second**.")
    reader.open(serve(**model.settings())).url.fill(article)
    reader.look_up("Prompt", "Ask the model", "How long is the wait?")
    expect(reader.content.locator(".answer strong")).to_have_text("a second")
    assert len(model.calls) == 1

    reader.open(serve(), article, prompt="How long is the wait?").shows(PROSE)
    expect(reader.tab.get_by_label("Notes")).to_contain_text("no_model")


def test_a_question_to_the_site(reader, service, origin, article):
    origin.page("/limits", pages.GUIDE)
    reader.open(service).url.fill(article)
    reader.look_up("Site", "Ask the site", "")
    expect(reader.content.get_by_role("link")).to_have_count(2)
    reader.look_up("Site", "Ask the site", "prime the pump")
    expect(reader.content.locator("mark")).to_have_text(["Prime", "pump"])
    expect(reader.position).to_have_text("2 pages read of 2 known")


def test_read_here_on_a_sites_answer_shows_the_passage_marked(reader, service, origin):
    filler = f'<p>{PROSE} See <a href="#top">the top</a>.</p>' * 250
    answer = '<p>Grease the <a href="/#axle">axle</a> weekly.</p>'
    url = origin.page("/", pages.html(f"<main><h1>Care</h1>{filler}{answer}{filler}</main>"))
    reader.open(service, url, site="grease", links="inline").read_here("Grease")
    marks = reader.content.locator(".text mark")
    expect(marks).to_have_text(["Grease the", "axle", "weekly."])
    expect(marks.first).to_be_in_viewport(ratio=1)


def test_reload_back_and_forward_return_to_the_same_paragraph(reader, service, manual):
    def scroll_to(fact):
        paragraph = reader.content.get_by_text(f"Fact {fact} ends")
        paragraph.evaluate("paragraph => paragraph.scrollIntoView()")
        return paragraph

    reader.open(service, manual)
    in_first = scroll_to(20)
    reader.button("Read on").dispatch_event("click")  # A real click would first scroll to the button.
    in_second = scroll_to(45)
    for move, paragraph in [(reader.tab.go_back, in_first), (reader.tab.go_forward, in_second)]:
        move()
        expect(paragraph).to_be_in_viewport(ratio=1)
    in_second = scroll_to(50)
    reader.tab.reload()
    expect(in_second).to_be_in_viewport(ratio=1)


def test_previous_near_the_end_goes_a_whole_window_back(reader, service, manual):
    reader.open(service, manual, offset=42_000).shows("Fact 59 ends")
    reader.button("Previous").click()
    reader.shows("Fact 35 ends")
    reader.shows("Fact 58 ends")


def test_what_was_left_out_opens_without_leaving_a_section_or_a_question(reader, service, origin):
    url = origin.page("/menus", WITH_MENUS)
    for view in ({"section": "backoff"}, {"query": "twice as long"}):
        reader.open(service, url, **view).shows("twice as long")
        address, text = reader.tab.url, reader.content.inner_text()
        reader.tab.get_by_role("button", name="of the text left out").click()
        expect(reader.tab.get_by_role("link", name="Menu 3")).to_be_visible()
        assert (reader.tab.url, reader.content.inner_text()) == (address, text)


def test_a_phone_shows_the_whole_name_of_a_passages_entry(reader, service, origin):
    entry = "<dl><dt>pumps.renames(old, new)</dt><dd>It renames each folder on the way.</dd></dl>"
    page = f"<main><h1>Pumps</h1><h2>Files, folders and the other things that a pump keeps</h2>{entry}</main>"
    reader.tab.set_viewport_size(PHONE)
    reader.open(service, origin.page("/api", pages.html(page)), query="each folder on the way")
    name = reader.content.locator("header").get_by_text("pumps.renames(old, new)")
    name.scroll_into_view_if_needed()
    expect(name).to_be_in_viewport(ratio=1)
    assert reader.content.locator("header > span").evaluate("path => path.scrollWidth <= path.clientWidth")


def test_a_passage_from_a_file_has_its_place(reader, service, origin):
    reader.open(service).look_up("Find", "Text to find", "valve")
    pdf = files.pdf(files.text(72, 700, "The pump runs."), files.text(72, 700, "The valve shuts."))
    for name, reply, places in [
        ("a.pdf", (pdf, "application/pdf"), ["Page 2"]),
        ("a.csv", ("part,price\npump,9\nvalve,2\n", "text/csv"), ["Line 1", "Line 3"]),
        ("a.json", ({"parts": ["pump", "valve"]},), ["/parts/1"]),
    ]:
        reader.read(origin.page(f"/{name}", *reply))
        expect(reader.content.locator(".place")).to_have_text(places)


def test_a_thread_has_bylines_and_a_diff_its_changed_lines(reader, serve_on, internet):
    forges.Services(internet).replies |= {
        f"{forges.API}/pulls/2": forges.pull(2, body="One line.\nAnother.\n\n## Steps"),
        f"{forges.API}/pulls/2/reviews": [],
        f"{forges.SITE}/pull/2.diff": forges.diff_of("<b>.py"),
    }
    reader.open(serve_on(internet), f"{forges.SITE}/pull/2")
    expect(reader.content.locator(".byline")).to_have_text(["@reporter opened this, 2024-05-01"])
    expect(reader.content.get_by_role("deletion")).to_have_text(["- old"])
    expect(reader.content.get_by_role("insertion")).to_have_text(["+ new in <b>.py"])
    assert "One line.\nAnother." in reader.content.inner_text().replace(" \n", "\n")


def test_an_openapi_file_is_read_by_operation(reader, service, origin):
    paths = {"/pumps": {"get": {"summary": "List pumps"}, "post": {"summary": "Add a pump"}}}
    url = origin.page("/api.json", {"openapi": "3.0.3", "info": {"title": "Pumps"}, "paths": paths})
    operation = reader.content.locator(".operation")
    reader.open(service, url).button("GET /pumps").click()
    expect(operation).to_have_text("GET /pumps")
    reader.look_up("Question", "Ask the page", "add")
    reader.read_here("Add a pump")
    expect(operation.locator("mark")).to_have_text("POST /pumps")


def test_a_route_is_a_page_and_not_a_section(reader, service, origin):
    texts = {"README.md": "# Home", "guide.md": "# Guide\n\n## Setup\n\nGrease it.\n\n## Use\n\nTurn it."}
    reader.open(service, f"{manuals.docsify_site(origin, texts)}#/guide?id=setup", find="grease")
    reader.read_here("Grease it")
    expect(reader.content.locator(".text mark").last).to_have_text("Grease it.")
    reader.button("Whole page").click()
    reader.shows("Turn it.")
    expect(reader.tab.locator("#section")).to_be_hidden()


def test_a_repository_is_asked_at_a_version(reader, serve_on, internet):
    commit, source = (
        "c0ffee1234" * 4,
        "import os\n\n\ndef prime():\n    # Fill *the* chamber.\n    return 1\n",
    )
    forges.Services(internet, (*forges.HOSTS, "codeload.github.com")).replies |= {
        f"{forges.SITE}.git/info/refs": f"{commit} refs/tags/v1.2.3\n",
        f"https://codeload.github.com/o/r/tar.gz/{commit}": archives.packed({"pump.py": source}),
        f"{forges.RAW}/v1.2.3/pump.py": source,
    }
    version = reader.tab.get_by_label("Version")
    reader.open(serve_on(internet), forges.SITE, site="fill the chamber", version="9")
    expect(reader.notice).to_contain_text("v1.2.3")
    expect(version).to_be_focused()
    version.fill("1.2")
    reader.tab.keyboard.press("Enter")
    expect(reader.tab.locator("#ref")).to_have_text("v1.2.3 · c0ffee1234")
    expect(reader.content.locator("header")).to_contain_text(re.compile(r"pump\.py.*Lines \d–6"))
    reader.read_here("# Fill *the* chamber.")
    expect(reader.content.locator(".text mark")).to_contain_text("chamber")
    expect(reader.url).to_have_value(f"{forges.SITE}/blob/v1.2.3/pump.py")


def test_render(reader, serve, origin):
    script = "<div id=app>Static text.</div><script>app.textContent = 'Drawn ' + 'by a script.'</script>"
    service = serve(browser=True, allow_private=[f"127.0.0.1:{origin.port}"])
    reader.open(service).button("Options").click()
    reader.tab.get_by_label("Run JavaScript").check()
    reader.read(origin.page("/app", pages.html(script)))
    reader.shows("Drawn by a script.")


def test_page_text_is_inert_and_loads_nothing(reader, service, origin):
    markup = f"<img src={origin.url('/tag')} onerror=\"document.title='run'\"><b>bold</b><br>"
    markdown = (
        f"# {markup}\n\n![pixel]({origin.url('/pixel')}) [go](javascript:alert(1)) [ftp](ftp://a/b)\n\n## B"
    )
    reader.open(service)
    for path, reply in [
        ("/markdown", (markdown, "text/markdown")),
        ("/html", (ARTICLE.replace("Retries", html.escape(markup)),)),
        ("/error", (markup, "text/plain", 400)),
    ]:
        reader.read(origin.page(path, *reply))
        expect(reader.notice if path == "/error" else reader.tab.locator("#source")).to_contain_text(
            markup if path == "/error" else path
        )
        reader.shows(markup)
        expect(
            reader.tab.locator(":is(main, #notice) :is(img, b), #content a:not([href^='?'])")
        ).to_have_count(0)
    assert reader.requested and all(url.startswith(service.url) for url in reader.requested)
    assert [request.path for request in origin.requests] == ["/markdown", "/html", "/error"]


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_another_site_cannot_start_a_read(reader, service, origin, make_origin, article, host):
    ours = f"http://{host}:{service.port}"
    reader.tab.goto(
        make_origin().page("/", f'<img src="{ours}/{article}"><a href="{ours}/?url={article}">go</a>')
    )
    assert 'outcome="cross_site"' in service.get("/metrics").text
    reader.tab.get_by_role("link").click()
    expect(reader.notice).to_contain_text("Nothing has been fetched")
    assert not origin.requests
    reader.button("Yes, read it").click()
    reader.shows(PROSE)
