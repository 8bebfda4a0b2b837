"""The output formats of a picture: a matplotlib figure, TikZ and DOT."""
