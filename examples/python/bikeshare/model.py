"""Docks and rides."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum
from math import hypot


class Plan(Enum):
    CASUAL = "casual"
    MEMBER = "member"
    STUDENT = "student"


class DockFull(Exception):
    """There is no free slot for a returned bike."""


@dataclass
class Dock:
    name: str
    position: tuple[float, float]
    slots: int
    bikes: list[str] = field(default_factory=list)

    @property
    def free_slots(self) -> int:
        return self.slots - len(self.bikes)

    def distance_to(self, other: "Dock") -> float:
        (x, y), (other_x, other_y) = self.position, other.position
        return hypot(other_x - x, other_y - y)

    def take(self) -> str | None:
        if not self.bikes:
            return None
        return self.bikes.pop(0)

    def give_back(self, bike: str) -> None:
        if self.free_slots <= 0:
            raise DockFull(f"{self.name} has no free slot for {bike}")
        self.bikes.append(bike)


@dataclass(frozen=True)
class Ride:
    rider: str
    plan: Plan
    origin: str
    destination: str
    started: datetime
    ended: datetime

    @property
    def minutes(self) -> int:
        seconds = (self.ended - self.started).total_seconds()
        return -int(-seconds // 60)
