from branchline.languages.python.syntax.parser import FILE_NAME, explain, parse
from branchline.languages.python.syntax.parser import ParseFailure as Fault
from branchline.languages.python.syntax.parser import normalize as plain

__all__ = ["FILE_NAME", "Fault", "explain", "parse", "plain"]
