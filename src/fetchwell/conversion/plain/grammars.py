"""The programming languages whose definitions are known, and what their tree-sitter grammars call them."""

from __future__ import annotations

from typing import NamedTuple


class Grammar(NamedTuple):
    module: str
    suffixes: str
    definitions: str
    """The types of node that define something wherever they stand."""
    variables: str = ""
    """Those that count only outside other definitions, or where the value is a function or a class."""
    function: str = "language"
    """The module's function that gives the grammar."""


_JAVASCRIPT = "class_declaration function_declaration generator_function_declaration method_definition"
_TYPESCRIPT = f"""{_JAVASCRIPT} abstract_class_declaration abstract_method_signature enum_declaration
    function_signature interface_declaration internal_module method_signature module type_alias_declaration"""
_SCRIPT_VARIABLES = "assignment_expression field_definition pair public_field_definition variable_declarator"
_C = """enum_specifier function_definition preproc_def preproc_function_def struct_specifier type_definition
    union_specifier"""
_JAVA = """class_declaration constructor_declaration enum_declaration interface_declaration method_declaration
    record_declaration"""

_GRAMMARS = (
    Grammar("python", "py pyi", "class_definition function_definition type_alias_statement", "assignment"),
    Grammar("javascript", "js jsx mjs cjs", _JAVASCRIPT, _SCRIPT_VARIABLES),
    Grammar("typescript", "ts mts cts", _TYPESCRIPT, _SCRIPT_VARIABLES, "language_typescript"),
    Grammar("typescript", "tsx", _TYPESCRIPT, _SCRIPT_VARIABLES, "language_tsx"),
    Grammar(
        "go", "go", "function_declaration method_declaration type_alias type_spec", "const_spec var_spec"
    ),
    Grammar(
        "rust",
        "rs",
        """const_item enum_item function_item function_signature_item impl_item macro_definition mod_item
        static_item struct_item trait_item type_item union_item""",
    ),
    Grammar("java", "java", f"{_JAVA} annotation_type_declaration annotation_type_element_declaration"),
    Grammar("c_sharp", "cs", f"{_JAVA} delegate_declaration property_declaration struct_declaration"),
    Grammar("c", "c", _C, "declaration"),
    Grammar(
        "cpp",
        "h cc cpp cxx hh hpp hxx",
        f"{_C} alias_declaration class_specifier",
        "declaration field_declaration",
    ),
    Grammar("ruby", "rb rake", "class method module singleton_method", "assignment"),
    Grammar(
        "php",
        "php",
        """class_declaration enum_declaration function_definition interface_declaration method_declaration
        trait_declaration""",
        function="language_php",
    ),
    Grammar("bash", "sh bash", "function_definition"),
)
_BY_SUFFIX = {suffix: grammar for grammar in _GRAMMARS for suffix in grammar.suffixes.split()}


def grammar_for(path: str) -> Grammar | None:
    _, dot, suffix = path.rpartition(".")
    return _BY_SUFFIX.get(suffix.lower()) if dot else None
