"""Who is calling.

The sign-in feature defines the guards here: `signed_in`, and one for each role. A guard takes the request's
`Context`, and returns the caller or raises a refusal. Every other feature imports them from this module.
"""
