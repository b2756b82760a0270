"""An LLM that the user set. It is sent the signature, the docstring and the examples, and nothing else."""

import ast
from collections.abc import Iterator

from branchline.execution.allowlist import MODULES
from branchline.llm import Chat, Endpoint
from branchline.llm.answers import ChatAnswer
from branchline.settings import Settings
from branchline.synthesis.proposers import Candidate, Job
from branchline.synthesis.reading.file_scope import without_annotations
from branchline.synthesis.reading.prose import parsed
from branchline.synthesis.reading.request import Request

_TEMPERATURES = (0.0, 0.7, 0.9)
_MOST_EXAMPLES = 32
_MATCH = 0.7
"""An LLM that has read the name and the docstring is believed like an idiom that matches them well."""


class ChatProposer:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def warm(self, wait: bool) -> None:
        """Nothing is loaded or sent until the user asks."""

    def propose(self, job: Job) -> Iterator[list[Candidate]]:
        request, endpoint = job.request, Endpoint.named_in(self._settings)
        assert endpoint
        chat = Chat(endpoint, timeout=job.seconds_left + 0.5, retries=1, cancel=job.over)
        for seed, temperature in enumerate(_TEMPERATURES):
            if job.seconds_left:
                answer = chat.ask(
                    [{"role": "user", "content": prompt(request)}], seed=seed, temperature=temperature
                )
                source = _as_program(answer, request.stub.name) if request.stub else answer.code
                yield [Candidate(source, "llm", endpoint.model, match=_MATCH if request.header.words else 0)]

    def close(self) -> None:
        pass


def prompt(request: Request) -> str:
    examples, stub = request.examples[:_MOST_EXAMPLES], request.stub
    if stub:
        annotated = {
            arg.arg: ast.unparse(arg) for arg in ast.walk(stub.node.args) if isinstance(arg, ast.arg)
        }
        returns = f" -> {ast.unparse(stub.node.returns)}" if stub.node.returns else ""
        lines = [f"def {stub.name}({', '.join(annotated[name] for name in stub.parameters)}){returns}:"]
        lines += [f"    {ast.get_docstring(stub.node) or request.header.description!r}", ""]
        for each in examples:
            call, output = f"{stub.name}({repr(list(each.example.args))[1:-1]})", each.example.output
            lines.append(f"assert {call} == {output!r}" if each.gives_value else f"# {call}: {output!r}")
        task = "Write this Python function so that the examples hold"
    else:
        lines = [f"# {request.header.description!r}"] if request.header.description else []
        lines += [f"# input {each.example.args[0]!r} prints {each.example.output!r}" for each in examples]
        task = "Write a Python script that reads standard input and prints as shown"
    return (
        f"{task}, by the general rule and not by listing the cases. Answer with one code block and no tests. "
        f"Import nothing but {', '.join(MODULES)}.\n\n```python\n" + "\n".join(lines) + "\n```"
    )


def _as_program(answer: ChatAnswer, name: str) -> str:
    """The answer's definitions with the wanted one last, without trial calls or the user's annotations."""
    statements = [
        without_annotations(node) if isinstance(node, ast.FunctionDef) else node
        for node in parsed(answer.code_defining(name)) or ()
        if not isinstance(node, ast.Expr | ast.Assert | ast.If | ast.For)
    ]
    statements.sort(key=lambda node: isinstance(node, ast.FunctionDef) and node.name == name)
    return ast.unparse(ast.Module(statements, []))
