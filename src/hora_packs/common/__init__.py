"""Skills that hold for any stack."""
