from branchline.pyast.meanings import of_value

__all__ = ["of_value"]
