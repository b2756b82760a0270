"""What the programmer wrote besides the examples, as the words that the model reads.

Trained weights depend on how words are split, so this must not change without a new format of weights.
"""

import re
from dataclasses import dataclass
from typing import NamedTuple

DESCRIPTION, NAME, PARAMETER = range(3)
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]{1,15}(?:\.[0-9]{1,15})?")
_FILLER = re.compile(r"an?|and|are|as|be|for|from|function|given|in|is|it|of|or|return|that|the|to")
_NAME_WORDS, _PARAMETER_WORDS, _PARAMETERS = 5, 2, 4


class WordRun(NamedTuple):
    role: int
    parameter: int  # counted from 1; 0 for the name and the description
    words: list[str]


@dataclass(frozen=True)
class TaskText:
    name: str = ""
    parameters: tuple[str, ...] = ()
    description: str = ""

    def runs(self, most_words: int) -> list[WordRun]:
        """The name, the parameters, and as much of the description as there is room for."""
        wanted = [WordRun(NAME, 0, _words(self.name)[:_NAME_WORDS])]
        for number, parameter in enumerate(self.parameters[:_PARAMETERS], 1):
            wanted.append(WordRun(PARAMETER, number, _words(parameter)[:_PARAMETER_WORDS]))
        described = [word for word in _words(self.description[:2000]) if not _FILLER.fullmatch(word)]
        runs = []
        for run in (*wanted, WordRun(DESCRIPTION, 0, described)):
            if words := run.words[:most_words]:
                runs.append(run._replace(words=words))
                most_words -= len(words)
        return runs


def _words(text: str) -> list[str]:
    """In lower case, and without the s of a plural."""
    return [re.sub(r"(?<=..[^s])s$", "", word.lower()) for word in _WORD.findall(text)]
