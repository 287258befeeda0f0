"""Holds the dataclasses to the library's JSON, on real files: they lose nothing, and do not lie."""

import dataclasses
import io
import json
from decimal import Decimal
from types import UnionType
from typing import Literal, Union, get_args, get_origin, get_type_hints

import pytest

import wfcheck
from common import REDUNDANT, ROOT, STUDIES
from wfcheck import Specification

# These fields of JSON say nothing that the type does not.
IMPLIED = {"version"}
IMPLIED_IN = {wfcheck.RelationRef: {"kind"}, wfcheck.Requirement: {"kind"}}


def has_type(value, kind):
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        return any(has_type(value, it) for it in arguments)
    if origin is Literal:
        return value in arguments
    if origin is list:
        return type(value) is list and all(has_type(it, arguments[0]) for it in value)
    if origin is dict:
        return type(value) is dict and all(has_type(it, arguments[1]) for it in value.values())
    return type(value) is kind


def assert_mirrors(value, data):
    if dataclasses.is_dataclass(value):
        hints = get_type_hints(type(value))
        fields = {it.name.rstrip("_"): it.name for it in dataclasses.fields(value)}
        for name in fields.values():
            assert has_type(getattr(value, name), hints[name]), (name, value)
        for key in data.keys() - IMPLIED - IMPLIED_IN.get(type(value), set()):
            assert key in fields, f"{type(value).__name__} has no field {key}"
            assert_mirrors(getattr(value, fields[key]), data[key])
    elif isinstance(value, list):
        for item, item_data in zip(value, data, strict=True):
            assert_mirrors(item, item_data)
    else:
        assert value == data


def assert_mirrors_its_json(result):
    assert_mirrors(result, json.loads(result.render("json"), parse_float=Decimal))


def test_the_checks_have_each_field_of_the_published_schema():
    schema = json.loads((ROOT / "docs" / "report.schema.json").read_text())
    for name, definition in schema["$defs"].items():
        if "properties" in definition:
            kind = wfcheck.CheckedFile if name == "File" else getattr(wfcheck, name)
            assert {it.name for it in dataclasses.fields(kind)} == definition["properties"].keys()


@pytest.mark.parametrize("study", ["home-care-robot", "medication-robot"])
def test_the_results_for_a_case_study(study):
    path = STUDIES / f"{study}.sleec"
    rules, corrected = Specification(path), Specification(STUDIES / f"{study}-corrected.sleec")
    scenarios = path.with_suffix(".scenarios")
    found = wfcheck.check(path, witnesses=True)
    assert_mirrors_its_json(found)
    assert_mirrors_its_json(rules.verify([*found.proofs(), path]))
    assert_mirrors_its_json(rules.diff(corrected))
    assert_mirrors_its_json(rules.ask(scenarios))
    assert_mirrors_its_json(rules.test(scenarios))
    assert_mirrors_its_json(rules.fix(names=found.files[0].conflicts[0].rules[0].name))


EVERY_DUTY = """
def_start event A event B event C event D event E measure m: boolean def_end
rule_start
    R1 when A then B within [2 seconds, 5 seconds] else C within 9 seconds
    R2 when D then not E within 20 seconds
    R3 when A then E within 3 seconds
    R4 never D when m
    R2 overrides R3
rule_end
concern_start C1 when A then not B within 4 seconds concern_end
relation_start mutualExclusive A D relation_end
"""
LINES = [
    {"time": 0, "events": ["D"], "measures": {"m": False}, "room": "hall"},
    {"time": 1, "events": ["A"], "room": "hall"},
    {"time": 4, "events": [], "room": None},
    {"time": 30, "events": ["A", "D"], "measures": {"m": True}, "room": "attic"},
    {"time": 31, "events": [], "room": None},
]


def test_the_replay_of_a_log():
    log = io.StringIO("\n".join(map(json.dumps, LINES)))
    replayed = Specification.parse(EVERY_DUTY).replay_log(log, per="room")
    assert_mirrors_its_json(replayed)
    first, _, third, _ = replayed.rules
    assert all([first.violations, first.pending_demands, third.gave_way_firings])
    assert all([replayed.concerns[0].facts[0].showings, replayed.relations[0].states])


def test_a_suite():
    suite = Specification.parse(REDUNDANT).cover()
    assert_mirrors(suite, json.loads(suite.render("json"))["coverage"])
    assert {"written", "impossible"} <= {point.breaks.status for point in suite.points}


def test_the_answers_of_the_monitor():
    rules = Specification.parse(EVERY_DUTY)
    monitor, twin = (wfcheck.Monitor(rules, per="room") for _ in range(2))
    for line in LINES:
        time, key = line["time"], line["room"]
        guidance = monitor.tell(time, line["events"], line.get("measures"), key=key)
        assert_mirrors(guidance, json.loads(twin._native.answer(json.dumps(line))))
        question = json.dumps({"time": time, "may": ["E"], "room": key})
        assert_mirrors(monitor.may(time, "E", key=key), json.loads(twin._native.answer(question)))
    assert all([guidance.due, guidance.forbidden, guidance.broken])


def test_the_answers_in_other_logics():
    problem = wfcheck.FolProblem("class A[t] { f: boolean } goal g: A[1] and A[1].f goal h: false")
    for goal in problem.goals:
        assert_mirrors_its_json(problem.solve(goal))
    study = STUDIES / "compliance" / "banking"
    for name in ["holds/large-reported.mfotl", "violated/refunded-once.mfotl"]:
        files = study / "signature.sig", study.glob("requirements/*"), study / name
        assert_mirrors_its_json(wfcheck.MfotlProblem(*files).comply())
