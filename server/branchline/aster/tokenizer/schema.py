"""Python's abstract syntax as the tokenizer writes it, the same whichever Python runs.

A tree is written in prefix order as *atoms*. `total = f(x, key=1)` is

    Assign( Name <total> value= Call( Name <f> Name <x> keywords= keyword( Id <key> value= Num <1> ) ) )

A *leaf* atom (`Name`, `Num`, ...) is followed by a content subtoken, and the atoms between two contents make
one syntax subtoken. Empty fields are left out, so a field that a newer Python adds changes no older program.
"""

from dataclasses import dataclass

CLOSE = ")"
# A hole in a list: the key of `**mapping` in a dict, or the default of a keyword-only parameter without one.
ABSENT = "Absent"
LITERALS = ("Num", "Str", "Constant", "Bytes", "UStr")
LEAVES = frozenset({"Name", "Id", "Flag", *LITERALS})

# `field:sort`, where the sort defaults to expr. `?` is optional, `*` and `+` repeat, `&` interleaves two
# lists and a leading `=` forces a label. Fields are in the order a writer decides them: an operator before
# its operands, a comprehension's variables before their uses.
_FUNCTION = "name:id args:arguments body:stmt+ decorator_list* returns? type_params:type_param*"
_FOR = "target:target iter body:stmt+ orelse:stmt*"
_TRY = "body:stmt+ handlers:handler* orelse:stmt* finalbody:stmt*"
_WITH = "items:withitem+ body:stmt+"
_COMPREHENSION = "generators:comprehension+ elt"
_FORMATTED = "value =conversion:flag? format_spec:spec?"
_SORTS = {
    "module": {"Module": "body:stmt*"},
    "stmt": {
        "FunctionDef": _FUNCTION,
        "AsyncFunctionDef": _FUNCTION,
        "ClassDef": "name:id bases* keywords:keyword* body:stmt+ decorator_list* type_params:type_param*",
        "Return": "value?",
        "Delete": "targets:target+",
        "Assign": "targets:target+ value",
        "TypeAlias": "name:target value =type_params:type_param*",
        "AugAssign": "target:target op:operator value",
        "AnnAssign": "target:target annotation value? simple:flag?",
        "For": _FOR,
        "AsyncFor": _FOR,
        "While": "test body:stmt+ orelse:stmt*",
        "If": "test body:stmt+ orelse:stmt*",
        "With": _WITH,
        "AsyncWith": _WITH,
        "Match": "subject cases:case+",
        "Raise": "exc? cause?",
        "Try": _TRY,
        "TryStar": _TRY,
        "Assert": "test msg?",
        "Import": "names:alias+",
        "ImportFrom": "module:id? level:flag? names:alias+",
        "Global": "names:id+",
        "Nonlocal": "names:id+",
        "Expr": "value",
        "Pass": "",
        "Break": "",
        "Continue": "",
    },
    "expr": {
        "BoolOp": "op:boolop values+",
        "NamedExpr": "target:target value",
        "BinOp": "op:operator left right",
        "UnaryOp": "op:unaryop operand",
        "Lambda": "args:arguments body",
        "IfExp": "test body orelse",
        "Dict": "keys:optional&values*",
        "Set": "elts+",
        "ListComp": _COMPREHENSION,
        "SetComp": _COMPREHENSION,
        "GeneratorExp": _COMPREHENSION,
        "DictComp": "generators:comprehension+ key value",
        "Await": "value",
        "Yield": "value?",
        "YieldFrom": "value",
        "Compare": "left ops:cmpop&comparators+",
        "Call": "func args* keywords:keyword*",
        "JoinedStr": "values:part*",
        "TemplateStr": "values:part*",
        "Attribute": "attr:id value",
        "Subscript": "value slice",
        "Starred": "value",
        "List": "elts*",
        "Tuple": "elts*",
        "Slice": "=lower? upper? step?",
    },
    "part": {"FormattedValue": _FORMATTED, "Interpolation": _FORMATTED},
    "pattern": {
        "MatchValue": "value",
        "MatchSingleton": "value:singleton",
        "MatchSequence": "patterns:pattern*",
        "MatchMapping": "keys&patterns:pattern* rest:id?",
        "MatchClass": "cls patterns:pattern* kwd_attrs:id&kwd_patterns:pattern*",
        "MatchStar": "name:id?",
        "MatchAs": "pattern:pattern? name:id?",
        "MatchOr": "patterns:pattern+",
    },
    "type_param": {
        "TypeVar": "name:id bound? default_value?",
        "ParamSpec": "name:id =default_value?",
        "TypeVarTuple": "name:id =default_value?",
    },
    "arguments": {
        "arguments": "args:arg* posonlyargs:arg* vararg:arg? kwonlyargs:arg&kw_defaults:optional* "
        "kwarg:arg? defaults*"
    },
    "arg": {"arg": "arg:id annotation?"},
    "keyword": {"keyword": "arg:id? value"},
    "alias": {"alias": "name:id =asname:id?"},
    "withitem": {"withitem": "context_expr optional_vars:target?"},
    "handler": {"ExceptHandler": "type? name:id? body:stmt+"},
    "case": {"match_case": "pattern:pattern guard? body:stmt+"},
    "comprehension": {"comprehension": "target:target iter ifs* is_async:flag?"},
    "boolop": {"And": "", "Or": ""},
    "unaryop": {"Invert": "", "Not": "", "UAdd": "", "USub": ""},
    "cmpop": dict.fromkeys(("Eq", "NotEq", "Lt", "LtE", "Gt", "GtE", "Is", "IsNot", "In", "NotIn"), ""),
    "operator": dict.fromkeys(("Add", "Sub", "Mult", "MatMult", "Div", "FloorDiv", "Mod", "Pow"), "")
    | dict.fromkeys(("LShift", "RShift", "BitOr", "BitXor", "BitAnd"), ""),
}


@dataclass(frozen=True)
class Field:
    names: tuple[str, ...]  # two for interleaved lists
    sorts: tuple[str, ...]
    required: bool
    repeated: bool
    label: str  # empty where the position tells the field


@dataclass(frozen=True)
class Rule:
    """How one kind of node is written. It is `closed` by a bracket when its length can vary."""

    node: str
    fields: tuple[Field, ...]
    closed: bool

    @property
    def opener(self) -> str:
        return f"{self.node}(" if self.closed else self.node


def _rule(node: str, description: str) -> Rule:
    fields = []
    varies = False
    for word in description.split():
        members = [member.partition(":") for member in word.strip("=?*+").split("&")]
        names = tuple(name for name, _, _ in members)
        sorts = tuple(sort or "expr" for _, _, sort in members)
        label = f"{names[0]}=" if varies or word[0] == "=" else ""
        fields.append(Field(names, sorts, word[-1] not in "?*", word[-1] in "*+", label))
        varies = varies or word[-1] in "?*+"
    return Rule(node, tuple(fields), varies)


def _openers(*nodes: str) -> set[str]:
    return {RULES[node].opener for node in nodes}


def _starters() -> dict[str, set[str]]:
    starters = {sort: _openers(*nodes) for sort, nodes in _SORTS.items()}
    starters["expr"] |= {"Name", *LITERALS}
    starters["part"].add("Str")
    return starters | {
        "optional": starters["expr"] | {ABSENT},
        "target": {"Name"} | _openers("Attribute", "Subscript", "Starred", "List", "Tuple"),
        "spec": _openers("JoinedStr"),
        "singleton": {"Constant"},
        "id": {"Id"},
        "flag": {"Flag"},
    }


RULES = {node: _rule(node, text) for nodes in _SORTS.values() for node, text in nodes.items()}
OPENED_BY = {rule.opener: rule for rule in RULES.values()}
# The atoms that can begin a value of each sort.
STARTERS = _starters()
ATOMS = sorted(
    {CLOSE, ABSENT, *LEAVES, *OPENED_BY}
    | {field.label for rule in RULES.values() for field in rule.fields if field.label}
)
# What a flag field holds when it is left out; 0 for those not named.
FLAG_DEFAULTS = {"conversion": -1, "simple": 1}
