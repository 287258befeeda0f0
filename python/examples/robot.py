"""A simulated cleaning robot under the monitor. Run it to see an hour of its work.

The robot would like to polish the floor, and otherwise to mop it. No rule forbids polishing, but
the monitor never allows it: a fall just afterwards would leave the robot no way to obey.
"""

import random
from collections.abc import Iterator
from pathlib import Path

import wfcheck

RULES = Path(__file__).with_name("robot.sleec")
CHORES = ["Polish", "Mop"]
SECONDS_BETWEEN_CHORES = 15


def flat(seconds: int, seed: int) -> Iterator[wfcheck.State]:
    """What the robot's sensors report in each second."""
    chance = random.Random(seed)
    asleep = False
    for time in range(seconds):
        asleep ^= chance.random() < 1 / 600
        falls = chance.random() < 1 / 300
        yield wfcheck.State(time, ["Fall"] if falls else [], {"asleep": asleep})


class Robot:
    """Does what it must, and then the first of its chores that it may."""

    def __init__(self, monitor: wfcheck.Monitor) -> None:
        self.monitor = monitor
        self.refusals: dict[str, str] = {}

    def step(self, sensed: wfcheck.State) -> list[str]:
        """Gives the robot's actions in this second."""
        now = sensed.time
        # Within a second, the monitor must hear of the world before it hears of the robot.
        actions = self.monitor.tell(now, sensed.events, sensed.measures).do_now
        self.monitor.tell(now, actions)
        if now % SECONDS_BETWEEN_CHORES == 0:
            for chore in CHORES:
                permission = self.monitor.may(now, chore)
                if permission:
                    self.monitor.tell(now, chore)
                    return [*actions, chore]
                self.refusals.setdefault(chore, permission.message)
        return actions


def simulate(robot: Robot, seconds: int, seed: int) -> list[wfcheck.State]:
    """All that happens in each second."""
    return [
        wfcheck.State(sensed.time, sensed.events + robot.step(sensed), sensed.measures)
        for sensed in flat(seconds, seed)
    ]


def main() -> None:
    robot = Robot(wfcheck.Monitor(wfcheck.Specification(RULES)))
    run = simulate(robot, seconds=3600, seed=1)
    for event in ["Fall", "Attend", *CHORES]:
        print(f"{event}: {sum(event in state.events for state in run)} times")
    for chore, reason in robot.refusals.items():
        print(f"The first refusal of {chore}: {reason}")


if __name__ == "__main__":
    main()
