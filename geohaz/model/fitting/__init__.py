"""Fitting and choosing estimators."""
