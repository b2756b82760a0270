from branchline.synthesis.writing.printer import literal

__all__ = ["literal"]
