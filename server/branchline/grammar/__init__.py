"""Grammar rules as regular expressions, and their unfolded graphs."""
