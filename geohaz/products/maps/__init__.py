"""The files of a day's and a winter's folder."""
