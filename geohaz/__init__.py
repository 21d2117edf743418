"""Daily roof-snow hazard and snow-load maps from SNOWPACK output."""

__version__ = "0.2.0.dev0"
