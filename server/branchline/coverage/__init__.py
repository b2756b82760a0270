"""What a body of code covers: the index, the coverage graph and path planning."""
