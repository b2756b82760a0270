"""From a candidate that fits to the text that a programmer would have written in its place.

`bodies` runs the steps: `pyast` resolves names, simplifies the code and names its variables, `imports` spells
what it uses from other modules, `printer` writes the text, and `edits` puts it in the file. The result is
verified again, so none of these has to be right for every program.
"""
