from app.core.models import Timestamped
from django.db import models


class User(Timestamped):
    email = models.CharField(max_length=254, unique=True)
    name = models.CharField(max_length=80)
    role = models.CharField(max_length=16)
    password_hash = models.CharField(max_length=191)


class Token(Timestamped):
    user = models.ForeignKey(User, on_delete=models.CASCADE)
    digest = models.CharField(max_length=64, unique=True)
    series = models.CharField(max_length=64, db_index=True)
    expires_at = models.DateTimeField()

    class Meta:
        abstract = True


class AccessToken(Token):
    pass


class RefreshToken(Token):
    used_at = models.DateTimeField(null=True, blank=True)
    revoked_at = models.DateTimeField(null=True, blank=True)


class FailedSignIn(Timestamped):
    email_digest = models.CharField(max_length=64, db_index=True)
