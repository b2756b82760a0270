"""Parts of the model's candidates, as terms for the search to build on."""

import ast
import copy
from collections.abc import Iterator, Sequence

from branchline.execution.examples import Example
from branchline.execution.operators import is_small
from branchline.pyast.bindings import free_names, names_in, rename
from branchline.synthesis.information import ConstantPrices
from branchline.synthesis.search.metering import NAMES, metered
from branchline.synthesis.search.terms import Term, key_of

_STEPS = 3000
_WORTH_KEEPING = (ast.Call, ast.Subscript, ast.BinOp, ast.Compare, ast.BoolOp, ast.ListComp, ast.DictComp)


class Fragments:
    """Collects fragments as candidates arrive. One that several candidates share is cheaper."""

    def __init__(self, parameters: list[str], prices: ConstantPrices) -> None:
        self._parameters, self._prices = parameters, prices
        self._counts: dict[str, int] = {}
        self._costs: dict[str, int] = {}

    def __len__(self) -> int:
        return len(self._counts)

    def add(self, source: str) -> None:
        try:
            function = ast.parse(source).body[-1]
        except (SyntaxError, IndexError, ValueError, RecursionError):
            return
        if not isinstance(function, ast.FunctionDef) or len(function.args.args) != len(self._parameters):
            return
        if "$" in source:  # it would read as a hole
            return
        names = dict(zip((arg.arg for arg in function.args.args), self._parameters))
        for node in ast.walk(function):
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                names.setdefault(node.id, f"local{len(names)}")
            elif isinstance(node, ast.arg):
                names.setdefault(node.arg, f"local{len(names)}")
        rename(function, names)
        for template, part in dict(self._parts(function.body)).items():
            self._counts[template] = self._counts.get(template, 0) + 1
            if template not in self._costs:
                self._costs[template] = round(self._prices.length(part).total) + 1

    def _parts(self, body: list[ast.stmt]) -> Iterator[tuple[str, ast.AST]]:
        whole = ast.Module(body, [])
        *steps, last = body
        loops = any(isinstance(step, ast.For | ast.While) for step in steps)
        exits = sum(isinstance(node, ast.Return | ast.FunctionDef) for node in ast.walk(whole))
        if loops and exits == 1 and isinstance(last, ast.Return) and last.value and self._is_closed(whole):
            yield f"{ast.unparse(ast.Module(steps, []))}\n$r = {ast.unparse(last.value)}", whole
        inliner = _Inliner()
        for statement in body:
            statement = inliner.visit(copy.deepcopy(statement))
            for node in ast.walk(statement):
                if isinstance(node, _WORTH_KEEPING) and self._is_closed(node):
                    yield ast.unparse(node), node
            match statement:
                case ast.Assign([ast.Name(name)], value):
                    inliner.values[name] = value

    def _is_closed(self, node: ast.AST) -> bool:
        parameters = set(self._parameters)
        return not parameters.isdisjoint(names_in(node)) and free_names(node) - NAMES.keys() <= parameters

    def terms(self, examples: Sequence[Example], most: int) -> dict[Term, int]:
        """The commonest fragments that run on every example, each with the discount in its cost."""
        terms: dict[bytes, tuple[Term, int]] = {}
        ranked = sorted(
            self._counts, key=lambda template: self._costs[template] / self._counts[template] ** 0.5
        )
        for place, template in enumerate(ranked[:most]):
            lines = f"{template}\nreturn $r" if "\n" in template else f"return {template}"
            try:
                run = metered(self._parameters, lines.replace("$r", "result").splitlines(), _STEPS)
                values = [run(*example.args) for example in examples]
                key = key_of(values)
            except Exception:
                continue
            if all(is_small(value) for value in values) and b" at 0x" not in key and len(key) < 20_000:
                full = self._costs[template]
                cost = min(full, 3 + (place // 15).bit_length())
                terms.setdefault(key, (Term(template, (), cost, values), full - cost))
        return dict(terms.values())


class _Inliner(ast.NodeTransformer):
    def __init__(self) -> None:
        self.values: dict[str, ast.expr] = {}

    def visit_Name(self, node: ast.Name) -> ast.expr:
        value = self.values.get(node.id) if isinstance(node.ctx, ast.Load) else None
        return value if value and sum(1 for _ in ast.walk(value)) < 150 else node
