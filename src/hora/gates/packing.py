"""Packing a job for the gate runner. Each holds every landed feature, so a feature is packed only once."""

import copyreg
import io
import pickle
from typing import Any

from hora.spec.model import Feature


class Packer:
    def __init__(self) -> None:
        self._packed: dict[int, tuple[Feature, bytes]] = {}  # Holding the feature keeps its id from being reused.

    def _reduce(self, feature: Feature) -> tuple[Any, ...]:
        if id(feature) not in self._packed:
            self._packed[id(feature)] = feature, pickle.dumps(feature)
        return pickle.loads, (self._packed[id(feature)][1],)

    def pack(self, job: object) -> bytes:
        """What `pickle.loads` reads."""
        pickler = pickle.Pickler(stream := io.BytesIO())
        pickler.dispatch_table = copyreg.dispatch_table | {Feature: self._reduce}
        pickler.dump(job)
        return stream.getvalue()
