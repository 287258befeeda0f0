//! Writes a formula with only the brackets that MonPoly's precedence needs.

use fastrand::Rng;

use crate::ast::*;

// From the loosest to the tightest.
const LET: u8 = 1;
const SINCE: u8 = 2;
const TEMPORAL: u8 = 3;
const QUANTIFIER: u8 = 4;
const NOT: u8 = 9;

/// The seed chooses among spellings.
pub fn text(formula: &Formula, seed: u64) -> String {
    Printer(Rng::with_seed(seed)).formula(formula, 0, 0)
}

struct Printer(Rng);

impl Printer {
    fn any(&mut self, spellings: &[&'static str]) -> &'static str {
        spellings[self.0.usize(..spellings.len())]
    }

    /// It stands where operators from `loosest` on may, and before one of the level `next`.
    fn formula(&mut self, formula: &Formula, loosest: u8, next: u8) -> String {
        let (level, head, operand) = match formula {
            Formula::Constant(truth) => return truth.to_string().to_uppercase(),
            Formula::Event(name, arguments) => {
                let arguments = Vec::from_iter(arguments.iter().map(|it| term(it, 0)));
                return format!("{name}({})", arguments.join(self.any(&[",", ", "])));
            }
            Formula::Call(called, argument) => {
                return format!("{}({})", called.name, term(argument, 0));
            }
            Formula::Compare(left, order, right) => {
                return format!("{} {order} {}", term(left, 0), term(right, 0));
            }
            Formula::Limit(it, order, limit) => {
                let (group, body) = (
                    it.group.map_or(String::new(), |it| format!("; {it}")),
                    self.formula(&it.body, 0, 0),
                );
                return format!(
                    "(EXISTS k. (k <- {} y{group} ({body})) AND k {order} {})",
                    it.operator,
                    term(limit, 0)
                );
            }
            Formula::Ago(inner, order, gap) => {
                let inner = self.formula(inner, 0, 0);
                return format!(
                    "(EXISTS t, u. ts(t) AND (ONCE ({inner}) AND ts(u)) AND t - u {order} {gap})"
                );
            }
            Formula::Binary(left, operator, interval, right) => {
                let (level, is_to_the_right) = match operator {
                    Binary::Since | Binary::Until => (SINCE, true),
                    Binary::Equiv => (5, false),
                    Binary::Implies => (6, true),
                    Binary::Or => (7, false),
                    Binary::And => (8, false),
                };
                if level < loosest {
                    return format!("({})", self.formula(formula, 0, 0));
                }
                return format!(
                    "{}{}{}{} {}",
                    self.formula(left, level + u8::from(is_to_the_right), level),
                    self.any(&[" ", " ", " ", " ", " ", "\n", " (* OR *) ", " # NOT\n"]),
                    format!("{operator:?}").to_uppercase(),
                    self.interval(*interval),
                    self.formula(right, level + u8::from(!is_to_the_right), next),
                );
            }
            Formula::Not(operand) => (NOT, "NOT".to_owned(), operand),
            Formula::Exists(names, body) => {
                (QUANTIFIER, format!("EXISTS {}.", names.join(", ")), body)
            }
            Formula::Forall(names, body) => {
                (QUANTIFIER, format!("FORALL {}.", names.join(",")), body)
            }
            Formula::Unary(operator, interval, operand) => {
                let word = self.any(match operator {
                    Unary::Previous => &["PREVIOUS", "PREV"],
                    Unary::Next => &["NEXT"],
                    Unary::Once => &["ONCE"],
                    Unary::Eventually => &["EVENTUALLY", "SOMETIMES"],
                    Unary::PastAlways => &["PAST_ALWAYS", "HISTORICALLY"],
                    Unary::Always => &["ALWAYS"],
                });
                (TEMPORAL, word.to_owned() + &self.interval(*interval), operand)
            }
            Formula::Let(definition, rest) => {
                let Definition { name, parameter, body } = &**definition;
                (LET, format!("LET {name}({parameter}) = {} IN", self.formula(body, 0, 0)), rest)
            }
        };
        // A prefix operator would swallow what follows, if that binds more tightly.
        if next > level {
            format!("({head} {})", self.formula(operand, level, 0))
        } else {
            format!("{head} {}", self.formula(operand, level, next))
        }
    }

    fn interval(&mut self, interval: Option<Interval>) -> String {
        let Some(Interval { from: (from, is_open), to }) = interval else { return String::new() };
        let end = match to {
            Some((to, is_open)) => self.time(to) + if is_open { ")" } else { "]" },
            None => self.any(&["*)", "*]"]).to_owned(),
        };
        format!(
            "{}{}{},{end}",
            self.any(&["", " "]),
            if is_open { '(' } else { '[' },
            self.time(from)
        )
    }

    fn time(&mut self, seconds: i64) -> String {
        match seconds {
            0 => self.any(&["0", "0s", "0h", "0d"]).to_owned(),
            60 => self.any(&["60", "1m"]).to_owned(),
            _ => format!("{seconds}{}", self.any(&["", "s"])),
        }
    }
}

fn term(written: &Term, loosest: u8) -> String {
    match written {
        Term::Constant(Value::Number(number)) => number.to_string(),
        Term::Constant(Value::Text(text)) => format!("\"{text}\""),
        Term::Variable(name) => (*name).to_owned(),
        Term::Wildcard => "_".to_owned(),
        Term::Negated(inner) => format!("-{}", term(inner, 2)),
        Term::Arithmetic(left, '%', right) => format!("({} MOD {})", term(left, 2), term(right, 2)),
        Term::Arithmetic(left, sign, right) => {
            let level = u8::from(matches!(sign, '*' | '/'));
            let text = format!("{} {sign} {}", term(left, level), term(right, level + 1));
            if level < loosest { format!("({text})") } else { text }
        }
    }
}
