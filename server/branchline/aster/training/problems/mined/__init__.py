"""Training problems from real code: the pure functions of installed packages, run on guessed inputs."""
