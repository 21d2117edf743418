"""The tables and reports of the model's commands."""
