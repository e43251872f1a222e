"""The HTML report: what a person reads instead of the code."""
