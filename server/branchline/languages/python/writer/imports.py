"""Import statements, each of a name that is then used."""

from __future__ import annotations

from branchline.languages.python.writer.blocks import statement
from branchline.languages.python.writer.data import bracketed
from branchline.languages.python.writer.scope import Block, Goal, Role, Stuck, Value
from branchline.languages.python.writer.templates import fill

# For each module, uses of its members: the call, the kind of its result, and a name for that.
_LIBRARY: dict[str, list[tuple[str, str, str]]] = {
    "math": [
        ("ceil(<amount>)", "count", "rounded_up"),
        ("floor(<amount>)", "count", "rounded_down"),
        ("sqrt(<amount>)", "amount", "square_root"),
        ("fsum(<amounts>)", "amount", "exact_sum"),
        ("prod(<counts>)", "count", "combinations"),
        ("gcd(*<counts>)", "count", "common_divisor"),
        ("lcm(*<counts>)", "count", "common_multiple"),
        ("log1p(<amount>)", "amount", "log_scale"),
        ("trunc(<amount>)", "count", "whole_part"),
        ("hypot(<amount>, <amount2>)", "amount", "magnitude"),
        ("isclose(<amount>, <amount2>)", "flag", "is_close"),
        ("isqrt(<count>)", "count", "grid_side"),
        ("comb(<count>, 2)", "count", "pairings"),
        ("perm(<count>, 2)", "count", "ordered_pairs"),
        ("cbrt(<amount>)", "amount", "cube_root"),
        ("isfinite(<amount>)", "flag", "is_finite"),
        ("fmod(<amount>, <small>)", "amount", "remainder"),
    ],
    "statistics": [
        ("mean(<amounts>)", "amount", "average"),
        ("median(<amounts>)", "amount", "midpoint"),
        ("pstdev(<amounts>)", "amount", "spread"),
    ],
    "heapq": [
        ("nlargest(2, <amounts>)", "amounts", "top_two"),
        ("nsmallest(2, <counts>)", "counts", "lowest_two"),
    ],
    "json": [("dumps(<table>)", "label", "as_json")],
    "textwrap": [
        ("shorten(<label>, 12)", "label", "shortened"),
        ('indent(<label>, "> ")', "label", "quoted"),
    ],
    "string": [("capwords(<label>)", "label", "heading")],
    "bisect": [("bisect(sorted(<amounts>), <large>)", "count", "rank")],
    "collections": [("Counter(<label>).most_common(1)", "other", "commonest_letter")],
    "fractions": [("Fraction(<count>, <large>)", "other", "proportion")],
    "decimal": [("Decimal(str(<amount>))", "other", "exact_value")],
    "operator": [("mul(<amount>, <count>)", "amount", "scaled")],
    "re": [(r'sub(r"\s+", "_", <label>)', "label", "identifier")],
    "copy": [("deepcopy(<table>)", "table", "backup")],
    "difflib": [("get_close_matches(<label>, <labels>)", "other", "near_matches")],
    "zlib": [("crc32(<label>.encode())", "other", "checksum")],
    "base64": [("b64encode(<label>.encode())", "other", "encoded")],
    "calendar": [("monthrange(2024, <small>)[1]", "count", "days_in_month")],
    "pprint": [("pformat(<table>)", "label", "listing")],
    "urllib.parse": [
        ("quote(<label>)", "label", "url_part"),
        ("urlencode(<table>)", "label", "query"),
        ("quote_plus(<label>)", "label", "form_value"),
        ("unquote(<label>)", "label", "decoded"),
        ("unquote_plus(<label>)", "label", "plain_text"),
        ('urljoin("/<subject>/", <label>)', "label", "link"),
        ('urlsplit("/<subject>/<small>").path', "label", "path"),
        ('urlparse("/<subject>?page=<small>").query', "label", "query_part"),
        ('parse_qs("page=<small>")', "other", "options"),
        ('parse_qsl("page=<small>")', "other", "option_pairs"),
        ('urldefrag("/<subject>#<record>").fragment', "label", "anchor"),
        ("quote_from_bytes(<label>.encode())", "label", "escaped"),
        ("unquote_to_bytes(<label>)", "other", "raw_bytes"),
        ('urlunsplit(("", "", "/<subject>", "", ""))', "label", "address"),
        ('urlunparse(("", "", "/<record>", "", "", ""))', "label", "location"),
        ('SplitResult("", "", "/<subject>", "", "").geturl()', "label", "index_page"),
        ('DefragResult("/<subject>", "<record>").geturl()', "label", "deep_link"),
    ],
}
_ALIASES = {"statistics": "stats", "operator": "op", "textwrap": "tw", "urllib.parse": "urls"}
_LATE_BECAUSE = ("not needed until now", "imported late to keep start-up quick", "loaded on first use")
_UNUSED_BECAUSE = ("fail here if it is missing", "preloaded for later calls")
_Use = tuple[str, str, str]


def _member(use: _Use) -> str:
    return use[0].partition("(")[0]


def _bind(at: Block, callee: str, use: _Use) -> None:
    call, kind, word = use
    arguments = call[len(_member(use)) :]
    at.bind(Value(callee + fill(at.outside_class(), arguments), kind, word, Role.USE, unread=True))


def _emit(at: Block, text: str, is_usable: bool = True) -> None:
    """An import goes to the top, unless a path puts it in a block. There it says why."""
    script = at.script
    if is_usable and not at.exact:
        lines = script.top.indented(text)
        script.top.planned_imports += tuple(lines)
        script.snippet = script.snippet or lines
    elif at.is_bare and not at.rest:
        at.emit(f"{text}  # noqa: F401 - for those who import this module")
    elif not (is_usable and at.will_be_used()):
        at.emit(f"{text}  # noqa: F401 - {at.rng.choice(_UNUSED_BECAUSE)}")
    else:
        at.emit(text + f"  # {at.rng.choice(_LATE_BECAUSE)}" * (at.parent is not None and script.chance(0.5)))


def _draw(at: Block, options: list[str], count: int) -> list[str]:
    if len(options) < count:
        raise Stuck
    return sorted(at.rng.sample(options[: max(count + 3, 8)] if count < 3 else options, count))


@statement
def import_stmt(at: Block, goal: Goal | None) -> None:
    script = at.script
    count = (script.shape("import_stmt") or ("imported_module",)).count("imported_module")
    shape = script.shape("imported_module") or ()
    modules = [name for name in _LIBRARY if script.is_free(name.partition(".")[0])]
    if shape:
        modules = [name for name in modules if ("." in name) == ("DOTTED_NAME" in shape)]
        modules = [name for name in modules if "as" not in shape or name in _ALIASES]
    listed, is_usable = [], script.odds.allows("attribute")
    for module in _draw(at, modules, count):
        name = script.name(_ALIASES[module] if "as" in shape else module.partition(".")[0], lasting=True)
        listed.append(f"{module} as {name}" if "as" in shape else module)
        if is_usable and at.will_be_used():
            use = at.rng.choice(_LIBRARY[module][:5])
            _bind(at, f"{name if 'as' in shape else module}.{_member(use)}", use)
    _emit(at, "import " + ", ".join(listed), is_usable)


@statement
def from_import(at: Block, goal: Goal | None) -> None:
    script = at.script
    shape = script.shape("from_import") or ("NAME", "imported_name")
    renames = "as" in (script.shape("imported_name") or ())
    count = max(shape.count("imported_name"), 1)
    free = {
        module: {_member(use): use for use in uses if script.is_free(_member(use))}
        for module, uses in _LIBRARY.items()
        if ("." in module) == ("DOTTED_NAME" in shape)
    }
    if "*" in shape:
        _import_all(at, "urllib.parse" if "DOTTED_NAME" in shape else "heapq")
        return
    (module,) = _draw(at, [module for module, uses in free.items() if len(uses) >= count], 1)
    listed = []
    for member in _draw(at, list(free[module]), count):
        use = free[module][member]
        name = script.name(f"get_{use[2]}" if renames else member, lasting=True)
        listed.append(f"{member} as {name}" if renames else member)
        if at.will_be_used():
            _bind(at, name, use)
    names = bracketed("(", listed, ")")
    _emit(at, f"from {module} import {names if len(names) > 66 else ', '.join(listed)}")


def _import_all(at: Block, module: str) -> None:
    script = at.script
    names = __import__(module, fromlist=["*"]).__all__
    if not all(map(script.is_free, names)):
        raise Stuck
    script.definitions.update(names)
    use = _LIBRARY[module][0]
    _bind(at, _member(use), use)
    _emit(at, f"from {module} import *")
