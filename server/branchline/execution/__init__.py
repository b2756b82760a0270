"""Running untrusted Python on examples, and the table of operators."""
