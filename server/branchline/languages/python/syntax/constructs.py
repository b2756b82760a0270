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


def name(language: Language, context: Context, rule: str, node: Node) -> str | None:
    """None where the name that any language would give is good enough."""
    own, symbol = language.describe(rule), node.symbol
    if rule in language.facts:
        return None
    if symbol is None:
        return _WITHOUT.get(" ".join((rule, *node.omitted[:1]))) or _WITHOUT.get(rule)
    if rule == "comprehension_clause" and symbol == "expression" and node.length:
        return f"comprehension {'with' if node.length > 1 else 'without'} `if`"
    if special := _WITH.get(" ".join((rule, *node.run))):
        return special
    is_word = symbol in language.grammar.rules or symbol in IN_WORDS
    words = language.describe(symbol) if is_word else f"`{language.grammar.label(symbol)}`"
    if rule == "block":
        return f"{words} in {' in '.join(reversed(context)) or 'a block'}"
    if context:
        return f"{words} {BY_NAME[context[0]].words}"
    if rule in ("constant", "argument"):
        return {"expression": "positional argument"}.get(symbol, words + " constant" * (rule == "constant"))
    return f"{'comparison' if rule == 'comparator' else own} with {words}"
