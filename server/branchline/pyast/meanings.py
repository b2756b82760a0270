"""What an expression stands for, as far as naming it goes: words, a count, the largest of something."""

import ast
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date
from typing import Any


@dataclass(frozen=True)
class Meaning:
    names: tuple[str, ...]
    """Best first."""
    item: "Meaning | None" = None
    """What iterating over it yields."""
    parts: tuple["Meaning", ...] = ()
    """What unpacking it yields, if not `item` each time. For a dict, its key and its value."""
    is_text: bool = False

    def called(self, *names: str) -> "Meaning":
        return replace(self, names=names)

    @property
    def each(self) -> "Meaning":
        return self.item or UNKNOWN


UNKNOWN = Meaning(("item", "value", "element"))
NUMBER = Meaning(("number", "value"))
INDEX = Meaning(("i", "j", "k", "m"))
CHAR = Meaning(("char", "letter"), is_text=True)
_IRREGULAR = {"indices": "index", "children": "child", "people": "person", "matrix": "row", "grid": "row"}


def text(*names: str) -> Meaning:
    return Meaning(names, CHAR, is_text=True)


def many(item: Meaning) -> Meaning:
    plurals = [
        "indices"
        if len(name) == 1
        else re.sub("(?<=[^aeiou])y$", "ie", re.sub("(s|x|ch)$", r"\1e", name)) + "s"
        for name in item.names
    ]
    return Meaning(tuple(plurals), item)


def of_value(value: Any, name: str | None = None) -> Meaning:
    """The meaning of a parameter, from an example's argument and the name that the user gave it."""
    meaning = UNKNOWN.called("value")
    if isinstance(value, bool):
        meaning = Meaning(("flag",))
    elif isinstance(value, int | float):
        meaning = NUMBER
    elif isinstance(value, str):
        meaning = text("text")
    elif isinstance(value, date):
        meaning = Meaning(("day",))
    elif isinstance(value, dict):
        key, inner = map(of_value, next(iter(value.items()), (None, None)))
        meaning = Meaning(("mapping",), key.called("key"), (key.called("key"), inner.called("value")))
    elif isinstance(value, list | tuple | set | frozenset | range):
        first = max(value, key=lambda item: len(repr(item)), default=None)
        item = UNKNOWN if first is None else of_value(first)
        if isinstance(first, list | tuple):
            item = item.called("pair" if isinstance(first, tuple) and len(first) == 2 else "row")
        elif isinstance(first, dict):
            item = item.called("record")
        elif isinstance(first, str) and first.isalpha():
            item = item.called("word")
        meaning = many(item)
        if name and (one := _singular(name)):
            meaning = replace(meaning, item=item.called(one, *item.names))
    return meaning.called(name) if name else meaning


def _singular(name: str) -> str | None:
    if found := re.fullmatch(
        r"(?:list_of_)?(\w+?)(?:ies|(?<=ss)es|(?<=ch)es|(?<=x)es|(?<![su])s|_list)\d*", name
    ):
        return _IRREGULAR.get(name) or found[1] + "y" * name.endswith("ies")
    return _IRREGULAR.get(name)


_RESULTS = {
    "len": Meaning(("length", "size")),
    "sum": Meaning(("total", "subtotal")),
    "count": Meaning(("count", "occurrences")),
    "prod": Meaning(("product",)),
    "abs": Meaning(("magnitude", "distance")),
    "round": Meaning(("rounded",)),
    "ord": Meaning(("code",)),
    "chr": CHAR,
    "sqrt": Meaning(("root",)),
    "isqrt": Meaning(("root",)),
    "gcd": Meaning(("divisor",)),
    "compile": Meaning(("pattern",)),
    "pow": Meaning(("power",)),
    "mean": Meaning(("average",)),
    "divmod": Meaning(("division",), parts=(Meaning(("quotient",)), Meaning(("remainder",)))),
    "join": text("joined"),
    "input": text("line"),
    "readline": text("line"),
    "read": text("data"),
    "lower": text("lowered"),
    "upper": text("uppercase"),
    "title": text("titled"),
    "capitalize": text("capitalized"),
    "splitlines": many(text("line")),
    "strptime": Meaning(("moment", "other_moment")),
    "Counter": Meaning(("counts",), UNKNOWN, (UNKNOWN, Meaning(("count",)))),
    **dict.fromkeys(("int", "float", "Decimal"), NUMBER),
    **dict.fromkeys(("find", "rfind", "index", "rindex"), Meaning(("position", "end", "other_position"))),
    **dict.fromkeys(
        ("strip", "lstrip", "rstrip", "removeprefix", "removesuffix"), text("trimmed", "stripped")
    ),
    **dict.fromkeys(("replace", "sub"), text("cleaned", "replaced")),
    **dict.fromkeys(("search", "match", "fullmatch"), Meaning(("match",))),
    **dict.fromkeys(("format", "strftime", "zfill", "rjust", "ljust"), text("formatted")),
    **dict.fromkeys(("bin", "hex", "oct"), Meaning(("digits",), text("digit"), is_text=True)),
    **dict.fromkeys(
        ("partition", "rpartition"),
        Meaning(("parts",), text("part"), tuple(map(text, ("before", "separator", "after")))),
    ),
}
_OPERATIONS: dict[type[ast.operator], tuple[str, ...]] = {
    ast.Add: ("total",),
    ast.Sub: ("difference",),
    ast.Mult: ("product",),
    ast.Div: ("ratio",),
    ast.FloorDiv: ("quotient",),
    ast.Mod: ("remainder",),
    ast.Pow: ("power",),
}


def of_expression(node: ast.expr, known: Mapping[str, Meaning]) -> Meaning:
    match node:
        case ast.Name(name):
            return known.get(name, UNKNOWN)
        case ast.Constant(value):
            return text("pattern") if re.search(r"\\|\[.+]", str(value)) else of_value(value)
        case ast.JoinedStr():
            return text("label", "formatted")
        case ast.Compare() | ast.BoolOp() | ast.UnaryOp(ast.Not()):
            return Meaning(("matches", "holds"))
        case ast.IfExp(_, inner) | ast.UnaryOp(_, inner) | ast.Starred(inner):
            return of_expression(inner, known)
        case ast.Tuple(items):
            parts = tuple(of_expression(item, known) for item in items)
            return Meaning(("pair" if len(items) == 2 else "values",), parts[0] if parts else None, parts)
        case ast.List(items) | ast.Set(items):
            return many(of_expression(items[0], known) if items else UNKNOWN)
        case ast.Dict() | ast.DictComp():
            return of_value({})
        case ast.ListComp(item, clauses) | ast.SetComp(item, clauses) | ast.GeneratorExp(item, clauses):
            items_meaning = many(of_expression(item, known))
            if isinstance(item, ast.Name) and clauses[0].ifs:
                return items_meaning.called(items_meaning.names[0], "kept", "selected")
            return items_meaning
        case ast.BinOp(left, op, right):
            sides = of_expression(left, known), of_expression(right, known)
            if sides[0].item or sides[0].is_text:
                return sides[0].called("combined")
            if isinstance(op, ast.FloorDiv) and ast.unparse(right) == "2":
                return Meaning(("middle" if "len(" in ast.unparse(left) else "half",))
            if isinstance(op, ast.Mod) and ast.unparse(right) == "10":
                return Meaning(("digit",))
            if isinstance(op, ast.Div) and ast.unparse(right).startswith("len("):
                return Meaning(("average",))
            return Meaning(_OPERATIONS.get(type(op), ("value",)))
        case ast.Subscript(whole, index):
            return _of_part(of_expression(whole, known), index)
        case ast.Attribute(attr=name):
            return Meaning((name,))
        case ast.Call(ast.Name(name), args):
            return _of_call(name.rpartition(".")[2], args, known)
        case ast.Call(ast.Attribute(receiver, name), args):
            return _of_call(name, [receiver, *args], known)
    return UNKNOWN


def _of_part(whole: Meaning, index: ast.expr) -> Meaning:
    match index:
        case ast.Slice(None, None, ast.UnaryOp()):
            return whole.called("backwards")
        case ast.Slice(lower, upper):
            return whole.called(
                "head" if not lower else "middle" if upper else "rest", "piece", "other_piece"
            )
    item = whole.parts[1] if len(whole.parts) == 2 and whole.item else whole.each
    order = {"0": "first", "1": "second", "2": "third", "-1": "last"}.get(ast.unparse(index))
    return item.called(f"{order}_{item.names[0]}", order) if order else item


def _of_call(name: str, args: list[ast.expr], known: Mapping[str, Meaning]) -> Meaning:
    meanings = [of_expression(arg, known) for arg in args]
    first = meanings[0] if meanings else UNKNOWN
    written = [ast.unparse(arg) for arg in args]
    match name:
        case "split" | "rsplit":
            return many(
                text("word", "part") if written[1:2] in ([], ["' '"]) else text("part", "field", "piece")
            )
        case "findall" if written:
            if written[0] in (r"'\\d'", "'[0-9]'"):
                return many(text("digit"))
            is_number, is_word = re.search(r"\\d|0-9", written[0]), re.search(r"(\\w|z\])[+*]", written[0])
            return many(text("number" if is_number else "word" if is_word else "match", "match", "hit"))
        case "str":
            return text("text") if first.item else Meaning(("digits",), text("digit"), is_text=True)
        case "range":
            return many(INDEX)
        case "enumerate":
            return many(Meaning(("pair",), parts=(INDEX, first.each)))
        case "pairwise" | "zip" if name == "pairwise" or written[1:] == [f"{written[0]}[1:]"]:
            return many(
                Meaning(("pair",), parts=(first.each.called("previous"), first.each.called("current")))
            )
        case "zip" | "product" | "zip_longest":
            items = [meaning.each for meaning in meanings]
            if len(items) == 1:
                return many(Meaning(("column",), first.each.item))
            if items[0].names[0] == items[1].names[0]:
                items[:2] = items[0].called("left"), items[1].called("right")
            return many(Meaning(("pair",), items[0], tuple(items)))
        case "combinations" | "permutations":
            sides = tuple(map(first.each.called, ("first", "second", "third")))
            return many(Meaning(("pair" if written[-1:] == ["2"] else name[:-1],), first.each, sides))
        case "groupby":
            return many(Meaning(("group",), parts=(first.each, Meaning(("run",), first.each))))
        case "items" | "most_common":
            return many(Meaning(("entry",), parts=first.parts))
        case "values" | "get":
            value = first.parts[1] if len(first.parts) == 2 else UNKNOWN.called("value")
            return many(value) if name == "values" else value
        case "max" | "min":
            item = first.each if len(args) == 1 else first
            sizes = ("longest", "shortest") if item.item else ("largest", "smallest")
            return item.called(sizes[name == "min"], "best")
        case "sorted":
            return Meaning(("ordered", f"sorted_{first.names[0]}"), first.each)
        case "set" | "fromkeys":
            return Meaning(("unique", "distinct") if args else ("seen",), meanings[-1].each if args else None)
        case "accumulate":
            return Meaning(("running", "totals"), first.each)
        case "list" | "tuple" | "reversed" | "keys" | "copy" | "deque":
            return many(first.each)
        case "map":
            return many(_RESULTS.get(written[0], UNKNOWN)) if written else UNKNOWN
        case "filter" | "takewhile" | "dropwhile" if meanings:
            return Meaning(("kept", "selected"), meanings[-1].each)
        case "next" | "pop" | "popleft":
            return first.each
        case "sum" if written and written[0].startswith("(1 for"):
            return _RESULTS["count"]
        case "Counter":
            return replace(_RESULTS[name], item=first.each, parts=(first.each, Meaning(("count",))))
    return _RESULTS.get(name, UNKNOWN.called("value", "outcome"))
