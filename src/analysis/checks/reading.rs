//! The warning that a finding depends on reading a file otherwise than SLEEC-TK does.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Check, Conflict, Control, Findings, Settings, Subject, Verdict, run};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::wording::list;
use crate::sleec::spec::{Loaded, Reading, RuleId};

/// Checks the open findings again in SLEEC-TK's reading, and names those that go away. It does so
/// only if no reading was chosen and the file has only that tool's syntax.
pub(crate) fn warn_of_tk_reading(
    loaded: &Loaded,
    findings: &Findings,
    settings: &Settings,
    control: Control,
) -> Option<Diagnostic> {
    let open = findings.results.iter().filter(|it| it.is_open()).map(|it| it.subject).collect_vec();
    let spec = if open.is_empty() { None } else { loaded.as_tk_might_mean_it() }?;
    let conflicts = findings.conflicts.iter().filter(|it| it.allowed.is_none()).collect_vec();
    // A conflict is not reported if one of its rules is vacuous, yet it has not gone away then.
    let of_conflict = |conflict: &Conflict| {
        let rules = conflict.cause.rules.iter().map(|rule| rule.index());
        let pairs = rules.cartesian_product([Check::Vacuous, Check::Situational]);
        pairs.map(|(index, check)| Subject { check, index }).collect_vec()
    };
    let subjects = open.iter().copied().chain(conflicts.iter().flat_map(|it| of_conflict(it)));
    let settings =
        Settings { witnesses: false, examples: 1, warnings: false, game: None, ..*settings };
    let control = Control { progress: &|_| {}, ..control };
    let again = run(&spec, &subjects.unique().collect_vec(), &settings, control);
    let verdicts: FxHashMap<_, _> =
        again.results.iter().map(|it| (it.subject, it.verdict)).collect();

    let is_gone = |conflict: &Conflict| {
        let is_part =
            |it: &Conflict| it.cause.rules.iter().all(|rule| conflict.cause.rules.contains(rule));
        let is_clear = |it: &Subject| match verdicts[it] {
            Verdict::Ok => true,
            Verdict::Issue => it.check == Check::Situational,
            Verdict::Unknown(_) => false,
        };
        of_conflict(conflict).iter().all(is_clear) && !again.conflicts.iter().any(is_part)
    };
    let name = |rule: &RuleId| spec[*rule].item.name.clone();
    let gone_conflicts = conflicts.iter().filter(|it| is_gone(it)).filter_map(|conflict| {
        let names = list(conflict.cause.rules.iter().map(name), "and");
        Some((*conflict.cause.rules.first()?, format!("the conflict of {names}")))
    });
    let gone_others = open.iter().filter(|it| verdicts[*it] == Verdict::Ok).filter_map(|it| {
        let what = match it.check {
            Check::Vacuous => "vacuous conflict",
            Check::Redundancy => "redundancy",
            _ => return None,
        };
        it.rule().map(|rule| (rule, format!("the {what} of {}", name(&rule))))
    });
    let (rules, gone): (Vec<_>, Vec<_>) = gone_conflicts.chain(gone_others).unzip();
    let place = spec[*rules.first()?].item.name_span;
    let message = format!("as SLEEC-TK reads this file, {} would go away", list(gone, "and"));
    let help = format!(
        "there, `then E` has no deadline, and `not E within d` allows E again once d has passed\n\
         if that is meant, add the comment `{}`\n\
         if it is not, add `{}`",
        Reading::Tk.comment(),
        Reading::Legos.comment(),
    );
    Some(Diagnostic::new(Code::TkReading, place, message).with_help(help))
}
