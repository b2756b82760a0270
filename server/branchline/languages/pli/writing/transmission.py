"""Input and output. The options are drawn first, and the file is then declared to suit them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from itertools import product

from branchline.languages.derivation import DerivationTree, Unwritable
from branchline.languages.pli.writing.composer import Composer, ProgramKind
from branchline.languages.pli.writing.expansion import WRITERS, fill, registered, spell, write
from branchline.languages.pli.writing.values import value

_LEGAL = {
    "read_stmt": {
        "records_in": "file_option into_option|set_option|ignore_option?",
        "master": "file_option into_option|set_option key_option|keyto_option",
    },
    "write_stmt": {
        "records_out": "file_option from_option",
        "master": "file_option from_option keyfrom_option",
        "keyed_out": "file_option from_option keyto_option",
    },
    "rewrite_stmt": {
        "positioned": "file_option from_option?",
        "master": "file_option from_option key_option",
    },
    "locate_stmt": {
        "buffered_out": "file_option set_option?",
        "keyed_out": "file_option set_option? keyfrom_option",
    },
    "get_stmt": {
        "text_in": "file_option? skip_option? LIST|DATA|EDIT? COPY?",
        "text_in2": "input_list file_option? skip_option?",
        "": "STRING LIST|DATA|EDIT",
    },
    "put_stmt": {
        "report": "file_option? skip_option|PAGE|LINE? LIST|DATA|EDIT?",
        "report2": "file_option? PAGE LINE LIST|DATA|EDIT?",
        "report3": "output_list file_option? skip_option?",
        "": "STRING LIST|DATA|EDIT",
    },
    "opening": {
        "+report": "file_option STREAM? OUTPUT? PRINT? LINESIZE? PAGESIZE? title_option?",
        "+direct": "file_option RECORD? UPDATE? DIRECT? KEYED? title_option?",
        "+records_in": "file_option RECORD? INPUT? SEQUENTIAL? BUFFERED|UNBUFFERED? title_option?",
    },
}
"""For each statement and kind of file, the options that go together. `|` is a choice, and `?` optional."""
_DATA_LISTS = {"LIST", "DATA", "EDIT"}
_FORMATS = {"number": "F({9-12},2)", "text": "A", "flag": "B"}
_INPUT_FORMATS = {"count": "F(5)", "amount": "F(8,2)", "field": "A(20)"}


@cache
def _combinations(rule: str) -> dict[tuple[str, ...], str]:
    found: dict[tuple[str, ...], str] = {}
    for kind, pattern in _LEGAL[rule].items():
        slots = [[*slot.rstrip("?").split("|"), *[""] * slot.endswith("?")] for slot in pattern.split()]
        found |= {tuple(filter(None, options)): kind for options in product(*slots)}
    return {
        options: kind
        for options, kind in found.items()
        if options and ("COPY" not in options or _DATA_LISTS & set(options))
    }


def _options(composer: Composer, tree: DerivationTree, rule: str) -> tuple[list[DerivationTree], str]:
    """A legal combination, as the profile draws it if that is one, and the kind of file that it needs."""
    legal = _combinations(tree.symbol)
    drawn = tuple(option.children[0].symbol for option in tree.all(rule))
    planned = {option.symbols[0] for option in tree.all(rule) if option.route}
    same = [options for options in legal if sorted(options) == sorted(drawn)]
    if not same:
        permitted = {symbols[0] for symbols in composer.choices.productions.basis(rule)}
        same = [
            options
            for options in legal
            if planned <= set(options)
            and set(options) <= permitted
            and (len(options) == len(drawn) if tree.is_goal else len(options) >= min(2, len(drawn)))
            and not (composer.style.runnable and {"file_option", "STRING"} & (set(options) - planned))
        ]
        same = [options for options in same if len(options) <= len(same and min(same, key=len)) + 1]
    if not same:
        raise Unwritable("these options do not go together")
    chosen = composer.rng.choice(same)
    present = {
        option.symbols[0]: option for option in sorted(tree.all(rule), key=lambda each: bool(each.route))
    }
    options = [present.get(first) or composer.tree(rule, tree.symbol) for first in chosen]
    for option, first in zip(options, chosen):
        option.expand(lambda symbols, first=first: symbols[0] == first)  # type: ignore[misc]
    return options, legal[chosen]


@registered(WRITERS, *_LEGAL)
def _transmission(composer: Composer, tree: DerivationTree) -> str:
    rule = "open_option" if tree.symbol == "opening" else tree.symbol.replace("_stmt", "_option")
    if composer.kind is ProgramKind.TRANSACTION and not (tree.route or composer.position.exact):
        raise Unwritable("a transaction has no files")
    options, kind = _options(composer, tree, rule)
    head = [write(composer, child) for child in tree.children[:1] if child.is_terminal]
    if tree.symbol == "locate_stmt":
        head.append(fill(composer, "{card}"))
    texts = [
        fill(composer, f"FILE({{{kind}}})") if option.child("file_option") else write(composer, option)
        for option in options
    ]
    return " ".join([*head, *texts]) + ";" * (tree.symbol != "opening")


def _items(listed: DerivationTree) -> Sequence[DerivationTree]:
    """The items of a data list, none of them a repetition."""
    if not listed.route:
        listed.expand(lambda symbols: len(symbols) <= 9)
    items = [child for child in listed.children if not child.is_terminal]
    return [item.expand(lambda symbols: len(symbols) == 1)[0] for item in items]


@registered(WRITERS, "put_option")
def _put_option(composer: Composer, tree: DerivationTree) -> str:
    if tree.child("DATA"):
        if len(tree.route) > 1 or not (tree.child("output_list") or tree.route):
            raise Unwritable("DATA takes names alone")
        return spell(composer, tree, output_list=fill(composer, "({name})"))
    return spell(
        composer,
        tree,
        target=fill(composer, "{=line}") if tree.child("target") else (),
        **_line(composer, tree),
    )


def _line(composer: Composer, tree: DerivationTree) -> dict[str, str]:
    return {"expression": fill(composer, "{2-20}")} if tree.child("LINE") and len(tree.route) < 2 else {}


@registered(WRITERS, "output_list")
def _output_list(composer: Composer, tree: DerivationTree) -> str:
    return spell(composer, tree, output_item=[value(composer, item).text for item in _items(tree)])


@registered(WRITERS, "edited_output")
def _edited_output(composer: Composer, tree: DerivationTree) -> str:
    values = [value(composer, item) for item in _items(tree.children[0])]
    formats = ", ".join(fill(composer, _FORMATS.get(each.category, "A")) for each in values)
    return f"({', '.join(each.text for each in values)}) ({formats})"


def _inputs(composer: Composer, listed: DerivationTree) -> list[str]:
    if len(listed.route) > 1:
        raise Unwritable("its items are plain names")
    return [composer.rng.choice(list(_INPUT_FORMATS)) for _ in _items(listed)]


@registered(WRITERS, "input_list")
def _input_list(composer: Composer, tree: DerivationTree) -> str:
    return spell(
        composer, tree, input_item=[fill(composer, f"{{={kind}}}") for kind in _inputs(composer, tree)]
    )


@registered(WRITERS, "edited_input")
def _edited_input(composer: Composer, tree: DerivationTree) -> str:
    kinds = _inputs(composer, tree.children[0])
    names = ", ".join(fill(composer, f"{{={kind}}}") for kind in kinds)
    return f"({names}) ({', '.join(_INPUT_FORMATS[kind] for kind in kinds)})"
