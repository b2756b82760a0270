"""The one table of Python operators: the search enumerates it, and training functions are drawn from it."""

from branchline.execution.operators.inverses import BINARY_INVERSES, UNARY_INVERSES
from branchline.execution.operators.rows import NAMESPACE, Operator, is_small
from branchline.execution.operators.table import CHOICES, OPERATORS
from branchline.execution.operators.typing_rules import bind, element_type, substitute, type_of

__all__ = [
    "BINARY_INVERSES",
    "CHOICES",
    "NAMESPACE",
    "OPERATORS",
    "UNARY_INVERSES",
    "Operator",
    "bind",
    "element_type",
    "is_small",
    "substitute",
    "type_of",
]
