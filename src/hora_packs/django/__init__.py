"""The Django and GraphQL backend: handbook, boilerplate and skills."""
