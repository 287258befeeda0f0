"""The monitor, and the robot of the example."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timezone

import pytest

import robot
import wfcheck
from common import COMMAND, SOUND, names, run
from wfcheck import Monitor, Specification

RULES = Specification(robot.RULES)
AWAKE = {"asleep": False}


def test_it_says_what_is_due_and_when_to_act():
    monitor = Monitor(RULES)
    guidance = monitor.tell(10, "Fall", AWAKE)
    assert (guidance.safe, guidance.do_now, guidance.next) == (True, [], 70)
    assert [(it.event, it.by, it.rule.name) for it in guidance.due] == [("Attend", 70, "Help")]
    assert monitor.tell(70).do_now == ["Attend"]
    assert [(it.name, it.event) for it in monitor.tell(71).broken] == [("Help", "Attend")]


def test_may_looks_ahead_and_records_nothing():
    monitor = Monitor(RULES)
    monitor.tell(0, [], AWAKE)
    before = monitor.save()
    assert monitor.may(0, "Mop")
    refusal = monitor.may(0, ["Polish"])
    assert not refusal
    assert names(refusal.because) == ["Help", "Slippery"]
    assert monitor.save() == before


@pytest.mark.parametrize(
    "arguments",
    [(20, ["Mop", "Fal"]), (9, "Mop"), (float("nan"), "Mop"), (20, "Mop", {"asleep": "deeply"})],
)
def test_a_bad_line_raises_and_changes_nothing(arguments):
    monitor = Monitor(RULES)
    monitor.tell(10, "Fall", AWAKE)
    before = monitor.save()
    with pytest.raises(wfcheck.RequestError):
        monitor.tell(*arguments)
    assert monitor.save() == before


def test_a_saved_state_goes_on_here_and_in_the_command(tmp_path):
    first, second = Monitor(RULES), Monitor(RULES)
    first.tell(10, "Fall", AWAKE)
    second.restore(first.save())
    assert second.tell(70).do_now == ["Attend"]
    (tmp_path / "state").write_text(first.save())
    ran = run(COMMAND, "monitor", robot.RULES, "--state", tmp_path / "state", input='{"time": 70}')
    assert json.loads(ran.stdout)["do_now"] == ["Attend"]


def test_a_damaged_or_foreign_state_is_refused():
    monitor = Monitor(RULES)
    monitor.tell(10, "Fall", AWAKE)
    before = monitor.save()
    for state in [before[:-9], b"\xff", Monitor(Specification.parse(SOUND)).save()]:
        with pytest.raises(wfcheck.RequestError, match="cannot go on"):
            monitor.restore(state)
    assert monitor.save() == before


def test_times_may_be_dates_or_have_a_unit():
    minute = datetime(1970, 1, 1, 0, 1, tzinfo=timezone.utc)
    assert Monitor(RULES).tell(minute, "Fall", AWAKE).next == 120
    assert Monitor(RULES, time_unit="ms").tell(1500, "Fall", AWAKE).next == 61_000


def test_threads_share_a_monitor_that_follows_each_key():
    monitor = Monitor(RULES, per="flat")
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda key: monitor.tell(0, "Fall", AWAKE, key=key), range(40)))
    monitor.tell(1, "Attend", key=0)
    assert {it.key for it in monitor.tell(60).do_now_for} == {str(it) for it in range(1, 40)}
    with pytest.raises(wfcheck.RequestError, match="`per`"):
        Monitor(RULES).tell(0, key="a")


def test_the_robot_gets_work_done_and_breaks_no_rule():
    states = robot.simulate(robot.Robot(Monitor(RULES)), seconds=1800, seed=0)
    assert {event for state in states for event in state.events} == {"Fall", "Attend", "Mop"}
    assert RULES.replay(states, complete=False).obeys_all


def test_a_robot_that_never_asks_breaks_a_rule():
    class Lenient(Monitor):
        def may(self, time, events):
            return True

    states = robot.simulate(robot.Robot(Lenient(RULES)), seconds=1800, seed=0)
    assert RULES.replay(states, complete=False).broken != []


def test_the_example_runs_as_a_script():
    ran = run(sys.executable, robot.__file__)
    assert (ran.returncode, ran.stderr) == (0, "")
    assert "Polish: 0 times" in ran.stdout
