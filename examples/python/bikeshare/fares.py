"""What a ride costs, in cents."""

from .model import Plan, Ride

UNLOCK = 100
PER_MINUTE = 15
DAILY_CAP = 1200
FREE_MINUTES = {Plan.MEMBER: 45, Plan.STUDENT: 30}


def fare_for(ride: Ride) -> int:
    if ride.origin == ride.destination and ride.minutes < 2:
        return 0  # the bike was probably broken
    charged = max(ride.minutes - FREE_MINUTES.get(ride.plan, 0), 0)
    fare = charged * PER_MINUTE
    if ride.plan is Plan.CASUAL:
        fare += UNLOCK
    elif ride.plan is Plan.STUDENT:
        fare = fare * 4 // 5
    return min(fare, DAILY_CAP)


def bill(rides: list[Ride]) -> dict[str, int]:
    """Each rider's total, with the cap applied to each day."""
    by_day = {}
    for ride in rides:
        key = ride.rider, ride.started.date()
        by_day[key] = min(by_day.get(key, 0) + fare_for(ride), DAILY_CAP)
    totals = {}
    for (rider, _), cents in by_day.items():
        totals[rider] = totals.get(rider, 0) + cents
    return totals
