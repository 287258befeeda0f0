//! From replies to a verdict.

use itertools::Itertools;

use crate::analysis::assist::Reply;

#[derive(Clone, Debug)]
pub(crate) struct Vote {
    /// The answer, or the reason why the reply has none.
    pub answer: Result<bool, &'static str>,
    /// The reply without its answer, or all of it if it has none.
    pub rationale: String,
}

impl Vote {
    /// The answer is a line of its own, the first or the last, that no other such line contradicts.
    pub fn read(reply: &Reply) -> Vote {
        let none = |why| Vote { answer: Err(why), rationale: reply.text.trim().to_owned() };
        if let Some(fault) = reply.fault() {
            return none(fault);
        }
        let text = reply.conclusion();
        let lines = text.trim().lines().collect_vec();
        let at_an_end = lines.first().into_iter().chain(lines.last()).find_map(|it| answer_in(it));
        match at_an_end {
            Some(answer) if lines.iter().all(|it| answer_in(it) != Some(!answer)) => {
                let rest = lines.iter().filter(|it| answer_in(it).is_none()).join("\n");
                Vote { answer: Ok(answer), rationale: rest.trim().to_owned() }
            }
            _ => none("had no readable answer"),
        }
    }
}

fn answer_in(line: &str) -> Option<bool> {
    let line = line.replace(['*', '`', '"'], "").trim().to_lowercase();
    let word = line.strip_prefix("answer:").unwrap_or(&line).trim();
    word.strip_suffix('.').unwrap_or(word).parse().ok()
}

/// The votes on one statement.
#[derive(Clone, Debug, Default)]
pub(crate) struct Poll(pub Vec<Vote>);

impl Poll {
    pub fn count(&self, answer: Option<bool>) -> usize {
        self.0.iter().filter(|it| it.answer.ok() == answer).count()
    }

    /// The answer of more than half of all votes, counting those that gave no answer.
    pub fn majority(&self) -> Option<bool> {
        [true, false].into_iter().find(|&it| 2 * self.count(Some(it)) > self.0.len())
    }

    fn is_tied(&self) -> bool {
        self.count(Some(true)) > 0 && self.count(Some(true)) == self.count(Some(false))
    }
}

/// What the model's votes say of a requirement. Unlike the verdict of a check, it proves nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Opinion {
    Satisfied,
    NotSatisfied,
    Inconsistent,
    NoAnswer,
}

/// A poll for each [`super::Polarity`], in order.
#[derive(Clone, Debug, Default)]
pub(crate) struct Argument(pub [Poll; 2]);

impl Argument {
    /// Reads the votes from the replies to [`super::Method::prompts`].
    pub fn of(replies: &[Reply]) -> Argument {
        let (stated, inverted) = replies.split_at(replies.len() / 2);
        Argument([stated, inverted].map(|it| Poll(it.iter().map(Vote::read).collect())))
    }

    pub fn verdict(&self) -> Opinion {
        match self.0.each_ref().map(Poll::majority) {
            [Some(true), Some(false)] => Opinion::Satisfied,
            [Some(false), Some(true)] => Opinion::NotSatisfied,
            [Some(_), Some(_)] => Opinion::Inconsistent,
            _ if self.0.iter().any(Poll::is_tied) => Opinion::Inconsistent,
            _ => Opinion::NoAnswer,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn answers_are_read_strictly() {
        for (text, expected) in [
            ("True", Some(true)),
            ("**Answer:** false.\r\nIt is true that it asks.", Some(false)),
            ("It asks.\nAnswer: True\n", Some(true)),
            ("<think>\nFalse\n</think>\nAnswer: True", Some(true)),
            ("<think>\nFalse", None),
            ("Answer: True\nAnswer: False", None),
            ("Answer: True or False", None),
            ("Not true", None),
            ("True?", None),
            ("One might say\nAnswer: True\nbut no.", None),
        ] {
            let vote = Vote::read(&Reply { text: text.to_owned(), ..Reply::default() });
            assert_eq!(vote.answer.ok(), expected, "{text}");
        }
    }
}
