"""ASTer: the syntax-aware tokenizer, the model, its training and its server."""
