"""Which seeds are loaded. The prefix of the core's tables leaves the plain names to features."""

from sqlalchemy import String
from sqlalchemy.orm import Mapped, mapped_column

from app.core.db import Base


class LoadedSeed(Base):
    __tablename__ = "core_seeds"

    name: Mapped[str] = mapped_column(String(200), primary_key=True)
