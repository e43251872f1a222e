"""Reading and writing `.hora/`."""
