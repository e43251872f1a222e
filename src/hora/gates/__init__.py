"""One check a file: a commit and the spec in, evidence out."""
