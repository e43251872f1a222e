"""Work orders, reports, and the agents that carry them out."""
