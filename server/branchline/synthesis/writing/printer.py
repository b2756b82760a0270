"""Statements as lines of text, in the file's quotes and indentation, wrapped where they are long."""

import ast
import re
from dataclasses import dataclass

from branchline.pyast.simplification import fits_in_f_string, load

WIDTH = 88
_STRING = r"""(?:'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*")"""
_TOKEN = re.compile(rf"{_STRING}|\b(?:for|if|else|and|or|lambda)\b|[][(){{}},:]|(?<= )\+(?= )")


@dataclass(frozen=True)
class CodeStyle:
    indent: str = "    "
    quote: str = '"'
    ascii_only: bool = False
    """For a file whose encoding may not hold every character."""


def lines_of(statements: list[ast.stmt], style: CodeStyle, margin: str = "") -> list[str]:
    """The lines, without ends. This uses the statements up."""
    module = ast.fix_missing_locations(_Spelling(style, style.quote).visit(ast.Module(statements, [])))
    lines = []
    # `ast.unparse` leaves a blank line before a nested function, and none after it.
    for line in re.sub(r"(?m)^( *)def .*\n(\1 .*\n)+(?=.)", "\\g<0>\n", ast.unparse(module)).split("\n"):
        code = line.lstrip(" ")
        lines += (
            _wrapped(code, margin + style.indent * ((len(line) - len(code)) // 4), style) if code else [""]
        )
    return lines


def literal(value: object, style: CodeStyle) -> str:
    return ast.unparse(_Spelling(style, style.quote).visit(ast.parse(repr(value), mode="eval")))


class _Spelling(ast.NodeTransformer):
    """`ast.unparse` writes a name as it is, so a name can carry text that is spelled our way."""

    def __init__(self, style: CodeStyle, quote: str) -> None:
        self._style, self._quote = style, quote

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        text = node.value
        if not isinstance(text, str):
            return node
        quote = (
            _other(self._quote) if self._quote in text and _other(self._quote) not in text else self._quote
        )
        if (
            re.search(r"\\.", text)
            and self._escaped(text, quote) == text.replace("\\", "\\\\")
            and text[-1] != "\\"
        ):
            return load(f"r{quote}{text}{quote}")
        return load(quote + self._escaped(text, quote) + quote)

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.expr:
        fields = [part.value for part in ast.walk(node) if isinstance(part, ast.FormattedValue)]
        if not all(map(fits_in_f_string, fields)):
            return node
        return load(f"f{self._quote}{self._inside(node)}{self._quote}")

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        self.generic_visit(node)
        node.value = _bare(node.value)
        return node

    def visit_Return(self, node: ast.Return) -> ast.AST:
        self.generic_visit(node)
        node.value = node.value and _bare(node.value)
        return node

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.AST:
        """`ast.unparse` puts needless parentheses around the later operands."""
        self.generic_visit(node)
        node.values = [
            load(ast.unparse(value)) if isinstance(value, ast.Compare | ast.UnaryOp | ast.BinOp) else value
            for value in node.values
        ]
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        if len(node.args) == 1 and not node.keywords and isinstance(node.args[0], ast.GeneratorExp):
            node.args = [load(ast.unparse(node.args[0])[1:-1])]
        return node

    def _inside(self, node: ast.expr) -> str:
        match node:
            case ast.JoinedStr(values):
                return "".join(map(self._inside, values))
            case ast.FormattedValue(value, conversion, spec):
                code = ast.unparse(_Spelling(self._style, _other(self._quote)).visit(value))
                suffix = f"!{chr(conversion)}" if conversion > 0 else ""
                return "{" + code + suffix + (f":{self._inside(spec)}" if spec else "") + "}"
        assert isinstance(node, ast.Constant)
        return self._escaped(str(node.value), self._quote).replace("{", "{{").replace("}", "}}")

    def _escaped(self, text: str, quote: str) -> str:
        spell = ascii if self._style.ascii_only else repr
        return "".join(f"\\{char}" if char == quote else spell(char)[1:-1] for char in text)


def _other(quote: str) -> str:
    return "'" if quote == '"' else '"'


def _bare(node: ast.expr) -> ast.expr:
    return load(ast.unparse(node)[1:-1]) if isinstance(node, ast.Tuple) and len(node.elts) > 1 else node


def _wrapped(code: str, margin: str, style: CodeStyle, bracketed: bool = False) -> list[str]:
    """Open the widest pair of brackets, as formatters do; inside brackets, break between clauses first."""
    if len((margin + code).expandtabs(4)) <= WIDTH or '"""' in code or "'''" in code:
        return [margin + code]
    depth = opened = 0
    pairs: list[tuple[int, int]] = []
    marks: list[re.Match[str]] = []
    for token in _TOKEN.finditer(code):
        if token[0] in "([{":
            opened = opened if depth else token.end()
            depth += 1
        elif token[0] in ")]}":
            depth -= 1
            if depth == 0:
                pairs.append((opened, token.start()))
        elif depth == 0:
            marks.append(token)
    if bracketed and (cuts := _cuts(marks)):
        pieces = [code[start:end].strip() for start, end in zip([0, *cuts], [*cuts, len(code)])]
        return [line for piece in pieces for line in _wrapped(piece, margin, style)]
    head = re.match(r"return |[\w, ]+ = ", code)
    if head and any(mark[0] in ("if", "and", "or", "+") for mark in marks):
        return [
            f"{margin}{head[0]}(",
            *_wrapped(code[head.end() :], margin + style.indent, style, True),
            f"{margin})",
        ]
    start, end = max(pairs, key=lambda pair: pair[1] - pair[0], default=(0, 0))
    if end - start < 12:
        return [margin + code]
    return [
        margin + code[:start],
        *_wrapped(code[start:end], margin + style.indent, style, True),
        margin + code[end:],
    ]


def _cuts(marks: list[re.Match[str]]) -> list[int]:
    """Where to break at the loosest kind of joint that there is."""
    words = [mark[0] for mark in marks]
    if "for" in words:
        return [mark.start() for mark in marks[words.index("for") :] if mark[0] in ("for", "if")]
    if "," in words and "lambda" not in words[: words.index(",")]:
        return [
            mark.end()
            for mark in marks[: words.index("lambda") if "lambda" in words else None]
            if mark[0] == ","
        ]
    for joints in (("if", "else"), ("or",), ("and",), ("+",)):
        if cuts := [mark.start() for mark in marks if mark[0] in joints and mark.start()]:
            return cuts
    return []
