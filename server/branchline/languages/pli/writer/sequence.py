"""Statement sequences: a planned one inside its chain of clauses, and the ordinary code around it."""

from __future__ import annotations

import re

from branchline.grammar.graph import Context, Path
from branchline.languages.pli.semantics.feasibility import BLOCKS, DECLARATIVES, JUMPS, can_loop
from branchline.languages.pli.writer.composer import Composer

_BRANCHES = ("then", "else", "when", "otherwise")
_SAY_NOTHING = frozenset({"null_stmt", "do_group", "on_stmt", "exec_stmt", "package_exec_stmt", "if_stmt"})
_LOOP_JUMPS = ("leave_stmt", "iterate_stmt")
_HALTS = ("stop_stmt", "exit_stmt")
_COMPOUND = frozenset({"if_stmt", "do_group", "select_group", "begin_block", "on_stmt"})
_IN_A_GROUP = _COMPOUND - {"begin_block"} | DECLARATIVES | {"assert_stmt"}
"""What gets a DO and an END even as the only statement of a clause."""
_ONCE_ONLY = frozenset({
    "allocate_stmt", "free_stmt", "attach_stmt", "detach_stmt", "wait_stmt", "cancel_stmt", "delete_stmt",
    "locate_stmt", "open_stmt", "close_stmt", "release_stmt",
})  # fmt: skip
"""What a loop must not do again: a second FREE or DETACH would be a fault."""

_HABITS = {"assignment_stmt": 30, "if_stmt": 22, "do_group": 20, "select_group": 8, "call_stmt": 10}
_HABITS |= {"put_stmt": 6, "read_stmt": 3, "begin_block": 1}
_HABITS |= dict.fromkeys(("write_stmt", "get_stmt", "allocate_stmt", "signal_stmt", "display_stmt"), 0)
"""The statements of ordinary code, and their odds where the workspace gives none."""
_USED_ABOVE = ("procedure", "format_stmt")
"""People put these below their uses, and other declarations above."""


def ordinary(composer: Composer) -> str:
    """A statement that no path asks for."""
    kind = composer.odds.child("block", _HABITS, composer.rng)
    return composer.fresh_phrase(f"ordinary_{kind}" if f"ordinary_{kind}" in composer.book.phrases else kind)


def planned(composer: Composer, path: Path, *, external: bool) -> str:
    """Code with a block of exactly the path's statements in its context, and what they need further out.

    `external` says that the context starts at a package's own level, where the caller's labels are unknown.
    """
    kinds, parts, scope, rng = path.symbols, composer.parts, composer.scope, composer.rng
    anywhere = ("procedure",) if "entry_stmt" in kinds else ("then", "do", "else", "when")
    context = path.context or (rng.choice(anywhere),)
    outer = _needs(context, kinds)
    loop = scope.new_name("loop", rng) if kinds[-1] in _LOOP_JUMPS and can_loop(context) else ""
    landing = scope.new_name("landing", rng) if kinds[-1] == "goto_stmt" else ""
    target = composer.phrase("label_variable", landing) if landing and external else landing

    phrases = tuple("package_exec_stmt" if external and kind == "exec_stmt" else kind for kind in kinds)
    text = composer.marked(_statements(composer, phrases, loop or target))
    if kinds[-1] in _HALTS:  # It is never carried out, so nothing may rely on it.
        parts["after"] = []
        scope.live = [variable for variable in scope.live if variable.fields.get("setup") in parts["before"]]
    if BLOCKS.isdisjoint((*outer, *context)):
        parts["after"] += parts["use"]
    if landing:
        parts["after"].insert(0, f"{landing}: {composer.phrase('act')}")
    return _enclosed(composer, text, kinds, (*outer, *context), len(outer), loop)


def _enclosed(
    composer: Composer, text: str, kinds: tuple[str, ...], chain: Context, added: int, loop: str
) -> str:
    """`text` in each clause of `chain`, from the innermost. No path fixes the first `added` of them."""
    repeats = _ONCE_ONLY.isdisjoint(kinds)
    untaken = _last(chain, _BRANCHES) if kinds[-1] in _HALTS else None
    is_unit = len(kinds) == 1 and kinds[0] not in _IN_A_GROUP
    is_unit &= kinds[-1] != "leave_stmt" or bool(loop)
    for index, clause in reversed(list(enumerate(chain))):
        if clause in _BRANCHES:
            way = "past" if index == untaken else "in"
            text = composer.phrase(f"{way}_{clause}", text if is_unit else f"DO; {text} END;")
        elif clause == "do":
            head = composer.phrase("repeating_do" if repeats else "single_do")
            named = loop and index == _last(chain, ("do",))
            text = f"{loop}: {head} {text} END {loop};" if named else f"{head} {text} END;"
        elif clause == "procedure":
            text = composer.phrase("in_procedure" if index <= added else "in_nested_procedure", text)
            text += " ".join(composer.parts["entered"] if repeats else ())
            composer.parts["entered"] = []
        elif clause == "on":
            is_bare = is_unit and index == len(chain) - 1 and kinds != ("begin_block",)
            text = composer.phrase("in_on", text if is_bare else f"BEGIN; {text} END;")
        else:
            text = f"BEGIN; {text} END;"
        is_unit = clause == "begin"
    return text


def _needs(context: Context, kinds: tuple[str, ...]) -> list[str]:
    """The clauses that must stand around `context` for these statements to be valid."""
    outer = []
    if "resignal_stmt" in kinds and "on" not in context:
        outer.append("on")
    if "return_stmt" in kinds and "procedure" not in context:
        outer.append("procedure")
    if kinds[-1] in _LOOP_JUMPS and can_loop(context) and "do" not in context:
        outer.append("do")
    if kinds[-1] in _HALTS and set(context).isdisjoint(_BRANCHES):
        outer.append("then")
    return outer


def _last(chain: Context, clauses: tuple[str, ...]) -> int:
    return max(index for index, clause in enumerate(chain) if clause in clauses)


def _statements(composer: Composer, kinds: tuple[str, ...], target: str) -> str:
    """What the sequence declares is known only inside it, so its own statements use it where they can."""
    texts = {index: composer.phrase(kind) for index, kind in enumerate(kinds) if kind in _USED_ABOVE}
    uses = composer.parts["use"]
    for index, kind in enumerate(kinds):
        use = next((use for use in uses if _can_carry(kind, use)), None)
        if kind == "prefix":
            texts[index] = _prefix(composer, kinds[index + 1])
        elif use and index not in texts:
            uses.remove(use)
            texts[index] = composer.phrase(f"{kind}_around", use) if kind != _kind_of(use) else use
        elif index not in texts:
            texts[index] = composer.phrase(kind, target)
    return " ".join(text for _, text in sorted(texts.items()))


def _prefix(composer: Composer, kind: str) -> str:
    """A condition prefix where the statement could raise one, and else a label that says what it does."""
    if f"checks_{kind}" in composer.book.phrases:
        return composer.phrase(f"checks_{kind}")
    if kind in JUMPS:
        return composer.scope.new_name("way_out", composer.rng) + ":"
    verb = "" if kind in _SAY_NOTHING else kind.split("_")[0]
    return composer.scope.new_name("step", composer.rng, verb) + ":"


def _can_carry(kind: str, use: str) -> bool:
    """Whether a statement of that kind can be `use`, or hold it. A remote format cannot leave its block."""
    if kind == "begin_block":
        return "(R(" not in use
    return kind == _kind_of(use) or kind in _COMPOUND - {"on_stmt"}


def _kind_of(statement: str) -> str:
    if statement.startswith("BEGIN"):
        return "begin_block"
    keyword = re.match(r"(PUT|CALL) ", statement)
    return f"{keyword[1].lower()}_stmt" if keyword else "assignment_stmt"
