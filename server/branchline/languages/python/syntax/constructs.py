"""The names that a programmer would give to the nodes of Python's diagrams."""

from __future__ import annotations

from branchline.grammar.graph import Context, Node
from branchline.languages.base import Language
from branchline.languages.python.syntax.nesting import BY_NAME
from branchline.wording import indefinite

IN_WORDS = {
    "function_def": "function definition",
    "async_function_def": "async function definition",
    "class_def": "class definition",
    "from_import": "from ... import statement",
    "try_star_stmt": "try ... except* statement",
    "except_star_clause": "except* clause",
    "loop_else_clause": "else clause of a loop",
    "try_else_clause": "else clause of a try statement",
    "named_expression": "assignment expression (:=)",
    "f_string": "f-string",
    "t_string": "template string",
    "and_operation": "`and`",
    "or_operation": "`or`",
    "lambda_expression": "lambda",
    "await_expression": "`await`",
    "yield_expression": "`yield`",
    "yield_from_expression": "`yield from`",
    "tuple_display": "tuple",
    "list_display": "list",
    "set_display": "set",
    "dict_display": "dict",
    "star_parameter": "*args",
    "double_star_parameter": "**kwargs",
    "star_argument": "*-argument",
    "double_star_argument": "**-argument",
    "positional_only_parameters": "positional-only parameter",
    "keyword_only_parameters": "keyword-only parameter",
    "NAME": "name",
    "DOTTED_NAME": "dotted name",
    "RELATIVE_NAME": "relative name",
    "STRING": "string",
    "INTEGER": "integer",
    "FLOAT": "float",
    "IMAGINARY": "imaginary number",
    "BYTES": "bytes",
    "TEXT": "text",
}
_WITHOUT = {
    "annotated_assignment": "annotation without a value",
    "assert_stmt": "assert without a message",
    "return_stmt": "return without a value",
    "case_clause": "case without a guard",
    "call": "call without arguments",
    "slice": "slice with a bound left out",
    "yield_expression": "yield without a value",
    "tuple_display": "empty tuple",
    "list_display": "empty list",
    "dict_display": "empty dict",
    "except_clause expression": "bare except",
    "raise_stmt expression": "bare raise",
    "slice COLON": "slice without a step",
    "class_def LPAR": "class definition without a base",
    "function_def ARROW": "function definition without a return type",
    "async_function_def ARROW": "async function definition without a return type",
    "parameter COLON": "parameter without an annotation",
    "parameter EQUAL": "parameter without a default",
    "star_parameter COLON": "*args without an annotation",
    "double_star_parameter COLON": "**kwargs without an annotation",
    "type_parameter COLON": "type parameter without a bound",
    "parameters parameter": "parameters without an ordinary one",
    **{f"{kind}_target": f"unpacking into an empty {kind}" for kind in ("tuple", "list")},
    "replacement_field AS_REPR": "replacement field without a conversion",
}
"""By rule, or by a rule and the first symbol of the part that is left out."""
_WITH = {
    "comparator NOT IN": "comparison with `not in`",
    "comparator IS NOT": "comparison with `is not`",
    "slice expression": "slice with a bound",
    "slice COLON expression": "slice with a step",
    "assert_stmt COMMA expression": "assert with a message",
    "return_stmt expression": "return with a value",
    "yield_expression expression": "yield with a value",
    "raise_stmt expression": "raise with an exception",
    "except_clause expression": "except clause with an exception",
    "case_clause IF expression": "case with a guard",
    **dict.fromkeys(("class_def argument", "class_def LPAR RPAR"), "class definition with a base"),
    "class_def COMMA argument": "class definition with several bases",
    "function_def ARROW expression": "function definition with a return type",
    "async_function_def ARROW expression": "async function definition with a return type",
    "parameter COLON expression": "parameter with an annotation",
    "parameter EQUAL expression": "parameter with a default",
    "star_parameter COLON expression": "*args with an annotation",
    "double_star_parameter COLON expression": "**kwargs with an annotation",
    "type_parameter COLON expression": "type parameter with a bound",
}
"""By a rule and the symbols that go together in it."""
_PARTS = {
    "loop_else_clause": "an else clause",
    "try_else_clause": "an else clause",
    "star_parameter": "*args",
    "double_star_parameter": "**kwargs",
    "type_parameters": "type parameters",
    "TEXT": "text",
}
"""What a symbol is called within the name of the construct that holds it."""
_ALONE = {
    "parameters parameter": "ordinary parameter",
    "index expression": "subscript by a value",
    "index slice": "subscript by a slice",
    "dict_item expression": "key and value in a dict",
    "dict_item DOUBLE_STAR": "`**` in a dict",
    "dict_display dict_item": "dict with an item",
    "imported_module NAME": "import of a module",
    "imported_module DOTTED_NAME": "import of a dotted name",
    "from_import imported_name": "from ... import of a name",
    "class_def argument": "class definition with a base",
    "import_stmt imported_module": "module in an import statement",
    "try_star_stmt except_star_clause": "except* clause",
    "match_stmt case_clause": "case clause",
    "positional_only_parameters parameter": "positional-only parameter",
    "keyword_only_parameters parameter": "keyword-only parameter",
    "type_parameters type_parameter": "type parameter",
    "comparison comparator": "operator in a comparison",
    "and_operation AND": "`and`",
    "or_operation OR": "`or`",
    "or_pattern VBAR": "`|` in a pattern",
    "with_stmt with_item": "item of a with statement",
    "async_with_stmt with_item": "item of an async with statement",
    **{f"{kind}_display expression": f"{kind} with an item" for kind in ("tuple", "list", "set")},
    **{f"{kind}_target target": f"unpacking into a {kind}" for kind in ("tuple", "list")},
}
"""By a rule and a symbol, where "a rule with a symbol" would only repeat the grammar."""


def name(language: Language, context: Context, rule: str, node: Node) -> str | None:
    """None where the name that any language would give is good enough."""
    own, symbol = language.describe(rule), node.symbol
    if rule in language.facts or (rule == "block" and symbol is None):
        return None
    if symbol is None:
        omitted = min(node.omitted, key=language.grammar.is_punctuation, default="")
        special = _WITHOUT.get(" ".join((rule, *node.omitted[:1]))) or _WITHOUT.get(rule)
        return special or (f"{own} without {_part(language, omitted)}" if omitted else None)
    if rule == "comprehension_clause" and symbol == "expression" and node.length:
        return f"comprehension {'with' if node.length > 1 else 'without'} `if`"
    if special := _WITH.get(" ".join((rule, *node.run))) or _ALONE.get(f"{rule} {symbol}"):
        return special
    words = _words(language, symbol)
    if rule == "block":
        clauses = ["a module" if each == "module" else f"`{each}`" for each in reversed(context)]
        return f"{words} in {' in '.join(clauses) or 'a block'}"
    if context:
        return f"{words} {BY_NAME[context[0]].words}"
    if rule == "constant":
        return f"{words} constant"
    if rule in ("argument", "parameters", "pattern", "expression"):
        return "positional argument" if symbol == "expression" else words
    if rule == "target":
        return words if symbol.endswith("_target") else f"{words} as a target"
    return f"{'comparison' if rule == 'comparator' else own} with {_part(language, symbol)}"


def _words(language: Language, symbol: str) -> str:
    is_word = symbol in language.grammar.rules or symbol in IN_WORDS
    return language.describe(symbol) if is_word else f"`{language.grammar.label(symbol)}`"


def _part(language: Language, symbol: str) -> str:
    words = _words(language, symbol)
    return _PARTS.get(symbol) or (words if words.startswith("`") else indefinite(words))
