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
    "imported_module": "import without `as`",
    "imported_name": "imported name without `as`",
    "assert_stmt": "assert without a message",
    "return_stmt": "return without a value",
    "raise_stmt": "raise without an exception or a cause",
    "if_stmt": "if statement without elif or else",
    "for_stmt": "for statement without else",
    "async_for_stmt": "async for statement without else",
    "while_stmt": "while statement without else",
    "with_item": "with item without `as`",
    "except_clause": "except clause without a type or `as`",
    "case_clause": "case without a guard",
    "call": "call without arguments",
    "slice": "slice with a bound left out",
    "yield_expression": "yield without a value",
    "tuple_display": "empty tuple",
    "list_display": "empty list",
    "dict_display": "empty dict",
}


def name(language: Language, context: Context, rule: str, node: Node) -> str:
    own, symbol = language.describe(rule), node.symbol
    if symbol is None:
        return _WITHOUT.get(rule, f"{own} without an optional part")
    is_word = symbol in language.grammar.rules or symbol in IN_WORDS
    words = language.describe(symbol) if is_word else f"`{language.grammar.label(symbol)}`"
    if rule == "block":
        return f"{words} in {' in '.join(reversed(context)) or 'a block'}"
    if context:
        return f"{words} {BY_NAME[context[0]].words}"
    if rule in ("constant", "argument"):
        return f"{words} as {'a' if rule == 'constant' else 'an'} {rule}"
    if node.length > 1 and is_word and symbol != "TEXT":
        return f"{own} with several {words}{'es' if words.endswith('x') else 's'}"
    return f"{'comparison' if rule == 'comparator' else own} with {words}"
