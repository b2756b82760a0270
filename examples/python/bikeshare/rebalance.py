"""Planning the van's moves, so that every dock starts the day about half full."""

from .model import Dock


def surplus(dock: Dock) -> int:
    return len(dock.bikes) - dock.slots // 2


def plan_moves(docks: list[Dock], van_capacity: int = 8) -> list[tuple[str, str, int]]:
    assert van_capacity > 0, "the van must hold a bike"
    spare = {dock.name: surplus(dock) for dock in docks}
    moves = []
    for source in sorted(docks, key=surplus, reverse=True):
        while spare[source.name] > 0:
            short = [dock for dock in docks if spare[dock.name] < 0]
            if not short:
                break
            target = min(short, key=source.distance_to)
            load = min(spare[source.name], -spare[target.name], van_capacity)
            spare[source.name] -= load
            spare[target.name] += load
            moves.append((source.name, target.name, load))
    return moves
