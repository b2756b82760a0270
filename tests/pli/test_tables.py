"""The shipped tables are those of the grammar, and a changed grammar does not use them."""

import gzip
import json
import os
import subprocess
import sys

from branchline.grammar.rules import read_grammar
from branchline.languages.pli.syntax import table_builder, table_inputs
from tests.pli.reading import PLI


def test_the_shipped_tables_are_up_to_date():
    is_current = json.loads(gzip.decompress(table_inputs.SHIPPED_FILE.read_bytes())) == table_builder.build()
    assert is_current, f"run: python -m {table_builder.__name__}"
    assert PLI.syntax == read_grammar(table_inputs.grammar_texts()[0])


def test_the_first_reading_needs_no_lark_but_a_changed_grammar_is_followed(tmp_path):
    script = """
import sys
from branchline import languages
from branchline.languages.pli.syntax import table_inputs
from branchline.settings import SourceFormat
if sys.argv[1:]:
    grammar, additions = table_inputs.grammar_texts()
    table_inputs.grammar_texts = lambda: (grammar.replace('"STOP"i ";"', '"STOP"i "NOW"i? ";"'), additions)
pli = languages.load("pli")
errors = pli.read(" STOP NOW;", SourceFormat()).errors
print(len(errors), "NOW" in pli.grammar.terminals, "lark" in sys.modules)
"""
    environment = {**os.environ, "BRANCHLINE_CACHE": str(tmp_path)}
    answers = [
        subprocess.check_output([sys.executable, "-c", script, *more], env=environment, text=True).split()
        for more in ([], ["changed"])
    ]
    assert answers == [["1", "False", "False"], ["0", "True", "True"]]
