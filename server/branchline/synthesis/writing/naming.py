from branchline.pyast.naming import choose

__all__ = ["choose"]
