"""Lists the classes, functions and other definitions of a source file, by parsing it with tree-sitter."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from itertools import accumulate

from tree_sitter import Language, Node, Parser, Point, Tree

from fetchwell.conversion.plain.grammars import Grammar, grammar_for
from fetchwell.conversion.plain.parts import Part
from fetchwell.core.budget import spend

MOST_SOURCE_CHARS = 2_000_000
_MINIFIED_LINE_CHARS = 300
_DEEPEST = 200
_READ_BYTES = 4_096
_NAME = re.compile(r"[\w$#~@][^\s(\[,]{0,150}")
_TYPE_ARGUMENTS = re.compile(r"[<\[].*[>\]]|^[*&]\s*(?:'\w+\s+)?(?:mut\s+)?", re.DOTALL)
_CALLABLE_VALUES = ("arrow_function", "class", "function_expression", "generator_function")
_SCOPES = (*_CALLABLE_VALUES, "block", "do_block", "func_literal", "object", "statement_block")
# These hold a definition together with its `export`, its decorators or its keyword.
_WRAPPERS = """ambient_declaration const_declaration decorated_definition export_statement
    expression_statement lexical_declaration template_declaration type_declaration var_declaration
    variable_declaration"""
_PREAMBLES = ("attribute_item", "block_comment", "comment", "decorator", "line_comment")


def definitions_of(text: str, path: str) -> list[Part]:
    """In the order of the text, each before those inside it. The path's suffix tells the language.

    There are none for another language, for minified code, or for a text past `MOST_SOURCE_CHARS`.
    """
    grammar = grammar_for(path)
    if not grammar or len(text) > min(MOST_SOURCE_CHARS, _MINIFIED_LINE_CHARS * (text.count("\n") + 1)):
        return []
    source = text.encode(errors="replace")
    tree = _parsed(source, grammar)
    # The parser counts bytes, and the two texts have their line numbers in common.
    byte_starts = [0, *accumulate(len(line) + 1 for line in source.split(b"\n"))]
    starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]

    def line_start(byte: int, lines_on: int = 0) -> int:
        return min(starts[bisect_right(byte_starts, byte) - 1 + lines_on], len(text))

    return [
        Part(
            name,
            line_start(_first_byte(node, source)),
            line_start(named, 1),
            line_start(node.end_byte - 1, 1),
        )
        for name, node, named in _definitions(tree.root_node, grammar, source)
    ]


@cache
def _language(grammar: Grammar) -> Language:
    return Language(getattr(import_module(f"tree_sitter_{grammar.module}"), grammar.function)())


def _parsed(source: bytes, grammar: Grammar) -> Tree:
    """The parser gets its input a little at a time, so that a deadline can stop it."""
    stops: list[BaseException] = []

    def read(at: int, _: Point) -> bytes:
        # The parser cannot pass an exception on, so it is told that the input has ended.
        try:
            spend()
        except BaseException as stop:
            stops.append(stop)
        return b"" if stops else source[at : at + _READ_BYTES]

    tree = Parser(_language(grammar)).parse(read)
    if stops:
        raise stops[0]
    return tree


def _definitions(root: Node, grammar: Grammar, source: bytes) -> Iterator[tuple[str, Node, int]]:
    """Each full name, with its outermost node and the byte at which the name stands."""
    always, variables, wrappers = (
        set(each.split()) for each in (grammar.definitions, grammar.variables, _WRAPPERS)
    )

    def spelt(node: Node) -> str:
        return _TYPE_ARGUMENTS.sub("", source[node.start_byte : node.end_byte][:300].decode(errors="replace"))

    pending = [(root, root, "", False, 0)]
    while pending:
        spend()
        node, outermost, owner, is_local, depth = pending.pop()
        kind = node.type
        counts = kind in always or (kind in variables and (not is_local or _is_callable(node)))
        if counts and (name := _name_of(node)) and _NAME.fullmatch(spelt(name)):
            receiver = _receiver_of(node)
            owner = ".".join(filter(None, [owner, receiver and spelt(receiver), spelt(name)]))
            trait = node.child_by_field_name("trait")
            heading = f"impl {spelt(trait)} for {owner}" if trait else f"impl {owner}"
            yield heading if kind == "impl_item" else owner, outermost, name.start_byte
            is_local = True
        if depth < _DEEPEST:
            children = node.named_children
            # A declaration of several names is no part of any one of them.
            wraps = kind in wrappers and sum(child.type == children[-1].type for child in children) == 1
            is_local = is_local or kind in _SCOPES
            for child in reversed(children):
                if child.named_child_count:
                    pending.append((child, outermost if wraps else child, owner, is_local, depth + 1))


def _is_callable(node: Node) -> bool:
    value = _field(node, "value", "right")
    while value and value.type == "assignment_expression":
        value = _field(value, "right")
    if value and value.type in _CALLABLE_VALUES:
        return True
    # In C and C++, a prototype.
    while declarator := _declarator_in(node):
        if (node := declarator).type == "function_declarator":
            return True
    return False


def _name_of(node: Node) -> Node | None:
    # `struct stat` and `mod tests;` only refer to what is defined elsewhere.
    if node.type.endswith(("_specifier", "mod_item")) and not _field(node, "body"):
        return None
    if node.type == "impl_item":
        return _field(node, "type")
    if name := _field(node, "name", "left", "key", "property"):
        return name
    # C writes a name inside its type, as in `char *(*name)(void)`.
    while declarator := _declarator_in(node):
        node = name = declarator
    return name


def _declarator_in(node: Node) -> Node | None:
    is_unlabelled = node.type in ("parenthesized_declarator", "reference_declarator")
    return node.named_children[-1] if is_unlabelled else _field(node, "declarator")


def _receiver_of(node: Node) -> Node | None:
    """The type of a Go method."""
    receiver = _field(node, "receiver")
    return _field(receiver.named_children[0], "type") if receiver and receiver.named_children else None


def _field(node: Node, *names: str) -> Node | None:
    return next(filter(None, map(node.child_by_field_name, names)), None)


def _first_byte(node: Node, source: bytes) -> int:
    """A definition starts with the comments and attributes on the lines directly above it."""
    while (above := _before(node)) and above.type in _PREAMBLES:
        spend()
        line = source.rfind(b"\n", 0, above.start_byte) + 1
        if (
            source[line : above.start_byte].strip()
            or source.count(b"\n", above.end_byte - 1, node.start_byte) > 1
        ):
            break
        node = above
    return node.start_byte


def _before(node: Node) -> Node | None:
    """A comment above the first statement of a body can lie outside that body's node."""
    parent = node.parent
    opens_parent = parent and parent.start_byte == node.start_byte
    return node.prev_named_sibling or (parent.prev_named_sibling if parent and opens_parent else None)
