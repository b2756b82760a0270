"""Each special method's signature, and a statement that makes Python call it.

A row has the parameters, the result, the use, and a body where the protocol leaves no freedom; other bodies
are derived. `$a` and `$b` are instances, `$n` is an integer, `$C` the class and `$x` an integer field.
"""

from __future__ import annotations

import re
from string import Template

from branchline.languages.python.writing import values as v
from branchline.languages.python.writing.references import field_of, section_input, special_method
from branchline.languages.python.writing.scope import Block, ClassSymbol

_OPERATORS = str.split(
    "add + sub - mul * matmul @ truediv / floordiv // mod % pow ** and & or | xor ^ lshift << rshift >>"
)
_COMPARISONS = str.split("eq == ne != lt < le <= gt > ge >=")
_CONVERSIONS = "repr TEXT str TEXT bool BOOL int INT float FLOAT abs INT round INT"
_TABLE = r"""
init | | | print($a.$x) |
new | *args | | print($a.$x) | return super().__new__(cls)
post_init | | | $a.__post_init__(); print($a.$x) | self.$x = max(self.$x, 1)
init_subclass | **options | | print(type("Special", ($C,), {}).label) | cls.label = cls.__name__.lower()
class_getitem | item | | print($C[int]) | return f"{cls.__name__} of {item.__name__}"
del | | | print($b.$x) | self.$x = 0
format | spec | | print(format($a, "04d")) | return format(self.$x, spec)
bytes | | | print(bytes($a)) | return str(self.$x).encode()
hash | | | print(hash($a) == hash($b)) | return hash(self.$x)
index | | | print(hex($a)) | return self.$x
len | | | print(len($a)) | return abs(self.$x)
iter | | STREAM | print(list($a)) |
reversed | | STREAM | print(list(reversed($a))) |
next | | | print(next($a, None)) | if self.$x <= 0:;     raise StopIteration; self.$x -= 1; return self.$x
contains | INT | BOOL | print($n in $a) |
getitem | KEY | INT | print($a[$k]) |
setitem | KEY INT | ACTION | $a[$k] = $n |
delitem | KEY | ACTION | del $a[$k] |
missing | KEY | INT | print($a.__missing__($k)) |
call | INT | INT | print($a($n)) |
neg | | INT | print(-$a) |
pos | | INT | print(+$a) |
invert | | INT | print(~$a) |
radd | INT | INT | print($n + $a) |
rsub | INT | INT | print($n - $a) |
rmul | INT | INT | print($n * $a) |
iadd | other | | $a += $n | self.$x += other; return self
isub | other | | $a -= $n | self.$x -= other; return self
imul | other | | $a *= $n | self.$x *= other; return self
ior | other | | $a |= $n | self.$x |= other; return self
getattr | name | | print($a.remarks) | return f"no {name}"
getattribute | name | | print($a.${x}_) | return super().__getattribute__(name.rstrip("_"))
setattr | name value | | $a.$x = $n | super().__setattr__(name, 0 if value is None else value)
delattr | name | | del $a.$x | setattr(self, name, 0)
dir | | | print(dir($a)) | return ["$x"]
get | instance owner | | print(type("Holder", (), {"item": $a})().item) | return self.$x
set | instance value | | type("Holder", (), {"item": $a})().item = $n | self.$x = value
set_name | owner name | | type("Holder", (), {"item": $a}) | self.$x = len(name)
anext | | | print(asyncio.run($a.__anext__())) | self.$x += 1; return self.$x
copy | | | print(copy.copy($a).$x) | return $N
deepcopy | memo | | print(copy.deepcopy($a).$x) | return $N
reduce | | | print(copy.copy($a).$x) | return type(self), ($F,)
getstate | | | print(copy.copy($a).$x) | return {"$x": self.$x}
setstate | state | | print(copy.copy($a).$x) | vars(self).update(state)
"""


def _rows() -> dict[str, list[str]]:
    cells = (re.split(r"(?<= )\|(?= |$)", row, maxsplit=4) for row in _TABLE.strip().split("\n"))
    rows = {name.strip(): [cell.strip() for cell in rest] for name, *rest in cells}
    for name, sign in zip(_OPERATORS[::2], _OPERATORS[1::2]):
        rows[name] = ["INT", "INT", f"print($a {sign} $n)", ""]
    for name, sign in zip(_COMPARISONS[::2], _COMPARISONS[1::2]):
        rows[name] = ["other", "", f"print($a {sign} $b)", f"return self.$x {sign} other.$x"]
    for name, type_ in zip(_CONVERSIONS.split()[::2], _CONVERSIONS.split()[1::2]):
        rows[name] = ["", type_, f"print({name}($a))", ""]
    return {f"__{name}__": row for name, row in rows.items()}


ROWS = _rows()
TAKES_CLASS = ("__new__", "__init_subclass__", "__class_getitem__")


def is_harmless(name: str) -> bool:
    """Whether a class can have it without changing how its other methods work."""
    return name in ROWS and bool(ROWS[name][1] or "other.$x" in ROWS[name][3])


def declare(block: Block, owner: ClassSymbol, name: str) -> None:
    parameters, result, _, body = ROWS[name]
    if result:
        types = [getattr(v, each) for each in parameters.split()]
        special_method(block, owner.type, name, types, getattr(v, result)).is_unread = True
    elif body:
        fields = ", ".join(f"self.{each.name}" for each in owner.parameters)
        field, types = field_of(block, owner, v.INT).name, [v.OPAQUE] * len(parameters.split())
        text = Template(body).substitute(x=field, N=f"{owner.name}({fields})", F=fields)
        method = special_method(block, owner.type, name, types, v.OPAQUE, text.split("; "))
        method.is_unread = True
        for parameter, given in zip(method.parameters, parameters.split()):
            parameter.name = given


def usage(block: Block, owner: ClassSymbol, name: str, instance: str) -> list[str]:
    """Nothing for a method that is not special."""
    use = ROWS[name][2] if name in ROWS else ""
    for module in ("asyncio", "copy"):
        if f"({module}." in use:
            block.section.require(module)
    field = next((each.name for each in owner.fields if each.type == v.INT), "")
    words = {"a": instance, "C": owner.name, "x": field}
    for word, type_ in (("b", owner.type), ("n", v.INT), ("k", v.KEY)):
        words[word] = section_input(block, type_) if f"${word}" in use else ""
    return Template(use).substitute(words).split("; ") if use else []
