"""Writing Python on the derivation engine.

The engine draws each statement's shape from the profile. `dispatch` hands a shape to its writer (`operators`,
`references`, `displays`, `statements`, `compounds`, `patterns`, `definitions`), which gives it types and asks
the `scope` for names. `sections` tries each finished part by running it, and `programs` joins the parts.
"""

from branchline.languages.python.writing.programs import PythonWriter

__all__ = ["PythonWriter"]
