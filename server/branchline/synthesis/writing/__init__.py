"""From a candidate that fits to the text that a programmer would have written in its place.

`bodies` runs the steps: `pyast` resolves names and simplifies the code, `naming` and `imports` choose the
names, `printer` writes the text, and `edits` puts it in the file. The result is verified again, so none of
these has to be right for every program.
"""
