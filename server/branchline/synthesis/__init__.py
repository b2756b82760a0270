"""From examples to a verified, readable Python function."""
