"""A small bike-sharing scheme: docks, rides, fares and the nightly rebalancing run."""

from .fares import fare_for
from .model import Dock, Ride

__all__ = ["Dock", "Ride", "fare_for"]
