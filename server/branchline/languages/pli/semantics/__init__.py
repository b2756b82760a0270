"""What PL/I text means: its symbol table, the types of its expressions, and the checker."""
