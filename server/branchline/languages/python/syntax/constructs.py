"""The names that a programmer would give to the nodes of Python's diagrams."""

from __future__ import annotations

from branchline.grammar.graph import Context, Node
from branchline.languages.base import Language
from branchline.languages.python.syntax.nesting import BY_NAME

IN_WORDS = {
    "function_def": "function definition",
    "async_function_def": "async function definition",
    "class_def": "class definition",
    "from_import": "from ... import statement",
    "try_star_stmt": "try statement with except*",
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
}


def name(language: Language, context: Context, rule: str, node: Node) -> str | None:
    """None where the name that any language would give is good enough."""
    own, symbol = language.describe(rule), node.symbol
    if rule in language.facts:
        return None
    if symbol is None:
        return _WITHOUT.get(rule)
    is_word = symbol in language.grammar.rules or symbol in IN_WORDS
    words = language.describe(symbol) if is_word else f"`{language.grammar.label(symbol)}`"
    if rule == "block":
        return f"{words} in {' in '.join(reversed(context)) or 'a block'}"
    if context:
        return f"{words} {BY_NAME[context[0]].words}"
    if rule in ("constant", "argument"):
        return {"expression": "positional argument"}.get(symbol, words + " constant" * (rule == "constant"))
    return f"{'comparison' if rule == 'comparator' else own} with {words}"
