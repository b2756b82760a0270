"""Writing Python on the derivation engine.

The engine draws each statement's shape from the profile. `dispatch` hands a shape to its writer (`operators`,
`references`, `calls`, `displays`, `assignments`, `statements`, `compounds`, `patterns`, `definitions`), which
gives it types and asks the `scope` for names. `flow` sees that every value is used. `sections` tries each
finished part by running it, `programs` chooses the parts, and `layout` joins them.
"""

from branchline.languages.python.writing.programs import PythonWriter

__all__ = ["PythonWriter"]
