"""From planned paths to checked snippets, whole programs and data sets."""
