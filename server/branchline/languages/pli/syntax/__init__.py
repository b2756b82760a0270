"""From PL/I text to parse trees and counts, with error recovery. Start at `reader.py`.

1. `source_area` blanks what lies outside the margins.
2. `splitting` cuts the code at semicolons, and `lexer` turns each statement into a string of token kinds.
3. `statement_parser` parses each distinct string once, by running `lalr` over the `tables`.
4. `blocks` joins the statements into groups: DO with END, IF with ELSE.
"""
