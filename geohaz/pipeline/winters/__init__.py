"""A job's winters: the one path from its inputs to their maps."""
