"""Git: repositories, benches and merges."""
