"""The functions that `import geohaz` offers. Each takes a string, a path or the loaded object."""
