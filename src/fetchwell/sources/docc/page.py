"""Lays out a DocC page: a symbol, an article, a tutorial, or the site's list of contents."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count
from typing import Any

from fetchwell.conversion.writing.escape import code_span, one_line
from fetchwell.core.budget import spend
from fetchwell.core.composite import Part, heading
from fetchwell.core.markup import slug
from fetchwell.sources.docc.content import ContentWriter, Node, fenced, listed, paragraphs, plain, quoted
from fetchwell.sources.wording import facts

_LANGUAGES = {"occ": "objc", "data": ""}
"""DocC's names, where the address and a code fence have another."""
_TOPIC_GROUPS = {
    "topicSections": "Topics",
    "defaultImplementationsSections": "Default Implementations",
    "relationshipsSections": "Relationships",
    "seeAlsoSections": "See Also",
}
_FLAGS = {"required": "required", "readOnly": "read-only", "deprecated": "deprecated"}
_TITLES = {"parameters": "Parameters", "mentions": "Mentioned in", "assessments": "Check Your Understanding"}


def contents_parts(index: Node, pages: str) -> list[Part]:
    writer = ContentWriter({}, pages, pages)
    tops = [top for tops in index["interfaceLanguages"].values() for top in tops]
    # An archive of several modules has one entry above them all.
    tops = [each for top in tops for each in (top["children"] if top["path"] == "/documentation" else [top])]
    tops = [top for top in tops if "path" in top]
    links = (f"- [{plain(top['title'])}]({writer.target(top['path'], pages)})" for top in tops)
    return [_heading(1, "Documentation"), Part("\n".join(dict.fromkeys(links)))]


def page_parts(node: Node, pages: str, files: str, language: str) -> list[Part]:
    for variant in node.get("variantOverrides", ()):
        if language and language in map(_language, variant["traits"]):
            _patch(node, variant["patch"])
    page = _Page(node, ContentWriter(node.get("references", {}), pages, files))
    return [part for part in page.parts() if part.text]


def _language(holder: Node) -> str:
    name: str = holder.get("interfaceLanguage", "")
    return _LANGUAGES.get(name, name)


def _patch(node: Node, operations: list[Node]) -> None:
    """The page for another language is given as a JSON Patch, of these three operations."""
    for operation in operations:
        spend()
        *way, last = (key.replace("~1", "/").replace("~0", "~") for key in operation["path"].split("/")[1:])
        holder: Any = node
        for key in way:
            holder = holder[int(key) if isinstance(holder, list) else key]
        place = last if isinstance(holder, dict) else len(holder) if last == "-" else int(last)
        if operation["op"] == "remove":
            del holder[place]
        elif operation["op"] == "add" and isinstance(holder, list):
            holder.insert(int(place), operation["value"])
        else:
            holder[place] = operation["value"]


def _heading(level: int, title: str, anchor: str | None = None) -> Part:
    return heading(level, plain(title), *dict.fromkeys(filter(None, (anchor, slug(title)))))


def _tokens(tokens: list[Node] | None) -> str:
    return "".join(token["text"] for token in tokens or ())


def _code(text: str | None) -> str:
    return code_span(one_line(text)) if text else ""


class _Page:
    def __init__(self, node: Node, writer: ContentWriter) -> None:
        self._node = node
        self._metadata = node["metadata"]
        self._writer = writer

    def parts(self) -> Iterator[Part]:
        node, writer = self._node, self._writer
        yield _heading(1, self._metadata["title"])
        yield Part(writer.inline(node.get("abstract")))
        yield facts(*self._facts())
        yield Part(writer.conditions(self._metadata))
        if deprecation := writer.blocks(node.get("deprecationSummary")):
            yield Part(quoted("Deprecated", deprecation))
        yield Part(writer.blocks(node.get("downloadNotAvailableSummary")))
        if download := node.get("sampleCodeDownload"):
            yield Part(writer.inline([download["action"]]))
        for section in (*(node.get("primaryContentSections") or ()), *(node.get("sections") or ())):
            yield from self._section(section or {}, 2)
        for key, title in _TOPIC_GROUPS.items():
            if groups := node.get(key):
                yield _heading(2, title)
                for group in groups:
                    yield from self._group(group)

    def _facts(self) -> Iterator[tuple[str, str]]:
        metadata, writer = self._metadata, self._writer
        yield "Kind", plain(metadata.get("roleHeading"))
        parents = next(iter((self._node.get("hierarchy") or {}).get("paths") or ()), ())
        trail = [writer.link(each) for each in parents if each in writer.references]
        modules = [plain(each["name"]) for each in metadata.get("modules") or ()]
        yield ("In", " > ".join(trail)) if trail else ("Module", ", ".join(modules))
        yield "Extends", plain(metadata.get("extendedModule"))
        yield "Availability", "; ".join(map(_availability, metadata.get("platforms") or ()))
        yield "Required", "yes" if metadata.get("required") else ""
        yield "Tags", ", ".join(plain(tag.get("text") or tag["type"]) for tag in metadata.get("tags") or ())
        if source := metadata.get("remoteSource"):
            yield "Source", f"[{plain(source['fileName'])}]({writer.target(source['url'], '')})"

    def _content(self, blocks: list[Node]) -> Iterator[Part]:
        for block in blocks:
            if block.get("type") == "heading":
                yield _heading(max(block["level"], 2), block["text"], block.get("anchor"))
            elif block.get("kind") == "fullWidth":
                yield from self._content(block["content"])
            else:
                yield Part(self._writer.block(block))

    def _section(self, section: Node, level: int) -> Iterator[Part]:
        """The kinds of section share their keys, so each is written by the keys that it has."""
        writer, kind = self._writer, section.get("kind", "")
        title = section.get("title") or section.get("name") or _TITLES.get(kind)
        if title and title != self._metadata["title"]:
            yield _heading(level, title, section.get("anchor"))
        yield Part(writer.inline(section.get("abstract")))
        if "tokens" in section:
            yield Part(fenced([_tokens(section["tokens"])]))
        yield from self._declarations(section.get("declarations", []))
        body_type = (section.get("mimeType"), _tokens(section.get("bodyContentType")))
        yield Part(" ".join(map(_code, filter(None, body_type))))
        yield from self._content([*(section.get("content") or ()), *section.get("contentSection", ())])
        members = (each for key in ("parameters", "items", "values") for each in section.get(key, ()))
        yield Part("\n".join(map(self._member, members)))
        yield Part("\n".join(f"- {each}" for each in _attributes(section)))
        yield Part(writer.topics([*section.get("mentions", ()), *section.get("tutorials", ())]))
        yield from self._steps(section.get("stepsSection", []))
        yield from map(self._question, section.get("assessments", ()))
        yield Part(writer.inline([section["action"]] if section.get("action") else []))
        for key in ("tasks", "chapters", "tiles"):
            for inner in section.get(key, ()):
                yield from self._section(inner, level + bool(title))

    def _steps(self, blocks: list[Node]) -> Iterator[Part]:
        numbers = count(1)
        for block in blocks:
            text = self._writer.block(block)
            yield Part(listed(f"{next(numbers)}. ", text) if block.get("type") == "step" else text)

    def _declarations(self, declarations: list[Node]) -> Iterator[Part]:
        """There are several where platforms differ. Overloads that share the page stand around each."""
        language = _language(self._node.get("identifier", {}))
        for declaration in declarations:
            platforms = ", ".join(map(plain, filter(None, declaration.get("platforms") or ())))
            if platforms and len(declarations) > 1:
                yield Part(f"On {platforms}:")
            others = declaration.get("otherDeclarations") or {}
            texts = [_tokens(each["tokens"]) for each in others.get("declarations", ())]
            texts.insert(others.get("displayIndex", 0), _tokens(declaration["tokens"]))
            yield from (Part(fenced([text], language)) for text in texts)

    def _member(self, member: Node) -> str:
        """A parameter, property, allowed value or response."""
        name = _code(member.get("name")) or plain(f"{member.get('status', '')} {member.get('reason') or ''}")
        flags = [_code(_tokens(member.get("type"))), plain(member.get("mimeType"))]
        flags += [words for key, words in _FLAGS.items() if member.get(key)]
        flags += [f"since {plain(member['introducedVersion'])}"] if member.get("introducedVersion") else []
        known = ", ".join(filter(None, [*flags, *_attributes(member)]))
        return self._writer.definition(f"{name} ({known})" if known else name, member.get("content"))

    def _question(self, question: Node) -> Part:
        writer, choices = self._writer, []
        for choice in question["choices"]:
            verdict = "Correct." if choice.get("isCorrect") else "Incorrect."
            reason = f"{verdict} {writer.blocks(choice.get('justification'))}".strip()
            choices.append(listed("- ", paragraphs(writer.blocks(choice["content"]), reason)))
        asked = writer.blocks([*question["title"], *question.get("content", ())])
        return Part(paragraphs(asked, "\n".join(choices)))

    def _group(self, group: Node) -> Iterator[Part]:
        writer = self._writer
        if group.get("title"):
            yield _heading(3, group["title"], group.get("anchor"))
        yield Part(writer.inline(group.get("abstract")))
        yield from self._content((group.get("discussion") or {}).get("content", []))
        is_relation = group.get("kind") == "relationships"
        yield Part(
            writer.relations(group["identifiers"]) if is_relation else writer.topics(group["identifiers"])
        )


def _availability(platform: Node) -> str:
    since, until = platform.get("introducedAt"), platform.get("deprecatedAt")
    flags = [f"deprecated in {until}" if until else "deprecated" * bool(platform.get("deprecated"))]
    flags += [flag for flag in ("unavailable", "beta") if platform.get(flag)]
    flags += [
        platform.get("message", ""),
        f"renamed to {platform['renamed']}" if platform.get("renamed") else "",
    ]
    known = ", ".join(filter(None, flags))
    return plain(f"{platform.get('name', '')} {f'{since}+' if since else ''} {f'({known})' if known else ''}")


def _attributes(holder: Node) -> Iterator[str]:
    for attribute in holder.get("attributes") or ():
        values = attribute.get("values") or [attribute.get("value")]
        spelt = (_code(_tokens(each) if isinstance(each, list) else str(each)) for each in values)
        yield f"{plain(attribute.get('title') or attribute['kind'])}: {' / '.join(spelt)}"
    if details := holder.get("details"):
        types = (
            f"{'array of ' * bool(each.get('arrayMode'))}{each.get('baseType', '')}"
            for each in details["value"]
        )
        yield f"Key: {_code(details.get('rawName') or details['name'])}"
        yield f"Type: {plain(' or '.join(types))}"
        if details.get("ideTitle"):
            yield f"Name: {plain(details['ideTitle'])}"
