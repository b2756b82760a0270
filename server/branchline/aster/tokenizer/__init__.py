"""The syntax-aware tokenizer: Goflec (Group-On-First-Leaf-Child-Met), section 3 of the ASTer paper."""

from branchline.aster.tokenizer.decoder import decode
from branchline.aster.tokenizer.encoder import Subtokens, encode
from branchline.aster.tokenizer.names import pool_role

__all__ = ["Subtokens", "decode", "encode", "pool_role"]
