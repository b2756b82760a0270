"""Functions written from idioms, on realistic inputs."""
