//! Names and values as people write them.

use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

use super::{Complaint, quote};
use crate::base::wording::list;
use crate::sleec::monitor::decimal::Decimal;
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

    /// The levels of a measure, of which only a scale has any.
    pub fn of_levels(measure: &'s Measure) -> Self {
        let levels = if let MeasureKind::Scale(levels) = &measure.kind { &levels[..] } else { &[] };
        Names::new(levels.iter().map(String::as_str))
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

/// `number` reads the text as a number, or gives advice.
pub(super) fn value(
    text: &str,
    measure: &Measure,
    levels: &Names,
    number: impl FnOnce() -> Result<Decimal, &'static str>,
) -> Result<Decimal, Complaint> {
    let complaint =
        |help| (format!("{} is no value for `{}`", quote(text), measure.item.name), help);
    let is_among = |words: [&str; 6]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
    match measure.kind {
        MeasureKind::Boolean if is_among(["true", "yes", "1", "y", "t", "on"]) => Ok(1.into()),
        MeasureKind::Boolean if is_among(["false", "no", "0", "n", "f", "off"]) => Ok(0.into()),
        MeasureKind::Boolean => Err(complaint("write true or false, yes or no, 1 or 0".into())),
        MeasureKind::Numeric | MeasureKind::Decimal => {
            number().map_err(|help| complaint(help.into()))
        }
        MeasureKind::Scale(_) => levels.find(text).map(|it| (it as i64).into()).ok_or_else(|| {
            complaint(
                levels.suggestion(text).unwrap_or_else(|| format!("write {}", levels.listed())),
            )
        }),
    }
}

/// How one column writes its numbers. That tells whether `1.500` or `1,500` has decimals.
#[derive(Default)]
pub(super) struct Notation {
    pub may_group_by_point: bool,
    /// The mark before decimals that could not be thousands.
    decimal_mark: Option<char>,
    /// The first line on which a point was taken to start decimals with no such evidence.
    first_assumed: Option<u64>,
}

impl Notation {
    /// The error is advice.
    pub fn number(&mut self, text: &str, line: u64) -> Result<Decimal, &'static str> {
        if let Ok(whole) = text.parse::<i64>() {
            return Ok(whole.into());
        }
        let size = text.strip_prefix(['-', '−', '+']).unwrap_or(text);
        let (whole, decimals) = size.split_once(['.', ',']).unwrap_or((size, ""));
        let digits = || whole.bytes().chain(decimals.trim_end_matches('0').bytes());
        if whole.is_empty() || !digits().all(|byte| byte.is_ascii_digit()) {
            return Err(match text.contains(['e', 'E']) && size.parse::<f64>().is_ok() {
                true => "a spreadsheet drops digits when it writes an exponent; write plain digits",
                false => "write a number in plain digits, with no unit or thousands separator",
            });
        }
        whole.parse::<i64>().map_err(|_| "the number must fit in 64 bits")?;
        let mark = size[whole.len()..].chars().next();
        if decimals.len() != 3 || whole.len() > 3 || whole.starts_with('0') {
            self.decimal_mark = mark.filter(|_| !decimals.is_empty()).or(self.decimal_mark);
        } else if (mark, self.decimal_mark, self.may_group_by_point) == (Some('.'), None, false) {
            self.first_assumed.get_or_insert(line);
        } else if mark != self.decimal_mark {
            return Err("its last three digits could be thousands or a fraction; write thousands \
                        with no separator, or a fraction with a fourth decimal");
        }
        let append =
            |units: i128, digit: u8| units.checked_mul(10)?.checked_add((digit - b'0').into());
        let units = digits().try_fold(0, append).ok_or("write at most 38 digits")?;
        let sign = if text.starts_with(['-', '−']) { -1 } else { 1 };
        Ok(Decimal::new(sign * units, (digits().count() - whole.len()) as u32))
    }

    /// The first line with a point that no other number of the column shows to start decimals.
    pub fn first_in_doubt(&self) -> Option<u64> {
        self.first_assumed.filter(|_| self.decimal_mark != Some('.'))
    }
}
