"""Published problems and their solutions, on guessed inputs."""
