from branchline.languages.python.syntax.logical_lines import LineScanner as Scanner
from branchline.languages.python.syntax.logical_lines import LocatedLine as Placed

__all__ = ["Placed", "Scanner"]
