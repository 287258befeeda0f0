//! A model's opinions of a design, and its scores on a labelled set.

use itertools::Itertools;
use serde_json::{Map, Value, json};

use super::json as wire;
use crate::analysis::assist::argue::{
    Argument, Opinion, Polarity, Poll, Requirement, Score, Scores,
};
use crate::base::escape::visible;

const WIDTH: usize = 100;

fn word(verdict: Opinion) -> &'static str {
    match verdict {
        Opinion::Satisfied => "satisfied",
        Opinion::NotSatisfied => "not satisfied",
        Opinion::Inconsistent => "inconsistent",
        Opinion::NoAnswer => "no answer",
    }
}

/// Every line is marked, so that a model's words cannot pass for ours.
fn quoted(text: &str) -> Vec<String> {
    let text = visible(&text.split_whitespace().join(" "));
    let options =
        textwrap::Options::new(WIDTH).initial_indent("      > ").subsequent_indent("      > ");
    textwrap::wrap(&text, options).into_iter().map(String::from).collect()
}

fn poll_lines(claim: &str, poll: &Poll, shows_all: bool) -> Vec<String> {
    let [yes, no, neither] = [Some(true), Some(false), None].map(|it| poll.count(it));
    let unread = if neither > 0 { format!(", {neither} with no answer") } else { String::new() };
    let claim = visible(&claim.split_whitespace().join(" "));
    let mut lines = vec![format!("  \"{claim}\": {yes} true, {no} false{unread}")];
    let mut votes = poll.0.iter().collect_vec();
    if !shows_all {
        // One reply of each kind, with reasons if any has them.
        votes.sort_by_key(|it| it.rationale.is_empty());
        votes = votes.into_iter().unique_by(|it| it.answer).collect();
    }
    for vote in votes {
        match vote.answer {
            Ok(_) if vote.rationale.is_empty() => continue,
            Ok(answer) => lines.push(format!("    The model's reasons for {answer}:")),
            Err(why) => lines.push(format!("    A reply {why}.")),
        }
        if !vote.rationale.is_empty() {
            lines.extend(quoted(&vote.rationale));
        }
    }
    lines
}

pub(crate) fn text(all: &[(Requirement, Argument)], shows_all: bool) -> String {
    let mut lines = Vec::new();
    for (requirement, argument) in all {
        let (name, verdict) = (visible(&requirement.name), word(argument.verdict()));
        lines.push(format!("{name}: {verdict} (a model's opinion)"));
        for (polarity, poll) in Polarity::BOTH.into_iter().zip(&argument.0) {
            lines.extend(poll_lines(requirement.claim(polarity), poll, shows_all));
        }
        lines.push(String::new());
    }
    let tally =
        [Opinion::Satisfied, Opinion::NotSatisfied, Opinion::Inconsistent, Opinion::NoAnswer]
            .map(|kind| (all.iter().filter(|(_, it)| it.verdict() == kind).count(), word(kind)));
    let tally = tally.iter().filter(|(n, _)| *n > 0).map(|(n, word)| format!("{n} {word}"));
    lines.push(format!("In a language model's opinion, not proved: {}.\n", tally.format(", ")));
    lines.join("\n")
}

pub(crate) fn to_json(all: &[(Requirement, Argument)]) -> String {
    let entry = |(requirement, argument): &(Requirement, Argument)| {
        let verdict = word(argument.verdict()).replace(' ', "-");
        let mut entry =
            json!({"name": requirement.name, "code": requirement.code, "verdict": verdict});
        for (polarity, poll) in Polarity::BOTH.into_iter().zip(&argument.0) {
            let votes = poll.0.iter().map(|it| {
                json!({"answer": it.answer.ok(), "fault": it.answer.err(), "rationale": it.rationale})
            });
            entry[polarity.as_str()] = json!({
                "statement": requirement.claim(polarity),
                "majority": poll.majority(),
                "votes": Value::from_iter(votes),
            });
        }
        entry
    };
    let requirements = Value::from_iter(all.iter().map(entry));
    wire::to_string(&json!({"version": 1, "source": "model-opinion", "requirements": requirements}))
}

pub(crate) fn scores_text(scores: &Scores) -> String {
    let mut rows = vec![("all replies".to_owned(), scores.overall)];
    let by_requirement = scores.by_requirement.iter();
    rows.extend(by_requirement.map(|(code, it)| (format!("  requirement {}", visible(code)), *it)));
    let by_polarity = Polarity::BOTH.into_iter().zip(scores.by_polarity);
    rows.extend(by_polarity.map(|(polarity, it)| (format!("  {}", polarity.as_str()), it)));
    rows.push(("majority votes".to_owned(), scores.majority));
    rows.push(("verdicts".to_owned(), scores.verdicts));
    let width = rows.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
    let lines = rows.iter().map(|(name, score)| {
        let accuracy = score.accuracy().map_or("-".to_owned(), |it| format!("{it:.3}"));
        let Score { right, wrong, undecided } = score;
        let padding = " ".repeat(width - name.chars().count());
        format!("{name}{padding}  {accuracy:>8}  {right:>6}  {wrong:>6}  {undecided:>9}\n")
    });
    format!("{}  accuracy   right   wrong  undecided\n{}", " ".repeat(width), lines.format(""))
}

pub(crate) fn scores_json(scores: &Scores) -> String {
    let one = |it: Score| json!({"accuracy": it.accuracy(), "right": it.right, "wrong": it.wrong, "undecided": it.undecided});
    let by_requirement: Map<_, _> =
        scores.by_requirement.iter().map(|(code, it)| (code.clone(), one(*it))).collect();
    let [stated, inverted] = scores.by_polarity.map(one);
    wire::to_string(&json!({
        "version": 1,
        "overall": one(scores.overall),
        "by_requirement": by_requirement,
        "by_polarity": {"stated": stated, "inverted": inverted},
        "majority": one(scores.majority),
        "verdicts": one(scores.verdicts),
    }))
}
