"""Measuring skill on held-out days."""
