"""Work leaves the interpreter free, and can be stopped. A failure here is a hang, not a delay."""

import sys
import threading

import pytest

import wfcheck
from common import ENDLESS, SOUND, STUDIES, run
from wfcheck import Input, Specification

# Each script has a process of its own, which `run` ends if it hangs.
PRELUDE = f"""
import os, signal, threading, types, wfcheck
signal.signal(signal.SIGINT, signal.default_int_handler)
endless, sound = map(wfcheck.Specification.parse, [{ENDLESS!r}, {SOUND!r}])
"""


def output_of(script):
    ran = run(sys.executable, "-c", PRELUDE + script)
    assert (ran.returncode, ran.stderr) == (0, "")
    return ran.stdout.split()


def test_another_thread_runs_during_a_search_and_can_cancel_it():
    # `locked` is built in, so the search cannot hand over the interpreter by calling it.
    script = """
flag = threading.Lock()
threading.Timer(0.3, flag.acquire).start()
report = endless.check(timeout=1e6, cancel=types.SimpleNamespace(is_set=flag.locked))
print(report.outcome, report.results[0].reason)
"""
    assert output_of(script) == ["unknown", "timeout"]


@pytest.mark.parametrize(
    "call",
    [
        "endless.check(timeout=1e6, cancel=cancel)",
        "endless.fix(timeout=1e6, cancel=cancel)",
        "wfcheck.FolProblem(endless.to_fol()).solve('breaks_R', timeout=1e6, cancel=cancel)",
        "sound.replay_log(open(os.pipe()[0], 'rb'), cancel=cancel)",
    ],
)
def test_ctrl_c_stops_a_call_and_spoils_no_later_one(call):
    script = f"""
cancel = threading.Event()
try:
    threading.Timer(0.3, signal.pthread_kill, [threading.get_ident(), signal.SIGINT]).start()
    {call}
except KeyboardInterrupt:
    print("stopped", sound.check(cancel=cancel).outcome)
"""
    assert output_of(script) == ["stopped", "clean"]


def test_a_cancelled_job_with_no_partial_result_raises():
    cancel, rules = threading.Event(), Specification.parse(SOUND)
    cancel.set()
    for call in [
        lambda: rules.fix(cancel=cancel),
        lambda: rules.replay_log(Input("log", "time\n0\n"), cancel=cancel),
        lambda: wfcheck.Monitor(rules, cancel=cancel),
    ]:
        with pytest.raises(wfcheck.CancelledError):
            call()


def test_progress_comes_on_the_callers_thread_and_reaches_the_end():
    heard = []
    report = Specification(STUDIES / "medication-robot.sleec").check(
        progress=lambda done, total: heard.append((threading.get_ident(), done, total))
    )
    assert {it[0] for it in heard} == {threading.get_ident()}
    assert heard[-1][1:] == (len(report.results), len(report.results))


def test_the_exception_of_a_listener_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        Specification.parse(SOUND).check(progress=lambda done, total: done / 0)
