"""Who is calling.

The sign-in feature defines `CurrentUser` and one dependency per role here, on top of
`app.core.cookies.SessionDigest`. Every other feature imports them from this module.
"""
