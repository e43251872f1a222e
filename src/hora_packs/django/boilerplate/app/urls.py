"""The server's only two addresses. Features add operations, never URLs."""

from django.urls import path

from app.core import views
from app.schema import schema

urlpatterns = [
    path("api/health", views.health),
    path("api/graphql", views.graphql, {"schema": schema}),
]
