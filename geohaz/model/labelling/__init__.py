"""From accidents to dangerous and safe days."""
