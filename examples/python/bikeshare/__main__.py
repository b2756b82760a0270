"""Print the bills for a journal: python -m bikeshare JOURNAL.csv"""

import sys
from collections import Counter

from .fares import bill
from .journal import load


def main(arguments: list[str]) -> int:
    if len(arguments) != 1:
        print(__doc__, file=sys.stderr)
        return 2
    rides = load(arguments[0])
    for rider, cents in sorted(bill(rides).items(), key=lambda item: -item[1]):
        print(f"{rider:<20}{cents / 100:>8.2f}")
    busiest = Counter(ride.origin for ride in rides).most_common(3)
    print("Busiest docks:", ", ".join(name for name, _ in busiest) if busiest else "none")
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
