from branchline.languages.python.syntax.chunking import CONTINUATIONS

__all__ = ["CONTINUATIONS"]
