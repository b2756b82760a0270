"""Writing `match`. The first pattern, or the planned one, decides the type of the subject."""

from __future__ import annotations

from branchline.languages.derivation import DerivationTree
from branchline.languages.python.writing import values as v
from branchline.languages.python.writing.blocks import fill, nested
from branchline.languages.python.writing.dispatch import (
    atom,
    condition,
    kind_of,
    usual,
    usual_kind,
    varying,
    writes,
)
from branchline.languages.python.writing.scope import Block, indented

_SUBJECTS = {"sequence_pattern": v.ROW, "mapping_pattern": v.TABLE, "class_pattern": v.OTHER}
_KINDS = {type_: kind for kind, type_ in _SUBJECTS.items()}
_IRREFUTABLE = ("capture_pattern", "wildcard_pattern")
_FEWEST_FIELDS = 3


class _Patterns:
    """The patterns of one statement. Class patterns match a named tuple with as many fields as they need."""

    def __init__(self, block: Block) -> None:
        self.block, self.section = block, block.section
        self.fields: list[str] = []
        self.name = ""
        self._numbers = iter(range(block.rng.randint(0, 2), 10_000))

    def write(self, tree: DerivationTree, type_: int, *also: str, may_bind: bool = True) -> str:
        """Unless planned, it is the usual kind of pattern for `type_`, or one of `also`."""
        also = tuple(kind for kind in also if may_bind or kind == "wildcard_pattern")
        kind = usual_kind(tree, _KINDS.get(type_, "literal_pattern"), *also)
        (node,) = tree.children
        usual(node, lambda children: len(children) < 9 and (may_bind or "DOUBLE_STAR" not in children))
        block, section = self.block, self.section

        def inner(part: DerivationTree) -> str:
            return self.write(part, v.INT, *_IRREFUTABLE, may_bind=may_bind)

        match kind:
            case "literal_pattern" if node.route and node.symbols != ("expression",):
                return node.symbols[0].title()
            case "literal_pattern":
                return str(next(self._numbers))
            case "value_pattern":
                return f"{section.require('calendar')}.{section.rng.choice(('MONDAY', 'FRIDAY', 'SUNDAY'))}"
            case "capture_pattern":
                return block.declare(type_).name
            case "star_pattern":
                return "*" + (block.declare(v.LIST, "rest").name if "NAME" in node.symbols else "_")
            case "sequence_pattern":
                return f"[{', '.join(map(inner, node.all('pattern')))}]"
            case "mapping_pattern":
                keys = (*section.words.keys, *section.words.subject.counts, *section.words.subject.amounts)
                texts = [f'"{key}": {inner(x.children[2])}' for key, x in zip(keys, node.all("key_pattern"))]
                rest = [f"**{block.declare(v.DICT, 'others').name}"] if "DOUBLE_STAR" in node.symbols else []
                return "{" + ", ".join(texts + rest) + "}"
            case "class_pattern":
                parts = node.all("pattern", "keyword_pattern")
                self._need_fields(len(parts))
                texts = [
                    inner(part) if part.symbol == "pattern" else f"{field}={inner(part.children[2])}"
                    for field, part in zip(self.fields, parts)
                ]
                return f"{self.name}({', '.join(texts)})"
            case "or_pattern":
                return " | ".join(self.write(part, type_, may_bind=False) for part in node.all("pattern"))
            case "as_pattern":
                text = self.write(node.children[0], type_, may_bind=may_bind)
                return f"{text} as {block.declare(type_).name}"
        return "_"

    def _need_fields(self, count: int) -> None:
        section = self.section
        self.name = self.name or section.claim(section.words.class_name(section.is_taken, "Entry")[0])
        while len(self.fields) < max(count, _FEWEST_FIELDS):
            self.fields.append(section.words.variable(v.INT, self.fields.__contains__))


@writes("match_stmt")
def match_stmt(block: Block, tree: DerivationTree) -> list[str]:
    section, cases = block.section, tree.all("case_clause")
    lead = next((each for each in cases if each.route), cases[0]).children[1]
    planned = [step.children[0] for step in lead.route if step.rule == "pattern"]
    type_ = next((_SUBJECTS[kind] for kind in planned if kind in _SUBJECTS), 0)
    type_ = type_ or (v.INT if lead.route or section.is_bare else _SUBJECTS.get(kind_of(lead), v.INT))
    subject = atom(block, v.INT) if type_ == v.OTHER else varying(block, tree.children[1], type_).at()
    patterns, lines, ends = _Patterns(block), [], []
    for case in cases:
        patterns.block = inner = nested(block, "case", case.children[-1])
        is_last, guard = case is cases[-1], case.child("expression")
        also = _IRREFUTABLE if is_last and (cases[1:] or section.is_bare) else ()
        text = patterns.write(case.children[1], type_, "or_pattern", *also)
        is_total = case.children[1].symbols[0] in _IRREFUTABLE
        if guard or (is_total and not is_last):
            was_exact, inner.is_exact = inner.is_exact, True  # a set-up for the guard cannot go after it
            text += f" if {condition(inner, guard or section.tree('expression', 'case_clause.guard'))}"
            inner.is_exact = was_exact
        lines += indented(f"case {text}:", fill(inner, case.children[-1]))
        ends.append(inner.has_ended)
    if patterns.name:
        name, fields = patterns.name, " ".join(patterns.fields)
        section.require("collections")
        section.add(section.constants, f'{name} = collections.namedtuple("{name}", "{fields}")')
        if type_ == v.OTHER:
            others = [section.literal(v.INT) for _ in patterns.fields[1:]]
            subject = f"{name}({', '.join([subject, *others])})"
    block.has_ended = all(ends) and is_total
    return indented(f"match {subject}:", lines)
