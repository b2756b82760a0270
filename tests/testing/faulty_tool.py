"""Runs a Python program with two planted faults: one at a boundary, and one crash."""

import ast
import sys


class Rewriter(ast.NodeTransformer):
    def visit_Compare(self, node):
        """Meant to turn `a <= b` into `not a > b`, but gets the boundary wrong."""
        self.generic_visit(node)
        if len(node.ops) == 1 and isinstance(node.ops[0], ast.LtE):
            return ast.UnaryOp(ast.Not(), ast.Compare(node.left, [ast.GtE()], node.comparators))
        return node

    def visit_Lambda(self, node):
        raise NotImplementedError("cannot lift this function")


with open(sys.argv[1], encoding="utf-8") as file:
    tree = Rewriter().visit(ast.parse(file.read()))
exec(compile(ast.fix_missing_locations(tree), sys.argv[1], "exec"), {"__name__": "__main__"})
