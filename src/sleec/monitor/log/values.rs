//! Names and values as people write them.

use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

use super::{Complaint, quote};
use crate::base::wording::list;
use crate::sleec::spec::{Measure, MeasureKind, nearest};

/// A name in lower case, without spaces, `_` and `-`.
pub(super) fn folded(name: &str) -> String {
    let kept = name.nfc().filter(|&it| !it.is_whitespace() && it != '_' && it != '-');
    kept.flat_map(char::to_lowercase).collect()
}

/// Finds a name as it is written, or else folded, if only one folds that way.
pub(super) struct Names<'s> {
    all: Vec<&'s str>,
    exact: FxHashMap<&'s str, usize>,
    loose: FxHashMap<String, Option<usize>>,
}

impl<'s> Names<'s> {
    pub fn new(names: impl Iterator<Item = &'s str>) -> Self {
        let all: Vec<_> = names.collect();
        let mut loose = FxHashMap::default();
        for (place, name) in all.iter().enumerate() {
            loose.entry(folded(name)).and_modify(|it| *it = None).or_insert(Some(place));
        }
        Names { exact: all.iter().copied().zip(0..).collect(), all, loose }
    }

    pub fn exactly(&self, name: &str) -> Option<usize> {
        self.exact.get(name).copied()
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.exactly(name).or_else(|| *self.loose.get(&folded(name))?)
    }

    pub fn suggestion(&self, name: &str) -> Option<String> {
        nearest(name, self.all.iter().copied()).map(|near| format!("did you mean `{near}`?"))
    }

    pub fn listed(&self) -> String {
        list(&self.all, "or")
    }
}

pub(super) fn value(text: &str, measure: &Measure, levels: &Names) -> Result<i64, Complaint> {
    let complaint =
        |help| (format!("{} is no value for `{}`", quote(text), measure.item.name), help);
    let is_among = |words: [&str; 6]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
    match measure.kind {
        MeasureKind::Boolean if is_among(["true", "yes", "1", "y", "t", "on"]) => Ok(1),
        MeasureKind::Boolean if is_among(["false", "no", "0", "n", "f", "off"]) => Ok(0),
        MeasureKind::Boolean => Err(complaint("write true or false, yes or no, 1 or 0".into())),
        MeasureKind::Numeric => match number(text) {
            Ok((whole, false)) => Ok(whole),
            Ok(_) => Err(complaint("measures are whole numbers; use a smaller unit".into())),
            Err(help) => Err(complaint(help.into())),
        },
        MeasureKind::Scale(_) => levels.find(text).map(|place| place as i64).ok_or_else(|| {
            complaint(
                levels.suggestion(text).unwrap_or_else(|| format!("write {}", levels.listed())),
            )
        }),
    }
}

/// The whole part, and whether a fraction is left over. The error is advice.
pub(super) fn number(text: &str) -> Result<(i64, bool), &'static str> {
    if let Ok(whole) = text.parse() {
        return Ok((whole, false));
    }
    let text = text.replace('−', "-");
    let (whole, fraction) = text.split_once(['.', ',']).unwrap_or((&text, ""));
    let digits = whole.trim_start_matches(['-', '+']);
    let is_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    if text.contains(['e', 'E']) && text.parse::<f64>().is_ok() {
        return Err("a spreadsheet drops digits when it writes an exponent; write plain digits");
    }
    if digits.is_empty() || !is_digits(digits) || !is_digits(fraction) {
        return Err("write a number in plain digits, with no unit or thousands separator");
    }
    if fraction.len() == 3 && digits.len() <= 3 && !digits.starts_with('0') {
        return Err("its last three digits could be thousands or a fraction; write plain digits");
    }
    let whole = whole.parse().map_err(|_| "the number must fit in 64 bits")?;
    Ok((whole, fraction.bytes().any(|byte| byte != b'0')))
}
