"""The errors for what a model service or an account caused. None of them costs a repair attempt."""

from dataclasses import dataclass
from datetime import datetime

from hora.agents.order import ServicePaused, Usage
from hora.base.errors import HoraError


def clock_time(moment: float) -> str:
    return f"{datetime.fromtimestamp(moment).astimezone():%Y-%m-%d %H:%M %Z}"


@dataclass(frozen=True)
class Blame:
    service: str
    said: str  # The client's own words.
    usage: Usage

    def login(self, remedy: str) -> HoraError:
        return HoraError(f"{self.service} did not accept the login ({self.said}). {remedy}")

    def model(self) -> HoraError:
        return HoraError(f"{self.service} does not offer the model ({self.said}). Choose one that your account has.")

    def credit(self) -> ServicePaused:
        return self._pause(f"'s account cannot pay ({self.said})", "once it has credit")

    def rate_limit(self) -> ServicePaused:
        return self._pause(f" is limiting requests ({self.said})", "later, or with fewer lanes")

    def usage_limit(self, resets_at: float | None) -> ServicePaused:
        if not resets_at:
            return self._pause(f"'s usage limit is reached ({self.said})", "after it resets")
        return self._pause("'s usage limit is reached", f"after it resets at {clock_time(resets_at)}", resets_at)

    def outage(self) -> ServicePaused:
        return self._pause(f"'s service is failing or out of reach ({self.said})", "later")

    def _pause(self, what: str, when: str, resets_at: float | None = None) -> ServicePaused:
        message = f"{self.service}{what}. Run `hora` again {when}; finished work is kept."
        return ServicePaused(message, self.usage, resets_at)
