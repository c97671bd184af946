"""A page that is an application's shell, as the sources of script-built pages read it."""

from __future__ import annotations

from fetchwell.conversion.html.parsing.parse import parse_root
from fetchwell.conversion.media import Payload
from fetchwell.conversion.writing.urls import absolute
from fetchwell.core.body import Body
from fetchwell.sources.script_values import Script

_SCRIPT_TYPES = ("", "module", "text/javascript", "application/javascript")


class Shell:
    def __init__(self, page: Body) -> None:
        self.html = Payload(page.content, page.content_type, page.url).text(html=True)
        self.root = parse_root(self.html)
        self.base = absolute(page.url, next(iter(self.attributes("base", "href")), ""))
        scripts = [each for each in self.root.select("script") if (each.attr("type") or "") in _SCRIPT_TYPES]
        self.script = Script("\n;".join(script.text for script in scripts))
        """All of its inline scripts as one."""
        self.script_addresses = [absolute(self.base, src) for src in self.attributes("script", "src")]

    def attributes(self, selector: str, name: str) -> list[str]:
        return [value for element in self.root.select(selector) if (value := element.attr(name))]
