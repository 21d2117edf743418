"""The tables and charts of the forecast commands."""
