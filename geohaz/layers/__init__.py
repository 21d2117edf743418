"""What is mapped, and how a cube gets its values and levels."""
