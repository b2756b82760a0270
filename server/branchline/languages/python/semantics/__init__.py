"""What a Python program means: its dialect, which constructs can stand where, and the checker."""
