"""A job's settings, and the inputs and choices that they name."""
