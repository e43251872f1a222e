"""PostgreSQL, for any backend origin that lists it under `databases`."""
