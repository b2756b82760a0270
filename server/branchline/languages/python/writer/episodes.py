"""An episode is one path inside the clauses that it needs, and a print of what it worked out."""

from __future__ import annotations

from branchline.grammar.graph import Path
from branchline.languages.python.semantics.feasibility import can_stand
from branchline.languages.python.syntax.clauses import CLAUSES, FUNCTIONS, LOOPS, SCOPES
from branchline.languages.python.syntax.terminals import spelled

# Importing these registers their statements and rules.
from branchline.languages.python.writer import (  # noqa: F401
    branches,
    definitions,
    displays,
    exceptions,
    imports,
    loops,
    patterns,
    signatures,
)
from branchline.languages.python.writer.blocks import (
    STATEMENTS,
    everyday,
    pursue,
    settle,
    work,
    write_exactly,
)
from branchline.languages.python.writer.data import NUMBERS
from branchline.languages.python.writer.scope import Block, Goal, Role, binds_for_later
from branchline.languages.python.writer.script import Script, Shape
from branchline.languages.python.writer.shapes import HOSTS, write_rule

_ASYNC = frozenset({"async for", "async with", "async_for_stmt", "async_with_stmt"})
_BRANCHES = frozenset({"if", "elif", "else", "case", "except", "try else"})
_CARRIED_BY = {
    "imported_module": "import_stmt",
    "imported_name": "from_import",
    "with_item": "with_stmt",
}
"""Rules whose path the writer of a statement picks up."""
_CLAUSE_OF = {clause.rule: name for name, clause in CLAUSES.items() if clause.rule.endswith("_clause")}
_STAND_INS = {"for": "while", "def": "async def", "if": "case", "except": "except*"}
"""For a clause that the user excluded."""
_AROUND = {
    "break_stmt": ("for", "if"),
    "continue_stmt": ("for", "if"),
    "return_stmt": ("def", "if"),
    "raise_stmt": ("def", "except"),
    "if_stmt": ("for",),
    "match_stmt": ("for",),
    "await_expression": ("async def",),
}


def is_rooted(path: Path) -> bool:
    """Whether it has to start at the top level of a file."""
    return path.context[:1] == ("module",) or (
        path.rule == "from_import" and spelled(path.symbols)[-1] == "*"
    )


def ends_the_program(path: Path) -> bool:
    catchers = {"try", *FUNCTIONS}
    return is_rooted(path) and path.symbols[-1] == "raise_stmt" and catchers.isdisjoint(path.context)


def _or_stand_in(script: Script, clause: str) -> str:
    rule = "try_stmt" if clause == "except" else CLAUSES[clause].rule
    return clause if script.odds.allows(rule) else _STAND_INS.get(clause, clause)


def _surrounded(
    script: Script, clauses: tuple[str, ...], kinds: tuple[str, ...], lean: bool
) -> tuple[str, ...]:
    """Add outer clauses until the statements are valid, and some more so that both sides of a test run."""
    loop, function = _or_stand_in(script, "for"), _or_stand_in(script, "def")
    jumps_in_loop = not {"break_stmt", "continue_stmt"}.isdisjoint(kinds) and LOOPS.isdisjoint(clauses)
    may_vary = not lean and not _BRANCHES.isdisjoint(clauses[:1]) and not binds_for_later(kinds)
    if jumps_in_loop or (may_vary and script.chance(0.7)):
        clauses = (loop, *clauses)
    outer = next((index for index, clause in enumerate(clauses) if clause in SCOPES), len(clauses))
    has_scope = outer < len(clauses)
    if not _ASYNC.isdisjoint(clauses[:outer] + kinds * (not has_scope)):
        clauses = ("async def", *clauses)
    elif not has_scope and ({"return_stmt", "global_stmt"} & {*kinds} or (not lean and script.chance(0.5))):
        clauses = (function, *clauses)
    while "nonlocal_stmt" in kinds and not can_stand("nonlocal_stmt", ("module", *clauses)):
        clauses = (function, *clauses)
    if "raise_stmt" in kinds and {"try", *FUNCTIONS}.isdisjoint(clauses):
        clauses = ("try", *clauses)
    return clauses


def _block_goal(script: Script, path: Path, lean: bool) -> Goal:
    kinds, clauses = path.symbols, path.context
    if is_rooted(path):
        clauses = clauses[1:]
    else:
        if not clauses:  # at depth 0 any will do
            clauses = (
                script.rng.choice(
                    [c for c in ("if", "for") if script.odds.allows(CLAUSES[c].rule)] or ["with"]
                ),
            )
        clauses = _surrounded(script, clauses, kinds, lean)

    def write(at: Block) -> None:
        write_exactly(at, kinds)
        script.snippet = script.snippet or at.statements()

    return Goal(clauses, write, kinds, exact=True)


def _rule_goal(script: Script, path: Path, lean: bool) -> Goal:
    rule, shape = path.rule, spelled(path.symbols)
    kind = _CARRIED_BY.get(rule, rule)
    around: tuple[str, ...] = _AROUND.get(shape[0] if rule == "expression" else rule, ())
    if rule == "comprehension_clause" and "async" in shape:
        around = ("async def",)
    elif rule == "raise_stmt" and shape == ("raise", "expression"):
        around = ("def", "if")
    around = tuple(_or_stand_in(script, clause) for clause in around)
    if rule not in HOSTS:
        script.wanted[rule] = shape

    def write(at: Block) -> None:
        start = len(at.items)
        _write_path(at, kind, shape)
        if not script.snippet:
            script.snippet = at.statements(start)

    if kind not in HOSTS and kind in _CLAUSE_OF:
        inner = Goal((_CLAUSE_OF[kind],), everyday)

        def clause(at: Block) -> None:
            pursue(at, inner)
            script.snippet = script.snippet or at.items[-1][0]

        return Goal(_surrounded(script, (), (), lean), clause)
    is_fixed = "import" in kind or "def" in shape or "class" in shape or "parameter" in rule
    return Goal(around if is_fixed else _surrounded(script, around, (kind,), lean), write, (kind,))


def _write_path(at: Block, rule: str, shape: Shape) -> None:
    if rule in HOSTS:
        write_rule(at, rule, shape)
    else:
        STATEMENTS[rule](at, None)


def _print_something(at: Block) -> None:
    STATEMENTS["expression_stmt"](at, None)


def write_episode(at: Block, path: Path | None, lean: bool = False) -> None:
    """Without a path, it is everyday code. A `lean` one adds nothing that it can do without."""
    script = at.script
    if path is None:
        in_function = (
            not lean and at is script.body and script.odds.allows("function_def") and script.chance(0.6)
        )
        goal = Goal(("def",) * in_function, _print_something if lean else work)
    else:
        goal = (_block_goal if path.rule == "block" else _rule_goal)(script, path, lean)
    at.lean = lean
    script.items.clear()
    at.breaks.append(len(at.items))
    pursue(at, goal)
    if not at.ended:
        settle(at)
    script.wanted.clear()
    for value in at.values:  # what one paragraph added up, the next can build on
        if value.role is Role.RESULT and value.kind in NUMBERS and script.odds.allows("+="):
            value.role, value.samples = Role.DATA, ()
    at.values[:] = [value for value in at.values if value.role is Role.DATA and value.kind != "other"]
    if at is script.body:
        script.variables = {value.text for value in at.values}
