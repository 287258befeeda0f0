//! The answer of `wfcheck solve`, as text and as JSON.

use itertools::Itertools;
use serde::Serialize;

use super::json::{self, Reason};
use crate::base::escape::visible;
use crate::base::wording::count;
use crate::logic::notation::{FolAnswer, FolObject, spelled};

pub(crate) fn to_json(answer: &FolAnswer) -> String {
    #[derive(Serialize)]
    struct Document<'a> {
        version: u32,
        #[serde(flatten)]
        answer: &'a FolAnswer,
    }
    json::to_string(&Document { version: 1, answer })
}

fn object(object: &FolObject) -> String {
    let fields =
        object.fields.iter().map(|(name, value)| format!("{} = {value}", spelled(name))).join(", ");
    let fields = if fields.is_empty() { fields } else { format!(" {{ {fields} }}") };
    format!("  {}[{}]{fields}", spelled(&object.class), object.keys.iter().format(", "))
}

pub(crate) fn text(answer: &FolAnswer) -> String {
    let mut lines = Vec::new();
    match answer {
        FolAnswer::Sat { objects, absent, may_be_smaller } => {
            let size = count(objects.len(), "object");
            lines.push(match may_be_smaller {
                true => format!("sat: a solution has {size}; a search was cut short, so there may be a smaller one"),
                false => format!("sat: a smallest solution has {size}"),
            });
            lines.extend(objects.iter().map(object));
            lines.extend(
                (!absent.is_empty()).then(|| "with these fields of absent objects:".to_owned()),
            );
            lines.extend(absent.iter().map(object));
        }
        FolAnswer::Unsat { core, may_be_smaller } => {
            lines.push("unsat: no solution of any size satisfies".to_owned());
            lines.extend(core.iter().map(|name| format!("  {}", spelled(name))));
            lines.extend(
                may_be_smaller.then(|| {
                    "a search was cut short, so some of these may not be needed".to_owned()
                }),
            );
        }
        FolAnswer::Unknown { reason, internal_fault, none_up_to } => {
            lines.push(String::from(match reason {
                _ if *internal_fault => {
                    "unknown: an answer failed its own check, which is a fault in wfcheck"
                }
                Reason::Bound => "unknown: the search reached its bound; try a larger `--bound`",
                Reason::Timeout => "unknown: the search ran out of time; try a longer `--timeout`",
                Reason::Solver => {
                    "unknown: the solver gave up, or its answer could not be confirmed"
                }
            }));
            lines
                .extend(none_up_to.map(|most| {
                    format!("there is no solution of up to {}", count(most, "object"))
                }));
        }
    }
    lines.iter().map(|line| visible(line) + "\n").collect()
}
