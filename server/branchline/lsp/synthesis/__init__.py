"""Writing a Python function from its examples, in the editor."""
