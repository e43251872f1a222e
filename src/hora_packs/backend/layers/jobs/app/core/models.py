"""The job queue's table."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON, Index, String, Text
from sqlalchemy.orm import Mapped, mapped_column

from app.core.db import Base


class QueuedJob(Base):
    __tablename__ = "core_jobs"
    __table_args__ = (Index("ix_core_jobs_due", "state", "run_at"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(String(200))
    payload: Mapped[dict[str, Any]] = mapped_column(JSON)
    key: Mapped[str | None] = mapped_column(String(300), unique=True)
    state: Mapped[str] = mapped_column(String(10), default="pending")  # Then "done" or "failed".
    attempts: Mapped[int] = mapped_column(default=0)
    run_at: Mapped[datetime]
    error: Mapped[str | None] = mapped_column(Text)
