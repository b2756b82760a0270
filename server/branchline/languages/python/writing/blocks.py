"""Filling a block with statements: exactly the planned ones, or a run that is drawn from the profile."""

from __future__ import annotations

from branchline.languages.derivation import DerivationTree, Unwritable
from branchline.languages.python.semantics.feasibility import JUMPS, can_stand
from branchline.languages.python.writing import values as v
from branchline.languages.python.writing.dispatch import STATEMENTS, kind_of
from branchline.languages.python.writing.flow import settle
from branchline.languages.python.writing.scope import DOCSTRING, Block, FunctionSymbol

_DEEPEST = 4
_DEFINITIONS = frozenset({"function_def", "async_function_def", "class_def"})
_SIMPLE = frozenset({"expression_stmt", "assignment", "augmented_assignment", "annotated_assignment"})
_IN_CLASS = frozenset({"assignment", "annotated_assignment", "function_def", "async_function_def"})
_ONLY_IF_PLANNED = frozenset({"nonlocal_stmt", "pass_stmt", "import_stmt", "from_import"})
_CONDITIONAL = frozenset({"if", "elif", "else", "except", "case"})


def nested(parent: Block, clause: str, tree: DerivationTree, function: FunctionSymbol | None = None) -> Block:
    block = Block(parent.section, parent, clause, function)
    block.is_exact = tree.is_goal
    section = parent.section
    if section.is_bare and parent is section.module and not (block.function or parent.assignable(v.INT)):
        # The planned statements of the file may have nothing else to print, delete or add to.
        variable = block.home.declare(v.INT)
        variable.is_unread = False
        block.lines += [*f"{variable.name} = {seed(block)}".split("\n"), f"print({variable.name})"]
    return block


def seed(block: Block) -> str:
    """A computed integer for a bare section, on as many lines as the file lacks."""
    section = block.section
    rows = [f"    {section.literal(v.INT)}," for _ in range(section.padding - 1)]
    section.set(section, padding=0)
    return "\n".join(["sum([", *rows, "])"]) if rows else f"sum({section.literal(v.ROW)})"


def _suits(block: Block, kind: str) -> bool:
    """Whether a programmer would write this kind of statement here, if no plan asked for it."""
    section, clause, parent = block.section, block.clause, block.parent
    assert parent
    if clause == "class":
        return kind in _IN_CLASS or kind == "expression_stmt"
    if kind in _SIMPLE or (kind == "pass_stmt" and clause == "except" and not block.lines):
        return True
    if kind in _ONLY_IF_PLANNED or not can_stand(kind, block.context) or section.is_bare:
        return False
    if kind == "global_stmt":
        return clause == "def" and not (section.style.minimal or block.lines)
    if kind in JUMPS:
        if clause in ("def", "async def"):
            return kind == "return_stmt"
        may_end_parent = all(x.is_last or not x.is_exact for x in parent.outward if x.home is block.home)
        if clause in ("try", "with"):
            return kind == "return_stmt" and may_end_parent and parent.is_last
        is_allowed = clause in _CONDITIONAL and (clause in ("if", "elif", "except") or may_end_parent)
        return is_allowed and (kind != "raise_stmt" or block.function is not None)
    if kind in _DEFINITIONS:
        is_first = clause == "def" and len(block.context) < 5 and not block.functions
        return kind == "function_def" and is_first and section.room > 8
    is_shallow = len(block.context) - len(block.home.context) < _DEEPEST
    return section.room > 0 and is_shallow and (kind != "assert_stmt" or bool(block.function))


def statement(block: Block, tree: DerivationTree, tries: int = 2) -> bool:
    """Adds one statement, unless none of a few shapes can be written."""
    section = block.section
    section.room, section.mentioned = section.room - 1, []
    for _ in range(tries):
        mark, room, section.effort = len(section.journal), section.room, 0
        try:
            lines = STATEMENTS[tree.symbol](block, tree)
            if section.foreign_signs:
                section.check("\n".join(lines))
        except Unwritable:
            section.roll_back(mark)
            block.has_ended, section.room, section.in_field, tree = False, room, 0, tree.fresh()
            continue
        is_definition = tree.symbol in _DEFINITIONS
        if is_definition and block.lines and block.lines[-1]:
            block.lines.append("")
        block.last_start, block.open_set_ups = len(block.lines), 0
        block.lines += lines + [""] * is_definition + block.afterwards * (not block.has_ended)
        block.afterwards = []
        return True
    return False


def _run(block: Block, most: int, is_whole: bool) -> None:
    """Up to `most` statements that the profile decides. Unless `is_whole`, another will follow them."""
    section, rng, function = block.section, block.rng, block.function

    def keep(kind: str) -> bool:
        return _suits(block, kind) and (is_whole or kind not in JUMPS)

    kinds = section.engine.choices.statements(block.context[-1:], rng, keep, most)
    for at, kind in enumerate(kinds):
        block.is_last = is_whole and at == len(kinds) - 1
        if kind == "return_stmt" and block.home is block and function and function.result == v.ACTION:
            break
        tree = section.tree(kind)
        if kind == "assignment" and function and block.home.owner is None and _can_wait(block, tree):
            block.deferred += 1
        elif kind == "expression_stmt" and block.home is block and not block.lines and _is_docstring(block):
            block.lines.append(DOCSTRING)
        elif keep(kind) and not (block.clause == "class" and kind == "expression_stmt"):
            statement(block, tree)
        if block.has_ended or (kind == "pass_stmt" and block.lines) or (section.room < -4 and block.lines):
            break


def _can_wait(block: Block, assignment: DerivationTree) -> bool:
    """A new variable is best assigned when a later statement needs it, since then it is sure to be read."""
    return (block.home is block or not block.is_last) and kind_of(assignment.children[0]) == "NAME"


def _is_docstring(block: Block) -> bool:
    """The profile does not tell first statements from others, so a string gets several chances."""
    section = block.section
    if section.style.minimal or block.clause == "module":
        return False
    return any(kind_of(section.tree("expression", "expression_stmt")) == "constant" for _ in range(4))


def fill(block: Block, tree: DerivationTree | None = None) -> list[str]:
    section, rng = block.section, block.rng
    if tree and tree.is_goal:
        for child in tree.children:
            block.is_last = child is tree.children[-1]
            if block.has_ended or not statement(block, child, tries=8):
                raise Unwritable(child.symbol)
    elif tree and tree.route:
        if section.room > 2 and block.clause in ("def", "async def"):
            _run(block, rng.randint(1, 2), is_whole=False)
        block.is_last = False
        if block.has_ended or not statement(block, tree.children[0]):
            raise Unwritable(tree.children[0].symbol)
        while section.further and block.home is block and not block.function:
            section.room = section.size
            any(statement(block, each.children[0], tries=1) for each in section.further.pop())
        if section.room > 0 and block.clause == "class":
            _run(block, 2, is_whole=True)
    else:
        most = 20 if block.clause == "class" else 12 if block.home is block else 6
        _run(block, max(min(section.room // 2 + 1, most), 1), is_whole=True)
    if not block.is_exact:
        _finish(block)
    if block.clause != "class":
        settle(block)
    while block.lines and not block.lines[-1]:
        block.lines.pop()
    return block.lines


def _finish(block: Block) -> None:
    """A function returns what it computed, and no block stays empty."""
    section, function = block.section, block.function
    block.is_last = True
    if function and block.clause in ("def", "async def") and not block.has_ended and not function.yields:
        has_results = block.unread or block.deferred or block.lines in ([], [DOCSTRING])
        may_return = not function.result and has_results and section.permits("return_stmt")
        if function.result & ~v.ACTION or may_return:
            tree = section.tree("return_stmt")
            tree.fix(("RETURN", "expression"))
            if not statement(block, tree, tries=3):
                raise Unwritable("return_stmt")
    is_function_body = function and block.home is block
    for kind in ("assignment", "expression_stmt", "pass_stmt"):
        if block.lines in ([], [DOCSTRING]) and not (is_function_body and kind == "assignment"):
            statement(block, section.tree(kind))
