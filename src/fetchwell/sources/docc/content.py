"""Writes DocC's blocks and inline content as Markdown."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from fetchwell.conversion.writing.escape import (
    SLOT,
    backticks_around,
    code_span,
    escape_line_start,
    escape_text,
    one_line,
)
from fetchwell.conversion.writing.urls import Links
from fetchwell.core.budget import spend
from fetchwell.sources import wording

Node = dict[str, Any]

_MARKS = {
    **dict.fromkeys(("emphasis", "italic", "newTerm"), ("*", "*")),
    **dict.fromkeys(("strong", "inlineHead"), ("**", "**")),
    "strikethrough": ("~~", "~~"),
    "superscript": ("^(", ")"),
    "subscript": ("_(", ")"),
}


def fenced(lines: Iterable[str], syntax: str | None = None) -> str:
    code = "\n".join(lines).strip("\n")
    fence = backticks_around(code, 3)
    return f"{fence}{''.join((syntax or '').replace('`', '').split())}\n{code}\n{fence}"


def listed(marker: str, text: str) -> str:
    first, *rest = text.split("\n")
    return "\n".join([marker + first, *(" " * len(marker) + line if line else "" for line in rest)]).rstrip()


def paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))


def plain(text: str | None) -> str:
    return wording.plain(text or "")


def quoted(title: str, text: str) -> str:
    return "\n".join(f"> {line}".rstrip() for line in paragraphs(f"**{plain(title)}**", text).split("\n"))


class ContentWriter:
    def __init__(self, references: Node, pages: str, files: str) -> None:
        """`pages` and `files` are the folders under which the site has those."""
        self.references = references
        self._pages = pages
        self._files = files
        self._links = Links("", "", targets=True, compact=False, images=True)
        self._blocks: dict[str, Callable[[Node], str]] = {
            "aside": lambda node: quoted(
                node.get("name") or node["style"].title(), self.blocks(node["content"])
            ),
            "codeListing": lambda node: fenced(node["code"], node.get("syntax")),
            "heading": lambda node: f"**{plain(node['text'])}**",
            "unorderedList": self._list,
            "orderedList": self._list,
            "termList": self._terms,
            "table": self._table,
            "links": lambda node: self.topics(node["items"]),
            "thematicBreak": lambda _: "---",
            "video": lambda node: self.media(node["identifier"]),
            "step": self._step,
        }

    def blocks(self, nodes: list[Node] | None) -> str:
        return paragraphs(*map(self.block, nodes or ()))

    def block(self, node: Node) -> str:
        spend()
        text = self._blocks.get(node.get("type", ""), self._container)(node)
        return paragraphs(text, self._caption(node))

    def inline(self, nodes: list[Node] | None, *, is_linked: bool = False) -> str:
        """Text is escaped all at once, since characters can pair up across its pieces."""
        markup: list[str] = []

        def slot(text: str) -> str:
            spend(len(text))
            markup.append(text)
            return SLOT

        def written(node: Node) -> str:
            kind = node.get("type", "")
            if kind == "codeVoice":
                return slot(code_span(node["code"].replace("\n", " ")))
            if kind in ("reference", "link", "image"):
                return slot("" if is_linked and kind != "image" else self._linked(node))
            if "inlineContent" not in node:
                return str(node.get("text", "")).replace(SLOT, "")
            opening, closing = _MARKS.get(kind, ("", ""))
            return slot(opening) + "".join(map(written, node["inlineContent"])) + slot(closing)

        first, *pieces = escape_text(one_line("".join(map(written, nodes or ())))).split(SLOT)
        text = escape_line_start(first) + "".join(map("".join, zip(markup, pieces, strict=True)))
        spend(len(text))
        return text

    def link(self, identifier: str, text: str = "") -> str:
        reference = self.references.get(identifier) or {"title": identifier.rpartition("/")[2]}
        text = text or self._title(reference)
        folder = self._pages if reference.get("type") in ("topic", "section") else self._files
        target = self.target(reference.get("url") or "", folder)
        spend(len(text) + len(target))
        return f"[{text}]({target})" if target else text

    def target(self, url: str, folder: str) -> str:
        is_ours = url.startswith("/") and not url.startswith("//")
        return self._links.address(folder + url[1:] if is_ours else url)

    def topics(self, identifiers: list[str]) -> str:
        """Each with its declaration in brief, its abstract and its flags, as the page shows them."""
        lines = []
        for identifier in identifiers:
            reference = self.references.get(identifier, {})
            declaration = "".join(token["text"] for token in reference.get("fragments", ()))
            flags = [flag for flag in ("deprecated", "beta", "required") if reference.get(flag)]
            flags += ["default implementation provided"] * bool(reference.get("defaultImplementations"))
            flags += [plain(tag.get("text") or tag["type"]) for tag in reference.get("tags", ())]
            flags += filter(None, [plain(reference.get("estimatedTime"))])
            head = self.link(identifier, declaration and code_span(one_line(declaration)))
            head += f" ({', '.join(flags)})" if flags else ""
            about = f"{self.inline(reference.get('abstract'))} {self.conditions(reference)}".strip()
            lines.append(f"- {head}: {about}" if about else f"- {head}")
            spend(len(lines[-1]))
        return "\n".join(lines)

    def relations(self, identifiers: list[str]) -> str:
        lines = []
        for identifier in identifiers:
            conditions = self.conditions(self.references.get(identifier, {}), "conformancePrefix")
            lines.append(f"- {self.link(identifier)}: {conditions}".removesuffix(": "))
        return "\n".join(lines)

    def conditions(self, node: Node, prefix: str = "availabilityPrefix") -> str:
        """Such as "Available when Element conforms to Hashable."."""
        if not (conformance := node.get("conformance")):
            return ""
        return f"{self.inline(conformance.get(prefix))} {self.inline(conformance['constraints'])}"

    def media(self, identifier: str | None) -> str:
        if not (reference := self.references.get(identifier or "")) or not reference.get("variants"):
            return ""
        target = self.target(reference["variants"][0]["url"], self._files)
        words = _in_brackets(reference.get("alt"))
        spend(len(words) + len(target))
        return f"[Video: {words}]({target})" if reference["type"] == "video" else f"![{words}]({target})"

    def _linked(self, node: Node) -> str:
        if node["type"] == "image":
            return f"{self.media(node['identifier'])} {self._caption(node)}".rstrip()
        if node["type"] == "link":
            return f"[{_in_brackets(node['title'])}]({self.target(node['destination'], self._pages)})"
        text = self.inline(node.get("overridingTitleInlineContent"), is_linked=True)
        text = text or _in_brackets(node.get("overridingTitle"))
        if node.get("isActive") is False and node["identifier"] in self.references:
            return text or self._title(self.references[node["identifier"]])
        return self.link(node["identifier"], text)

    def _title(self, reference: Node) -> str:
        if reference.get("kind") == "symbol" and reference.get("role") != "collection":
            return code_span(one_line(reference["title"]))
        return self.inline(reference.get("titleInlineContent"), is_linked=True) or _in_brackets(
            reference.get("title") or reference.get("url")
        )

    def _caption(self, node: Node) -> str:
        metadata = node.get("metadata") or {}
        return f"{plain(metadata.get('title'))} {self.inline(metadata.get('abstract'))}".strip()

    def _container(self, node: Node) -> str:
        """Paragraphs, columns, tabs and examples. A new kind of block keeps its content this way too."""
        content = node.get("content") or []
        is_code = bool(content) and "code" in content[0] and "type" not in content[0]
        nested = [*node.get("columns", ()), *node.get("tabs", ())]
        nested += [node[key] for key in ("example", "request", "response") if key in node]
        return paragraphs(
            f"**{plain(node['title'])}**" if node.get("title") else "",
            self.inline(node.get("inlineContent")),
            self.blocks(node.get("summary")),
            fenced((line for each in content for line in each["code"]), node.get("syntax"))
            if is_code
            else self.blocks(content),
            self.blocks(nested),
            self.media(node.get("media")),
        )

    def _list(self, node: Node) -> str:
        lines = []
        for number, item in enumerate(node["items"], node.get("start", 1)):
            box = {True: "[x] ", False: "[ ] "}.get(item.get("checked"), "")
            marker = f"{number}. " if node["type"] == "orderedList" else "- "
            lines.append(listed(marker, box + self.blocks(item["content"])))
        return "\n".join(lines)

    def _terms(self, node: Node) -> str:
        terms = ((self.inline(item["term"]["inlineContent"]), item["definition"]) for item in node["items"])
        return "\n".join(self.definition(term, definition["content"]) for term, definition in terms)

    def definition(self, term: str, content: list[Node] | None) -> str:
        is_prose = bool(content and content[0].get("type") == "paragraph")
        text = self.blocks(content)
        return listed("- ", f"{term}: {text}" if is_prose else paragraphs(term, text))

    def _table(self, node: Node) -> str:
        rows = [[self._cell(cell) for cell in row] for row in node["rows"]]
        spans = node.get("extendedData") or {}
        for down, row in enumerate(rows):
            for across in range(len(row)):
                # A cell that another one covers has a span of 0, and says the same as that one.
                span = spans.get(f"{down}_{across}", {})
                if down and span.get("rowspan") == 0:
                    row[across] = rows[down - 1][across]
                elif across and span.get("colspan") == 0:
                    row[across] = row[across - 1]
                spend(len(row[across]))
        width = max(map(len, rows), default=0)
        header = rows.pop(0) if rows and node.get("header") in ("row", "both") else []
        header += [""] * (width - len(header))
        return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * width, *rows))

    def _cell(self, content: list[Node]) -> str:
        return "<br>".join(filter(None, self.blocks(content).split("\n"))).replace("|", "\\|")

    def _step(self, node: Node) -> str:
        file = self.references.get(node.get("code") or "")
        code = (
            [f"{code_span(one_line(file['fileName']))}:", fenced(file["content"], file.get("syntax"))]
            if file
            else []
        )
        spend(sum(map(len, code)))
        pictures = (self.media(node.get(key)) for key in ("media", "runtimePreview"))
        return paragraphs(
            self.blocks(node.get("content")), self.blocks(node.get("caption")), *code, *pictures
        )


def _in_brackets(text: str | None) -> str:
    """The slot tells the escaping that brackets of ours stand around it."""
    return escape_text(SLOT + one_line(text or "").replace(SLOT, ""))[1:]
