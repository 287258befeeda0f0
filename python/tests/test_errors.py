"""Bad input raises an exception that says what is wrong."""

import io
import pickle

import pytest

import wfcheck
from common import SOUND
from wfcheck import Input, Specification, State

RULES = Specification.parse(SOUND)


def test_errors_in_rules_come_as_diagnostics():
    with pytest.raises(wfcheck.ReadError, match=r"ward\.sleec:9:13") as raised:
        Specification.parse(SOUND.replace("when Smoke", "when Smok"), name="ward.sleec")
    for error in [raised.value, pickle.loads(pickle.dumps(raised.value))]:
        found = error.diagnostics[0]
        assert (found.code, found.line, found.column) == ("undeclared-name", 9, 13)
        assert "Smoke" in found.help
        assert (error.files[0].path, str(error)) == ("ward.sleec", str(raised.value))


@pytest.mark.parametrize(
    "call",
    [
        lambda: RULES.check(names=["R9"]),
        lambda: RULES.fix(protect=["R9"]),
        lambda: RULES.ask(Input("s", "at 0: Smok")),
        lambda: RULES.test(Input("s", "at 0: Smoke\nmust Cal")),
        lambda: Specification.parse("// wfcheck: reading tk\n" + SOUND, reading="legos"),
        lambda: Specification.parse(bytes(range(256))),
        lambda: Specification.parse(SOUND.replace("not assents", "(" * 100_000)),
        lambda: wfcheck.FolProblem("class"),
        lambda: wfcheck.MfotlProblem(Input("s", "a(int)"), [], Input("p", "b(1)")),
    ],
)
def test_no_job_passes_over_an_error_in_its_files(call):
    with pytest.raises(wfcheck.ReadError) as raised:
        call()
    errors = [it for it in raised.value.diagnostics if it.severity == "error"]
    assert errors[0].message in str(raised.value)


def test_an_error_in_a_log_has_its_line():
    with pytest.raises(wfcheck.LogError, match="Smok") as raised:
        RULES.replay_log(Input("run.csv", "time,event\n0,Call\n1,Smok\n"))
    assert (raised.value.path, raised.value.line) == ("run.csv", 3)
    assert "Smoke" in raised.value.help


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: RULES.check(checks=["vacuos"]), "no check `vacuos`"),
        (lambda: RULES.check(timeout=float("nan")), "in `timeout`"),
        (lambda: RULES.check(bound=-1), "in `bound`"),
        (lambda: RULES.check().render("pdf"), "in `format`"),
        (lambda: RULES.format().render("html"), "no format `html`"),
        (lambda: RULES.format("other"), "in `dialect`"),
        (lambda: RULES.fix().apply("0"), "no patch `0`"),
        (lambda: RULES.test([]), "empty"),
        (lambda: RULES.verify([]), "empty"),
        (lambda: RULES.replay([State(0, ["Smok"])]), "no event"),
        (lambda: RULES.replay([State(2**70)]), "in the trace"),
        (lambda: RULES.replay_log(Input("log", ""), time_unit="h"), "in `time_unit`"),
        (lambda: wfcheck.FolProblem("goal g: true").solve("h"), "no goal"),
        (lambda: wfcheck.explain("vacuos"), "did you mean `vacuous`"),
    ],
)
def test_a_senseless_argument_is_refused(call, message):
    with pytest.raises(wfcheck.RequestError, match=message):
        call()


def test_what_python_has_an_exception_for_raises_that(tmp_path):
    with pytest.raises(TypeError, match="'per'"):
        RULES.check(per="room")
    with pytest.raises(TypeError):
        RULES.check(timeout="long")
    with pytest.raises(FileNotFoundError):
        Specification(tmp_path / "absent.sleec")


def test_the_exception_of_a_stream_reaches_the_caller():
    class Broken(io.RawIOBase):
        def read(self, size):
            raise ConnectionResetError

    with pytest.raises(ConnectionResetError):
        RULES.replay_log(Broken())
