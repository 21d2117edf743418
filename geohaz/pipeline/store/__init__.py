"""What was read, when it was delivered, and how far each file was read."""
