"""A Python-to-Python compiler with two faults, for `branchline test` to find. It runs what it wrote."""

import ast
import sys


class Rewriter(ast.NodeTransformer):
    def visit_BinOp(self, node):
        """Takes whole-number division for the ordinary kind."""
        self.generic_visit(node)
        if isinstance(node.op, ast.FloorDiv):
            node.op = ast.Div()
        return node

    def visit_IfExp(self, node):
        raise NotImplementedError("cannot lower this expression")


with open(sys.argv[1], encoding="utf-8") as file:
    tree = Rewriter().visit(ast.parse(file.read()))
exec(compile(ast.fix_missing_locations(tree), sys.argv[1], "exec"), {"__name__": "__main__"})
