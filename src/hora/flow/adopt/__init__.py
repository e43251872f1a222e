"""`hora adopt`: `wrapping` surrounds existing repositories, and `drafting` gets them a proven, approved handbook."""
