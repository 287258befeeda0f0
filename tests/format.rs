//! `wfcheck fmt`, on the real binary.

mod common;

use std::fs;
use std::path::Path;

use common::{Folder, Run, each, project, shared, sleec_files, wfcheck, with_definitions};

const UNTIDY: &str = "// Header

RULE_START // first
// Above R1
R1:WHEN A AND NOT NOT p AND n≥2.0 THEN B WITHIN 1.5h OTHERWISE{C unless{q}}unless risk!=low // end


   /* Before R2 */ R2 := when A /* in */ and(({p})) // why
 // and more
 then {not B unless q} unless n<MAX then C within 2 weeks
rule_end concern_start /* none
 yet */ concern_end
def_start event A event B event C measure p:BOOLEAN measure q :boolean
measure n:numeric measure risk:scale {low,high} constant MAX=LIMIT constant LIMIT=30 def_end
rule_start R3 when B then C within LIMIT min rule_end // wfcheck: allow(redundancy)
// Footer";

fn format(flags: &str, text: &str) -> Run {
    Run::with_input(wfcheck().args(["fmt", "-"]).args(flags.split_whitespace()), text)
}

#[test]
fn layout_in_each_dialect() {
    let tk = "--reading tk --dialect tk";
    for (name, flags) in [("own", ""), ("legos", "--dialect legos"), ("tk", tk)] {
        let run = format(flags, UNTIDY);
        assert_eq!((run.status, &*run.stderr), (0, ""));
        assert_eq!(format(flags, &run.stdout), run);
        assert_eq!(format("", &run.stdout), run);
        insta::assert_snapshot!(name, run.stdout);
    }
}

#[test]
fn a_measure_keeps_who_sets_it_and_no_other_tool_can_say_that() {
    let text =
        "def_start event A measure m:scale{up,down}AS System measure p:boolean as environment
        def_end rule_start R when A and m = up and p then A rule_end";
    let tidy = format("", text).stdout;
    assert!(tidy.contains("m: scale{up, down} as system\n"), "{tidy}");
    assert!(tidy.contains("p: boolean as environment\n"), "{tidy}");
    for dialect in ["--dialect tk", "--dialect legos"] {
        assert_eq!(format(dialect, text).stderr.matches("who sets a measure").count(), 2);
    }
}

#[test]
fn check_only_reports_and_a_tidy_file_is_not_touched() {
    let folder = Folder::with_rules(UNTIDY);
    let path = folder.path().join("rules.sleec");
    let run = folder.run("fmt --check");
    assert_eq!((run.status, &*run.stdout), (1, "rules.sleec: would change\n"));
    assert_eq!(fs::read_to_string(&path).unwrap(), UNTIDY);
    assert_eq!(folder.run("fmt").stdout, "rules.sleec: formatted\n");
    assert_eq!(folder.run("fmt --check").status, 0);
    let written = fs::metadata(&path).unwrap().modified().unwrap();
    assert_eq!(folder.run("fmt").stdout, "");
    assert_eq!(fs::metadata(&path).unwrap().modified().unwrap(), written);
}

#[test]
fn a_file_with_errors_is_left_alone_and_the_rest_are_formatted() {
    let broken = with_definitions("rule_start R when A B rule_end");
    let folder = Folder::with(&[("a.sleec", &broken), ("b.sleec", UNTIDY)]);
    let run = folder.run("fmt a.sleec b.sleec missing.sleec");
    assert_eq!((run.status, &*run.stdout), (2, "b.sleec: formatted\n"));
    assert!(run.stderr.contains("a.sleec:3:") && run.stderr.contains("no such file"), "{run:?}");
    assert_eq!(fs::read_to_string(folder.path().join("a.sleec")).unwrap(), broken);
}

#[test]
fn what_a_tool_cannot_express_is_named_and_nothing_is_written() {
    let text = "def_start event A as system event notify measure p: boolean measure n: numeric
constant Z = 0 measure days: scale(low, high) measure b: scale(low, top) def_end
rule_start
R-1 when A and p = true then notify eventually else A within [1 s, n s]
R2 when A and n + 1 > -2 and b = low then not A within Z weeks otherwise A
rule_end
relation_start when A then p for 2 s relation_end";
    for dialect in ["legos", "tk"] {
        let folder = Folder::with_rules(text);
        let run = folder.run(&format!("fmt --dialect {dialect}"));
        assert_eq!(run.status, 2);
        assert_eq!(fs::read_to_string(folder.path().join("rules.sleec")).unwrap(), text);
        let told = run.stderr.lines().filter(|it| it.starts_with("error") || it.contains("-->"));
        insta::assert_snapshot!(format!("not_{dialect}"), told.collect::<Vec<_>>().join("\n"));
    }
}

/// Converts `R when A …`, with further definitions. `rule` may go on with other blocks.
fn convert(flags: &str, definitions: &str, rule: &str) -> Run {
    let end = if rule.contains("rule_end") { "" } else { "rule_end" };
    let text = format!(
        "def_start event A event B event C measure p: boolean measure q: boolean measure n: numeric
        measure risk: scale(low, high) constant L = 2 {definitions} def_end
        rule_start R when A {rule} {end}"
    );
    format(flags, &text)
}

const TO_TK: &str = "--dialect tk";
const TO_LEGOS: &str = "--dialect legos";
const TK_TO_TK: &str = "--reading tk --dialect tk";
const TK_TO_LEGOS: &str = "--reading tk --dialect legos";

#[test]
fn a_conversion_writes_what_means_the_same_in_the_other_tool() {
    let fallback = "then B within 1 seconds otherwise {C unless p}";
    for (flags, rule, expected) in [
        (TO_TK, "then B", "then B within 0 seconds"),
        (TO_TK, "then B eventually", "then B"),
        (TO_TK, "then B within L minutes", "then B within L minutes"),
        (TO_TK, "then not B", "then not B within 1 seconds"),
        (TO_TK, "then not B within 59 s", "then not B within 1 minutes"),
        (TO_TK, "then not B within L minutes", "then not B within 121 seconds"),
        (TO_TK, "and ({risk}) ≥ high then B eventually", "and (high) <= risk then B"),
        (TO_TK, "and n >= L then B eventually", "and n >= L then B"),
        (TK_TO_TK, "then B", "then B"),
        (TK_TO_TK, "then not B within L minutes", "then not B within L minutes"),
        (TK_TO_TK, "then not B within 0 seconds", "then not B within 0 seconds"),
        (TK_TO_TK, fallback, fallback),
        (TK_TO_LEGOS, "then B", "then B eventually"),
        (TK_TO_LEGOS, "then not B within L minutes", "then not B within 119 seconds"),
        (TO_LEGOS, "then not B otherwise C", "then not B otherwise C"),
    ] {
        let run = convert(flags, "", rule);
        let words = run.stdout.split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(words.ends_with(&format!("R when A {expected} rule_end")), "{flags}: {run:?}");
        let first_line = match flags {
            TO_LEGOS => "def_start",
            TK_TO_LEGOS => "// wfcheck: reading legos",
            _ => "// wfcheck: reading tk",
        };
        assert_eq!(run.stdout.lines().next(), Some(first_line));
    }
    let opposite = "then B rule_end relation_start measure opposite p q relation_end";
    let written = convert(TO_LEGOS, "constant M = L", opposite).stdout;
    assert!(written.contains("constant M = 2\n"), "{written}");
    assert!(written.contains("measure iff {p} (not {q})\n"), "{written}");
}

#[test]
fn a_conversion_rewrites_the_comment_that_names_the_reading() {
    let rules = with_definitions("rule_start R when A then not B within 5 minutes rule_end");
    let in_tk = format(TO_TK, &rules).stdout;
    let back = format(TO_LEGOS, &in_tk).stdout;
    let direct = format(TO_LEGOS, &rules).stdout;
    assert_eq!(back, format!("// wfcheck: reading legos\n\n{direct}"));
    assert_eq!(format(TO_TK, &back).stdout, in_tk);
}

#[test]
fn what_would_mean_something_else_or_crash_the_other_tool_is_refused() {
    let relation = |it: &str| format!("then B rule_end relation_start {it} relation_end");
    for (flags, definitions, rule, reason) in [
        (TO_TK, "", "then B otherwise C", "after a demand with no `within`"),
        (TO_TK, "", "then B within 5 s otherwise C", "at the deadline itself"),
        (TO_TK, "", "then not B otherwise C", "after a prohibition"),
        (TO_TK, "", "then not B eventually", "with no end"),
        (TO_TK, "", "then B unless p then {{C unless q}}", "a defeater within"),
        (TO_TK, "", "then not A within 5 s", "own trigger"),
        (TO_TK, "", "then B within 30000 days", "more than 2147483647 seconds"),
        (TO_TK, "", "then B within L weeks", "number of weeks"),
        (TO_TK, "", "and p = q then B", "two conditions"),
        (TO_TK, "", "and risk > risk then B", "two scale measures"),
        (TO_TK, "", "and risk > L then B", "its own levels"),
        (TO_TK, "measure s: scale(a, b)", "and risk = b then B", "its own levels"),
        (TO_TK, "measure s: scale(low, b)", "then B", "which `low`"),
        (TO_TK, "measure s: scale(a)", "then B", "only one level"),
        (TO_TK, "event STOP", "then B", "the name `STOP`"),
        (TO_TK, "measure d: numeric", "then B", "the name `d`"),
        (TO_TK, "event tock", "then B", "the name `tock`"),
        (TO_TK, "event TriggerR", "then B", "the name `TriggerR`"),
        (TO_TK, "measure vp: boolean", "then B", "the name `vp`"),
        (TO_LEGOS, "event B", "then B", "repeated"),
        (TO_LEGOS, "", "and true then B", "`true` or `false`"),
        (TO_LEGOS, "", "then B unless p or false", "`true` or `false`"),
        (TO_LEGOS, "", "then not B within 5 s otherwise C", "after a prohibition"),
        (TO_LEGOS, "", "then not B eventually otherwise C", "after a prohibition"),
        (TO_LEGOS, "", &relation("when A then p"), "for ever"),
        (TO_LEGOS, "", &relation("when A then p until B and q"), "start or end of a relation"),
        (TO_LEGOS, "measure s: scale(high, top)", "then B", "another place"),
        (TO_LEGOS, "measure time: numeric", "then B", "the name `time`"),
        (TK_TO_LEGOS, "", "then not B within 0 seconds", "empty or measured"),
        (TK_TO_LEGOS, "", "then not B within n seconds", "empty or measured"),
    ] {
        let run = convert(flags, definitions, rule);
        assert_eq!((run.status, &*run.stdout), (2, ""), "{flags} {definitions} {rule}");
        assert_eq!(run.stderr.matches("[inexpressible]").count(), 1, "{}", run.stderr);
        assert!(run.stderr.contains(reason), "{}", run.stderr);
    }
}

#[test]
fn priorities_the_past_and_repetition_are_laid_out() {
    let untidy = "def_start event Go event End event Say measure t:DECIMAL
STATE On:FROM Go,Say UNTIL End INITIALLY TRUE FLUENT Off < { End } , { } > def_end
rule_start
// wfcheck: source GDPR Art. 17(1)
R-1 WHEN ABS ( t - 1.5 )>2 BECOMES TRUE THEN Say EVERY 1 YEAR UNTIL End IF OVERRIDDEN THEN Go
IMMEDIATELY UNLESS On // wfcheck: owner Lead nurse
Cap AT MOST 3 Say WITHIN 1h if overridden then End
Ban NEVER Go WHEN Off OR Go HAPPENED IN /* why */ THE LAST 2 Months OR COUNT OF Say>2
GROUP Firm:Cap,Ban Firm,Cap OVERRIDES R-1 rule_end";
    let tidy = "def_start
  event Go
  event End
  event Say
  measure t: decimal
  state On: from Go, Say until End initially true
  fluent Off <{End}, {}>
def_end

rule_start
  // wfcheck: source GDPR Art. 17(1)
  R-1 when abs(t - 1.5) > 2 becomes true then Say every 1 year until End
    if overridden then Go immediately
      unless On // wfcheck: owner Lead nurse
  Cap at most 3 Say within 1 h
    if overridden then End
  Ban never Go when Off or Go happened in /* why */ the last 2 months or count of Say > 2
  group Firm: Cap, Ban
  Firm, Cap overrides R-1
rule_end
";
    for text in [untidy, tidy] {
        let run = format("", text);
        assert_eq!((&*run.stderr, &*run.stdout), ("", tidy));
    }
}

#[test]
fn long_lists_of_names_are_wrapped() {
    let list = |prefix: &str| (0..60).map(|it| format!("{prefix}{it}")).collect::<Vec<_>>();
    let [events, high, low] = ["Event", "High", "Low"].map(|it| list(it).join(", "));
    let defined = list("event Event").join(" ");
    let rules = [list("High"), list("Low")].concat().join(" never Event0\n");
    let run = format(
        "",
        &format!(
            "def_start {defined} state on: from {events} fluent off <{{{events}}}, {{}}> def_end
            rule_start {rules} never Event0\ngroup all: {high}\n{high} overrides {low} rule_end"
        ),
    );
    assert_eq!((run.status, &*run.stderr), (0, ""));
    assert!(run.stdout.lines().all(|line| line.len() <= 100));
    assert_eq!(format("", &run.stdout), run);
}

#[test]
fn a_conversion_says_abs_fractions_and_the_calendar_in_other_words() {
    for (flags, rule, expected) in [
        (TO_LEGOS, "then B immediately", "then B"),
        (TO_LEGOS, "then not B immediately otherwise C", "then not B otherwise C"),
        (TK_TO_LEGOS, "then B immediately", "then B"),
        (TO_TK, "then B immediately", "then B within 0 seconds"),
        (TK_TO_TK, "then B immediately", "then B within 0 seconds"),
        (TK_TO_TK, "then not B immediately", "then not B within 1 seconds"),
        (TO_TK, "then B within 1.5 months", "then B within 45 days"),
        (TO_TK, "then B within L years", "then B within 730 days"),
        (TK_TO_TK, "then not B within L months", "then not B within 60 days"),
        (TO_LEGOS, "then B within n months", "then B within ({n} * 30) days"),
        (TO_TK, "then B within HALF hours", "then B within 30 minutes"),
        (TO_LEGOS, "then B within HALF * n minutes", "then B within (30 * {n}) seconds"),
        (TO_LEGOS, "and 0.5 * n > L then B", "and ((5 * {n}) > 20) then B"),
        (TO_TK, "and n > abs(-3) then B eventually", "and n > 3 then B"),
        (TO_LEGOS, "and abs(n) > 3 then B", "and (({n} > 3) or ({n} < -3)) then B"),
        (
            TO_LEGOS,
            "then B unless L >= abs(n - 5)",
            "then B unless ((({n} - 5) <= 2) and (({n} - 5) >= -2))",
        ),
        (
            TO_LEGOS,
            "and abs(n) = 1 then B",
            "and ((({n} >= 0) and ({n} = 1)) or (({n} < 0) and ((-1 * {n}) = 1))) then B",
        ),
    ] {
        let run = convert(flags, "constant HALF = 0.5", rule);
        let words = run.stdout.split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(words.ends_with(&format!("R when A {expected} rule_end")), "{flags}: {run:?}");
    }
}

#[test]
fn what_a_converted_file_does_not_need_becomes_a_comment() {
    let rest = "then B\ngroup all: R\n// wfcheck: owner Nurse\nS when B then C";
    for flags in [TO_LEGOS, TO_TK] {
        let run = convert(flags, "state on: from A until B\nconstant HALF = 0.5", rest);
        for kept in [
            "// Left out: `state on: from A until B`\n",
            "// Left out: `constant HALF = 0.5`\n",
            "// Left out: `group all: R`\n\n  // wfcheck: owner Nurse\n  S when",
        ] {
            assert!(run.stdout.contains(kept), "{run:?}");
        }
        assert_eq!(format(flags, &run.stdout), run);
    }
}

#[test]
fn each_addition_that_a_tool_lacks_is_named_once() {
    let rows = [
        ("", "then B\nS when B then C\nR overrides S", "a priority"),
        ("", "then B if overridden then C", "`if overridden`"),
        ("state on: from A", "and on then B", "a state"),
        ("", "and B happened in the last 1 day then C", "`happened`"),
        ("", "and count of B > 2 then C", "`count of`"),
        ("", "then B\nS at most 3 C within 1 hour", "`at most`"),
        ("", "then B\nS when n > 2 becomes true then C", "`becomes true`"),
        ("", "then B every 1 year", "`every`"),
        ("measure t: decimal", "and abs(t) > 1.5 then B", "with decimals"),
        ("", "and n > 1.5 then B", "with decimals"),
        ("", "then B\ngroup all: R // wfcheck: owner Nurse\n", "leaving it out"),
    ];
    let both = [TO_LEGOS, TO_TK].into_iter().flat_map(|flags| rows.map(|row| (flags, row)));
    let absolute = (TO_TK, ("", "and abs(n) > 1 then B", "`abs` of a measure"));
    for (flags, (definitions, rule, reason)) in both.chain([absolute]) {
        let run = convert(flags, definitions, rule);
        assert_eq!((run.status, &*run.stdout), (2, ""), "{flags} {rule}");
        assert_eq!(run.stderr.matches("[inexpressible]").count(), 1, "{}", run.stderr);
        assert!(run.stderr.contains(reason), "{}", run.stderr);
    }
}

#[test]
fn encoding_and_line_ends_are_kept() {
    let encodings: [fn(&str) -> Vec<u8>; 3] = [
        |text| format!("\u{FEFF}{text}").into_bytes(),
        |text| format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
        |text| text.chars().map(|latin| latin as u8).collect(),
    ];
    for (encode, line_end) in encodings.into_iter().zip(["\r\n", "\n", "\r"]) {
        let encode = |text: &str| encode(&text.replace('\n', line_end));
        let folder = Folder::with(&[]);
        folder
            .write("rules.sleec", encode("// é\ndef_start EVENT Café def_end rule_start rule_end"));
        assert_eq!(folder.run("fmt").status, 0);
        let tidy = "// é\ndef_start\n  event Café\ndef_end\n\nrule_start\nrule_end\n";
        assert_eq!(fs::read(folder.path().join("rules.sleec")).unwrap(), encode(tidy));
    }
}

#[cfg(unix)]
#[test]
fn links_and_permissions_are_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = Folder::with(&[("real/text", UNTIDY)]);
    let (real, link) = (folder.path().join("real/text"), folder.path().join("rules.sleec"));
    symlink(&real, &link).unwrap();
    fs::set_permissions(&real, fs::Permissions::from_mode(0o440)).unwrap();
    assert!(folder.run("fmt").stderr.contains("read-only"));
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    assert_eq!(folder.run("fmt").status, 0);
    assert!(link.is_symlink());
    assert_eq!(fs::read_to_string(&real).unwrap(), format("", UNTIDY).stdout);
    assert_eq!(fs::metadata(&real).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn long_chains_are_wrapped() {
    let (ands, defeaters) = (" and p".repeat(5000), " unless q then B".repeat(5000));
    let text = with_definitions(&format!("rule_start R when A{ands} then B{defeaters} rule_end"));
    for flags in ["", "--dialect legos", "--dialect tk"] {
        let run = format(flags, &text);
        assert_eq!((run.status, &*run.stderr), (0, ""));
        assert_eq!(run.stdout.matches("and ").count(), 5000);
        assert!(run.stdout.lines().all(|line| line.len() <= 100));
    }
}

/// Every file of a folder that can be read formats, does so once and for all, and keeps the
/// verdicts of the command `checking`.
fn round_trip(files: &Path, checking: &str) {
    for path in sleec_files(files) {
        let (folder, bytes) = (Folder::with(&[]), fs::read(&path).unwrap());
        folder.write("rules.sleec", &bytes);
        let mut versions = vec![bytes.clone()];
        for (name, flags) in [("own", ""), ("legos", "--dialect legos"), ("tk", "--dialect tk")] {
            let name = format!("{name}.sleec");
            folder.write(&name, &bytes);
            let run = folder.run(&format!("fmt {flags} {name}"));
            if flags.is_empty() && run.status == 2 {
                assert_eq!(folder.run(&format!("{checking} rules.sleec")).status, 2, "{path:?}");
                break;
            }
            let formatted = fs::read(folder.path().join(&name)).unwrap();
            if !run.stderr.contains("[inexpressible]") {
                assert_eq!(run.status, 0, "{flags} {path:?}: {}", run.stderr);
            }
            // If nothing changed, a second run would repeat the first.
            if formatted != bytes {
                let again = folder.run(&format!("fmt {flags} --check {name}"));
                assert_eq!((run.status, again.status), (0, 0), "{flags} {path:?}");
            }
            // One text needs one check.
            if versions.contains(&formatted) {
                fs::remove_file(folder.path().join(name)).unwrap();
            } else {
                versions.push(formatted);
            }
        }
        if versions.len() > 1 {
            let files = folder.run(&format!("{checking} --format json .")).files();
            assert_eq!(files.len(), versions.len(), "{path:?}");
            let verdicts = |index: usize| each(&files[index]["results"], "verdict");
            assert!((1..files.len()).all(|index| verdicts(index) == verdicts(0)), "{path:?}");
        }
    }
}

/// For large files, on which every check of every version would take too long.
const ONE_CHECK: &str = "conflicts --kind vacuous";

#[test]
fn our_files_keep_their_verdicts() {
    round_trip(&project().join("tests/semantics"), "check");
    round_trip(&project().join("case-studies"), ONE_CHECK);
}

#[test]
fn other_peoples_files_keep_their_verdicts() {
    for (name, checking) in
        [("cases/input", "check"), ("reserve", ONE_CHECK), ("public", ONE_CHECK)]
    {
        if let Some(folder) = shared(name) {
            round_trip(&folder, checking);
        }
    }
}

#[test]
fn an_allow_over_several_lines_is_not_split_into_another_meaning() {
    let text = "def_start event A event B def_end rule_start
        /* wfcheck: allow(\nredundancy) */ R when A then B rule_end";
    let run = Folder::with_rules(text).run("fmt --dialect legos");
    assert_eq!(run.status, 2);
    assert!((run.stdout + &run.stderr).contains("comment of one line"));
}

/// Asserts that the folder has only so many files, each of them whole, and counts the tidy ones.
#[cfg(unix)]
fn count_tidy(folder: &Folder, files: usize) -> usize {
    let tidy = format("", UNTIDY).stdout;
    let entries = fs::read_dir(folder.path()).unwrap();
    let texts: Vec<_> = entries.map(|it| fs::read_to_string(it.unwrap().path()).unwrap()).collect();
    assert_eq!(texts.len(), files, "a temporary file was left");
    assert!(texts.iter().all(|text| *text == tidy || text == UNTIDY));
    texts.iter().filter(|text| **text == tidy).count()
}

/// Runs `fmt` on the folder from a shell, after the commands in `setup`.
#[cfg(unix)]
fn start_formatting(folder: &Folder, setup: &str) -> std::process::Child {
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", &format!("{setup}; exec \"$0\" fmt ."), env!("CARGO_BIN_EXE_wfcheck")]);
    shell.current_dir(folder.path()).stdout(std::process::Stdio::null()).spawn().unwrap()
}

#[cfg(unix)]
#[test]
fn a_signal_leaves_every_file_whole_and_no_other() {
    const FILES: usize = 100;
    for (signal, setup) in [("INT", ":"), ("TERM", ":"), ("HUP", ":"), ("HUP", "trap '' HUP")] {
        let folder = Folder::with(&[]);
        (0..FILES).for_each(|number| folder.write(&format!("{number}.sleec"), UNTIDY));
        let mut child = start_formatting(&folder, setup);
        let has_begun = || fs::read_to_string(folder.path().join("0.sleec")).unwrap() != UNTIDY;
        while !has_begun() && child.try_wait().unwrap().is_none() {
            std::thread::yield_now();
        }
        if child.try_wait().unwrap().is_none() {
            let kill = format!("kill -{signal} {}", child.id());
            std::process::Command::new("sh").args(["-c", &kill]).status().unwrap();
        }
        let (status, tidy) = (child.wait().unwrap(), count_tidy(&folder, FILES));
        assert!(tidy > 0 && (tidy == FILES || status.code().is_none() && setup == ":"), "{signal}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_kill_in_the_middle_of_a_write_leaves_nothing_behind() {
    let folder = Folder::with_rules(UNTIDY);
    // The system ends a program at the write that takes a file over this limit.
    let status = start_formatting(&folder, "ulimit -c 0; ulimit -f 0").wait().unwrap();
    assert_eq!((status.code(), count_tidy(&folder, 1)), (None, 0));
}
