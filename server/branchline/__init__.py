"""Grammar coverage, program generation and synthesis from examples."""

__version__ = "0.5.0"
