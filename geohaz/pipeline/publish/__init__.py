"""From the store to the output folder."""
