"""Each job of the library, from Python."""

import io
import json
from dataclasses import asdict
from decimal import Decimal

import pytest

import wfcheck
from common import CLASH, COMMAND, REDUNDANT, SOUND, STUDIES, names, run
from wfcheck import Input, Specification, State


def test_a_conflict_has_its_rules_and_a_situation_that_replays():
    rules = Specification.parse(CLASH)
    report = rules.check()
    (conflict,) = report.conflicts
    assert (report.outcome, names(conflict.rules), conflict.forced) == ("issue", ["R1", "R2"], True)
    assert conflict.rules[0].owners == rules.attributions[0].owners == ["Fire officer"]
    assert rules.replay(conflict.situation, complete=False).obeys_all
    assert names(rules.replay(conflict.situation).broken) == ["R1"]
    assert asdict(report)["conflicts"][0]["rules"][1]["line"] == 10


@pytest.mark.parametrize("format", ["text", "json", "html", "sarif", "github"])
def test_a_report_renders_as_the_command_prints_it(tmp_path, format):
    path = tmp_path / "rules.sleec"
    path.write_text(CLASH)
    printed = run(COMMAND, "check", f"--format={format}", path).stdout
    assert Specification(path).check().render(format) == printed


def test_options_narrow_and_widen_a_check():
    rules = Specification.parse(SOUND)
    (result,) = rules.check(names="R2", checks=["vacuous"], witnesses=True, jobs=1).results
    assert (result.name, result.check, result.verdict) == ("R2", "vacuous", "ok")
    assert names(rules.replay(result.trace).fired) == ["R2"]
    assert rules.check(checks=["vacuous"], bound=1, shortcuts=False).results[0].reason == "bound"


def test_text_takes_a_style():
    report = Specification.parse(CLASH).check()
    assert "\x1b[" in report.render(color=True)
    assert str(report) == report.render() != report.render(width=40)


def test_several_files_share_a_report_even_if_one_has_errors():
    files = [Input("bad", "def_start"), Input("clash", CLASH.encode("utf-16"))]
    found = wfcheck.check(files)
    assert found.outcome == "bad-input"
    assert [(it.path, len(it.conflicts)) for it in found.files] == [("bad", 0), ("clash", 1)]
    assert wfcheck.lint(files).files[0].diagnostics == found.files[0].diagnostics != []


def test_warnings_and_their_explanations():
    (warning,) = Specification.parse(SOUND.replace("R2", "R1")).warnings
    assert (warning.severity, warning.code) == ("warning", "duplicate-name")
    assert wfcheck.explain(warning.code).startswith("duplicate-name: ")


def test_realizability_gives_the_cores():
    game = Specification.parse(CLASH).realizability()
    assert (game.outcome, game.verdict, game.system) == ("issue", "issue", ["Call"])
    assert [names(core.rules) for core in game.cores] == [["R1", "R2"]]


def test_proofs_verify_against_their_own_rules_alone():
    rules = Specification.parse(REDUNDANT)
    report = rules.check()
    proofs = report.proofs()
    assert report.unfinished_proofs == 0
    assert [it.verdict for it in rules.verify(proofs).proofs] == ["valid"]
    assert [it.verdict for it in Specification.parse(SOUND).verify(proofs).proofs] == ["invalid"]


def test_a_patch_ends_its_finding_and_spares_a_protected_rule():
    fixes = Specification.parse(CLASH).fix(protect="R1")
    patch = fixes.fixes[0].patches[0]
    patched = fixes.apply(patch)
    assert patched == fixes.apply(patch.id)
    assert "R1 when Smoke then Call within 5 minutes\n" in patched.text
    assert Specification.parse(patched.contents).check().conflicts == []


def test_patches_keep_scenarios():
    kept = Input("kept", "at 0: Smoke\nmust Call within 5 minutes")
    assert [
        (it.scenarios, it.passing) for it in Specification.parse(CLASH).fix(keep=kept).kept
    ] == [("kept", 1)]


def test_formatting_keeps_the_encoding():
    tidy = Specification.parse(SOUND.replace("R1 when", "R1   when").encode("utf-16")).format()
    assert tidy.changed
    assert "R1 when" in tidy.text
    assert tidy.contents.decode("utf-16") == tidy.text


def test_diff_follows_new_names():
    old, new = Specification.parse(SOUND), Specification.parse(SOUND.replace("Call", "Ring"))
    assert old.diff(new, renamed={"Call": "Ring"}).verdict == "equivalent"
    (difference,) = old.diff(Specification.parse(SOUND.replace("5 min", "4 min"))).differences
    assert (difference.side, difference.item.name) == ("new", "R1")


def test_ask_and_test():
    rules = Specification.parse(SOUND)
    (duty,) = rules.ask(Input("s", "at 10 s: Smoke")).files[0].scenarios[0].required
    assert (duty.event, duty.from_.earliest, duty.to.latest) == ("Call", 10, 310)
    tested = rules.test(Input("s", "Smoke\nmust Call within 5 minutes\nmust Call within 1 minute"))
    assert [it.verdict for it in tested.files[0].scenarios[0].expectations] == ["ok", "issue"]


def test_a_suite_covers_what_a_short_run_leaves_out():
    rules = Specification.parse(SOUND)
    suite = rules.cover()
    files = {file.name: file for file in suite.files}
    tested = rules.test({files[point.scenario.file] for point in suite.points})
    assert tested.outcome == "clean"
    assert tested.coverage.covered == suite.covered == suite.total > 0
    assert names(rules.replay_log(files[suite.points[0].breaks.file]).broken) == ["R1"]
    short = rules.replay_log(Input("log", "time,event\n0,Smoke\n"))
    missed = [point for point in short.coverage.points if not point.covered]
    assert missed[0].description in short.render(coverage=True, width=200)
    assert missed[0].description not in short.render(width=200)


def test_decimals_are_exact_in_both_directions():
    rules = Specification.parse(
        "def_start event A event B measure t: decimal def_end "
        "rule_start R when A and t = 0.1 then B rule_end"
    )
    trace = rules.check(checks=["vacuous"], witnesses=True).results[0].trace
    assert trace[0].measures == {"t": Decimal("0.1")}
    for value, broken in [(Decimal("0.1"), ["R"]), (0.1, ["R"]), (Decimal("0.100001"), [])]:
        assert names(rules.replay([State(0, ["A"], {"t": value})]).broken) == broken


def test_a_log_may_be_a_path_contents_or_a_stream(tmp_path):
    log = "time,event,room\n0,Smoke,hall\n0,Smoke,attic\n9000,Call,hall\n400000,,\n"
    (tmp_path / "run.csv").write_text(log)
    rules = Specification.parse(SOUND)
    for source in [
        tmp_path / "run.csv",
        Input("run", log),
        io.StringIO(log),
        io.BytesIO(log.encode()),
    ]:
        (broken,) = rules.replay_log(source, per="room", time_unit="ms").broken
        assert (broken.name, broken.broken_for) == ("R1", ["attic"])


def test_a_long_log_is_read_piece_by_piece():
    class Log(io.StringIO):
        pieces = 0

        def read(self, size):
            self.pieces += 1
            return super().read(size)

    log = Log("time,event,note\n" + "".join(f"{it},Smoke,{'é' * 500}\n" for it in range(5000)))
    replayed = Specification.parse(SOUND).replay_log(log, ignore="note", complete=True)
    assert (replayed.log.rows, replayed.rules[0].broken) == (5000, 5000)
    assert log.pieces > 2


def test_a_translation_can_be_solved():
    problem = wfcheck.FolProblem(Specification.parse(REDUNDANT).to_fol())
    assert {"breaks_R1", "breaks_R2"} <= set(problem.goals)
    assert "Smoke" in [it.class_ for it in problem.solve("breaks_R1").objects]
    assert problem.solve("breaks_R2").verdict == "unsat"


def test_compliance_gives_a_proof_or_a_log():
    study = STUDIES / "compliance" / "banking"

    def problem(name):
        requirements = sorted(study.glob("requirements/*"))
        return wfcheck.MfotlProblem(study / "signature.sig", requirements, study / name)

    holds = problem("holds/large-reported.mfotl")
    answer = holds.comply()
    assert (answer.verdict, names(answer.because)) == ("holds", ["flag-large", "report-flagged"])
    assert holds.verify(answer.proof).outcome == "clean"
    answer = problem("violated/refunded-once.mfotl").comply()
    assert (answer.verdict, answer.proof) == ("violated", None)
    assert len(answer.log.splitlines()) == len(answer.trace) > 0
    assert json.loads(answer.render("json"))["volume"] == answer.volume
