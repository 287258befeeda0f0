"""The files and programs that several tests use."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
STUDIES = ROOT / "case-studies"
COMMAND = Path(sys.executable).with_name("wfcheck")

# Only a test that would otherwise hang waits this long.
PATIENCE = 300

CLASH = """\
def_start
    event Smoke
    event Fall
    event Call
    measure assents: boolean
def_end
rule_start
    // wfcheck: owner Fire officer
    R1 when Smoke then Call within 5 minutes
    R2 when Fall and not assents then not Call within 10 minutes
rule_end
"""

SOUND = CLASH.replace("not Call within 10 minutes", "Call within 10 minutes")
REDUNDANT = SOUND.replace("when Fall and not assents", "when Smoke and Fall happened")

# R can never fire, by Fermat's last theorem, and Z3 searches until it is stopped.
ENDLESS = """\
def_start event A event B measure x: numeric measure y: numeric measure z: numeric def_end
rule_start R when A and x > 0 and y > 0 and x * x * x + y * y * y = z * z * z then B rule_end
"""


def run(*words, **options):
    options = {"capture_output": True, "text": True, "timeout": PATIENCE, **options}
    return subprocess.run(words, check=False, **options)


def names(items):
    return [item.name for item in items]
