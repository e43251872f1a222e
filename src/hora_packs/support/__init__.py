"""Skills for specifying, reviewing and explaining."""
