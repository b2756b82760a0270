from branchline.pyast.mutation import variants

__all__ = ["variants"]
