"""Bringing the store up to date with a job's inputs."""
