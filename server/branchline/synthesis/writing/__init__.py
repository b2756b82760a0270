"""From a candidate that fits to the text that a programmer would have written in its place.

`scopes` makes every name unambiguous; `idioms` and `steps` reshape the code; `naming` and `imports` choose
the names; `layout` writes it out; `edits` puts it in the file. The result is verified again, so none of
these has to be right for every program.
"""
