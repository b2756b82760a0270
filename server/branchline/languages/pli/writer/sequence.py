"""Statement sequences: a planned one inside its chain of clauses, and the ordinary code around it."""

from __future__ import annotations

import re

from branchline.grammar.graph import Context, Path
from branchline.languages.pli.feasibility import BLOCKS, DECLARATIVES
from branchline.languages.pli.writer.composer import Composer

_BRANCHES = ("then", "else", "when", "otherwise")
_COMPOUND = frozenset({"if_stmt", "do_group", "select_group", "begin_block", "on_stmt"})
_REPEATABLE = (
    frozenset(
        "prefix assignment_stmt call_stmt if_stmt do_group select_group begin_block null_stmt signal_stmt put_stmt "
        "display_stmt assert_stmt write_stmt read_stmt get_stmt flush_stmt reinit_stmt delay_stmt iterate_stmt "
        "leave_stmt goto_stmt return_stmt on_stmt revert_stmt".split()
    )
    | DECLARATIVES
)
"""What can be done again in a loop's next pass. A second FREE or DETACH would be a fault."""

_HABITS = {"assignment_stmt": 30, "if_stmt": 22, "do_group": 20, "select_group": 8, "call_stmt": 10}
_HABITS |= {"put_stmt": 6, "read_stmt": 3, "begin_block": 1}
_HABITS |= dict.fromkeys(("write_stmt", "get_stmt", "allocate_stmt", "signal_stmt", "display_stmt"), 0)
"""The statements of ordinary code, and their odds where the workspace gives none."""
_USED_ABOVE = ("procedure", "format_stmt")
"""People put these below their uses, and other declarations above."""


def ordinary(composer: Composer) -> str:
    """A statement that no path asks for."""
    kind = composer.odds.child("block", _HABITS, composer.rng)
    return composer.phrase(f"ordinary_{kind}" if f"ordinary_{kind}" in composer.book.phrases else kind)


def planned(composer: Composer, path: Path, *, external: bool) -> str:
    """Code with a block of exactly the path's statements in its context, and whatever they need further out.

    `external` says that the context starts at a package's own level, from which no label of the caller is seen.
    """
    kinds = path.symbols
    anywhere = ("procedure",) if "entry_stmt" in kinds else ("then", "do", "else", "when")
    inner = list(path.context or [composer.rng.choice(anywhere)])
    chain = _needs(tuple(inner), kinds) + inner
    halts = kinds[-1] in ("stop_stmt", "exit_stmt")
    if halts and not set(chain) & set(_BRANCHES):
        chain.insert(0, "then")
    loop = _last(chain, ("do",)) if kinds[-1] in ("leave_stmt", "iterate_stmt") else None
    untaken = _last(chain, _BRANCHES) if halts else None
    label = composer.scope.new_name("loop", composer.rng) if loop is not None else ""

    parts = composer.parts
    landing = composer.scope.new_name("landing", composer.rng) if "goto_stmt" in kinds else ""
    target = composer.phrase("label_variable", landing) if landing and external else landing
    text = composer.marked(_statements(composer, kinds, label or target))
    if halts:  # It is never carried out, so nothing may rely on it.
        parts["after"] = []
        composer.scope.live = [v for v in composer.scope.live if v.fields.get("setup") in parts["before"]]
    if not set(inner) & BLOCKS and "procedure" not in chain and "on" not in chain:
        parts["after"] += parts["use"]
    if landing:
        parts["after"].insert(0, f"{landing}: {composer.phrase('act')}")

    repeats = _REPEATABLE.issuperset(kinds)
    alone = len(kinds) == 1 and kinds[0] not in _COMPOUND | DECLARATIVES and composer.rng.random() < 0.8
    for index, clause in reversed(list(enumerate(chain))):
        if clause in _BRANCHES:
            unit = text if alone else f"DO; {text} END;"
            text = composer.phrase(f"{'past' if index == untaken else 'in'}_{clause}", unit)
        elif clause == "do":
            head = "repeating_do" if repeats else "single_do"
            named = f"{label}: " if index == loop else ""
            text = f"{named}{composer.phrase(head)} {text} END{f' {label}' if named else ''};"
        elif clause == "procedure":
            hoisted = index <= len(chain) - len(inner)
            text = composer.phrase("in_procedure" if hoisted else "in_nested_procedure", text)
            text += " ".join(parts["entered"])
            parts["entered"] = []
        else:
            text = composer.phrase(
                f"in_{clause}", text if alone and clause == "on" else f"BEGIN; {text} END;"
            )
        alone = False
    return text


def _needs(context: Context, kinds: tuple[str, ...]) -> list[str]:
    """The clauses that must stand around `context` for these statements to be valid."""
    outer = []
    if "resignal_stmt" in kinds and "on" not in context:
        outer.append("on")
    if "return_stmt" in kinds and "procedure" not in context:
        outer.append("procedure")
    if kinds[-1] in ("leave_stmt", "iterate_stmt") and "do" not in context:
        outer.append("do")
    return outer


def _last(chain: list[str], clauses: tuple[str, ...]) -> int:
    return max(index for index, clause in enumerate(chain) if clause in clauses)


def _statements(composer: Composer, kinds: tuple[str, ...], target: str) -> str:
    """What the sequence declares is known only inside it, so its own statements use it where they can."""
    texts = {index: composer.phrase(kind) for index, kind in enumerate(kinds) if kind in _USED_ABOVE}
    uses = composer.parts["use"]
    for index, kind in enumerate(kinds):
        use = next((use for use in uses if _kind_of(use) == kind or kind in _COMPOUND - {"on_stmt"}), None)
        if kind == "prefix":
            texts[index] = composer.phrase("checks" if kinds[index + 1] in _CHECKED else "marker")
        elif use and index not in texts:
            uses.remove(use)
            texts[index] = composer.phrase(f"{kind}_around", use) if kind in _COMPOUND else use
        elif index not in texts:
            texts[index] = composer.phrase(kind, target)
    return " ".join(text for _, text in sorted(texts.items()))


_CHECKED = frozenset({"assignment_stmt", "put_stmt", "get_stmt", "if_stmt", "begin_block", "call_stmt"})


def _kind_of(statement: str) -> str:
    keyword = re.match(r"(PUT|CALL) ", statement)
    return f"{keyword[1].lower()}_stmt" if keyword else "assignment_stmt"
