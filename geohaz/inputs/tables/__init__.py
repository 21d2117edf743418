"""The one table reader."""
