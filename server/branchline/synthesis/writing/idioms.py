from branchline.pyast.simplification import call

__all__ = ["call"]
