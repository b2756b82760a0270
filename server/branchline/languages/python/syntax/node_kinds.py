"""The rule or token of `python.lark` for each class of CPython's tree."""

import ast


def _by_class(table: str) -> dict[type, str]:
    """Pairs of a class's name and a spelling. An older Python lacks some of the classes."""
    pairs = (pair.split(maxsplit=1) for pair in table.split(", "))
    return {getattr(ast, name): spelling for name, spelling in pairs if hasattr(ast, name)}


STATEMENTS = _by_class(
    "Expr expression_stmt, Assign assignment, AugAssign augmented_assignment, If if_stmt, For for_stmt, "
    "AnnAssign annotated_assignment, While while_stmt, With with_stmt, Try try_stmt, TryStar try_star_stmt, "
    "Match match_stmt, FunctionDef function_def, ClassDef class_def, AsyncFunctionDef async_function_def, "
    "AsyncFor async_for_stmt, AsyncWith async_with_stmt, Import import_stmt, ImportFrom from_import, "
    "TypeAlias type_alias, Global global_stmt, Nonlocal nonlocal_stmt, Assert assert_stmt, Delete del_stmt, "
    "Pass pass_stmt, Return return_stmt, Raise raise_stmt, Break break_stmt, Continue continue_stmt"
)
EXPRESSIONS = _by_class(
    "Constant constant, Attribute attribute, Subscript subscript, Call call, BinOp binary_operation, "
    "UnaryOp unary_operation, Compare comparison, And and_operation, Or or_operation, "
    "IfExp conditional_expression, NamedExpr named_expression, Lambda lambda_expression, JoinedStr f_string, "
    "TemplateStr t_string, Tuple tuple_display, List list_display, Set set_display, Dict dict_display, "
    "Starred starred_expression, ListComp list_comprehension, SetComp set_comprehension, "
    "DictComp dict_comprehension, GeneratorExp generator_expression, Await await_expression, "
    "Yield yield_expression, YieldFrom yield_from_expression"
)
TARGETS = _by_class(
    "Attribute attribute, Subscript subscript, Tuple tuple_target, List list_target, Starred starred_target"
)
PATTERNS = _by_class(
    "MatchValue literal_pattern, MatchSingleton literal_pattern, MatchSequence sequence_pattern, "
    "MatchStar star_pattern, MatchMapping mapping_pattern, MatchClass class_pattern, MatchOr or_pattern"
)
SIGNS = _by_class(
    "Add +, Sub -, Mult *, Div /, FloorDiv //, Mod %, Pow **, MatMult @, BitAnd &, BitOr |, BitXor ^, "
    "LShift <<, RShift >>, Not not, USub -, UAdd +, Invert ~, Eq ==, NotEq !=, Lt <, LtE <=, Gt >, GtE >=, "
    "In in, NotIn not in, Is is, IsNot is not"
)
CONSTANTS = {
    str: "STRING",
    int: "INTEGER",
    float: "FLOAT",
    complex: "IMAGINARY",
    bytes: "BYTES",
    type(...): "...",
}
CONVERSIONS = {-1: "", ord("r"): " !r", ord("s"): " !s", ord("a"): " !a"}
