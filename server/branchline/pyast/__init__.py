"""Tools for Python syntax trees, shared by the tokenizer, the training problems and synthesis."""
