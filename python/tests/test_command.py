"""The `wfcheck` command that the wheel installs."""

import json
import os
import signal
import subprocess

import pytest

from common import CLASH, COMMAND, ENDLESS, PATIENCE, SOUND, run


@pytest.mark.parametrize(
    ("text", "status"), [(SOUND, 0), (CLASH, 1), ("def_start", 2), (ENDLESS, 3)]
)
def test_the_exit_status_is_the_outcome(text, status):
    limit = ["--timeout=0.1"] if text is ENDLESS else []
    checked = run(COMMAND, "check", "--format=json", *limit, "-", input=text, env={})
    assert (checked.returncode, checked.stderr) == (status, "")
    assert json.loads(checked.stdout)["files"][0]["path"] == "-"


def test_bad_usage_is_refused_under_the_name_of_the_command():
    refused = run(COMMAND, "chek")
    assert refused.returncode == 2
    assert "Usage: wfcheck " in refused.stderr


def test_a_closed_pipe_changes_no_status_and_prints_no_error():
    reader, writer = os.pipe()
    os.close(reader)
    streams = {"capture_output": False, "stdout": writer, "stderr": subprocess.PIPE}
    checked = run(COMMAND, "check", "-", input=CLASH, **streams)
    os.close(writer)
    assert (checked.returncode, checked.stderr) == (1, "")


@pytest.mark.parametrize(
    ("inherited", "status"), [(signal.SIG_DFL, -signal.SIGINT), (signal.SIG_IGN, 0)]
)
def test_ctrl_c_ends_it_quietly_unless_its_parent_ignores_that(tmp_path, inherited, status):
    (tmp_path / "rules.sleec").write_text(SOUND)
    with subprocess.Popen(
        [COMMAND, "monitor", tmp_path / "rules.sleec"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        bufsize=0,
        preexec_fn=lambda: signal.signal(signal.SIGINT, inherited),
    ) as monitor:
        monitor.stdin.write(b'{"time": 0}\n')
        assert json.loads(monitor.stdout.readline())["time"] == 0
        monitor.send_signal(signal.SIGINT)
        assert monitor.communicate(timeout=PATIENCE) == (b"", b"")
    assert monitor.returncode == status


def test_bench_times_the_command_and_not_the_interpreter(tmp_path):
    # The interpreter would take the word `check` for this script.
    (tmp_path / "check").write_text("open('interpreted', 'w')")
    (tmp_path / "rules.sleec").write_text(SOUND)
    timed = run(COMMAND, "bench", "--runs=1", "--peer=true {}", "--format=json", cwd=tmp_path)
    assert (timed.returncode, timed.stderr) == (0, "")
    assert "process_ms" in timed.stdout
    assert not (tmp_path / "interpreted").exists()
