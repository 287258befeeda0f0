//! The names that the user says have changed from the old file to the new one.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::diagnostic::quote;
use crate::base::wording::list;
use crate::sleec::spec::{Item, MeasureKind, Spec, nearest};
use crate::sleec::syntax::words::normalise;

/// What a name can stand for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Sort {
    Event,
    Measure,
    State,
    Constant,
    Level,
    Rule,
    Group,
    Concern,
    Purpose,
}

impl Sort {
    pub fn noun(self) -> &'static str {
        match self {
            Sort::Event => "event",
            Sort::Measure => "measure",
            Sort::State => "state",
            Sort::Constant => "constant",
            Sort::Level => "level",
            Sort::Rule => "rule",
            Sort::Group => "group",
            Sort::Concern => "concern",
            Sort::Purpose => "purpose",
        }
    }

    fn with_article(self) -> String {
        format!("{} {}", if self == Sort::Event { "an" } else { "a" }, self.noun())
    }

    /// Measures and states are matched with one another, since a state can replace a measure.
    pub fn family(self) -> Sort {
        if self == Sort::State { Sort::Measure } else { self }
    }
}

/// Every name of a file, in the order of the sorts.
pub(super) fn names<'s>(spec: &'s Spec, constants: &[&'s str]) -> Vec<(Sort, &'s str)> {
    let named = |sort, item: &'s Item| (sort, item.name.as_str());
    let levels = spec.measures.iter().flat_map(|it| levels(&it.kind));
    (spec.events.iter().map(|it| named(Sort::Event, &it.item)))
        .chain(spec.measures.iter().map(|it| named(Sort::Measure, &it.item)))
        .chain(spec.fluents.iter().map(|it| named(Sort::State, &it.item)))
        .chain(constants.iter().map(|&it| (Sort::Constant, it)))
        .chain(levels.map(|it| (Sort::Level, it.as_str())))
        .chain(spec.rules.iter().map(|it| named(Sort::Rule, &it.item)))
        .chain(spec.groups.iter().map(|it| named(Sort::Group, &it.item)))
        .chain(spec.concerns.iter().map(|it| named(Sort::Concern, &it.item)))
        .chain(spec.purposes.iter().map(|it| named(Sort::Purpose, &it.item)))
        .unique()
        .collect()
}

/// Empty for a measure that is no scale.
pub(super) fn levels(kind: &MeasureKind) -> &[String] {
    if let MeasureKind::Scale(levels) = kind { levels } else { &[] }
}

pub(crate) struct Renamed {
    /// What it is in the old file.
    pub sort: Sort,
    pub old: String,
    pub new: String,
}

impl Renamed {
    pub(super) fn refusal(&self, why: &str) -> String {
        refusal(&self.old, &self.new, why)
    }
}

fn refusal(old: &str, new: &str, why: &str) -> String {
    format!("cannot read {} as renamed to {}: {why}", quote(old), quote(new))
}

#[derive(Default)]
pub(crate) struct Renaming {
    /// In the order in which they were given.
    pub all: Vec<Renamed>,
}

impl Renaming {
    /// Each pair renames everything that has the first name in the old file and has the second, as
    /// the same sort of thing, in the new one. All pairs apply at once, so two names can be swapped.
    pub(super) fn new(
        pairs: &[(String, String)],
        names: [Vec<(Sort, &str)>; 2],
    ) -> Result<Self, String> {
        let mut renaming = Renaming::default();
        for (old, new) in pairs.iter().map(|it| (normalise(&it.0), normalise(&it.1))).unique() {
            let fail = |why: String| refusal(&old, &new, &why);
            let were = sorts_of(&old, &names[0], "old").map_err(fail)?;
            let are = sorts_of(&new, &names[1], "new").map_err(fail)?;
            let is_kept = |was: &&Sort| are.iter().any(|it| it.family() == was.family());
            let kept = were.iter().filter(is_kept).collect_vec();
            if kept.is_empty() {
                let [was, is] =
                    [were, are].map(|it| list(it.iter().map(|it| it.with_article()), "and"));
                return Err(fail(format!("the first is {was}, and the second is {is}")));
            }
            let renamed = |&sort| Renamed { sort, old: old.to_string(), new: new.to_string() };
            renaming.all.extend(kept.into_iter().map(renamed));
        }
        renaming.check_that_names_stay_apart(&names[0])?;
        renaming.all.retain(|it| it.old != it.new);
        Ok(renaming)
    }

    fn check_that_names_stay_apart(&self, old: &[(Sort, &str)]) -> Result<(), String> {
        let (mut sources, mut targets) = (FxHashMap::default(), FxHashMap::default());
        for it in &self.all {
            if let Some(other) = sources.insert((it.sort.family(), it.old.as_str()), &it.new) {
                return Err(it.refusal(&format!("it is also renamed to {}", quote(other))));
            }
            // The levels of different scales may well come to share a name.
            if let Some(other) = targets.insert((it.sort.family(), &it.new), &it.old)
                && it.sort != Sort::Level
            {
                return Err(it.refusal(&format!("{} is renamed to that too", quote(other))));
            }
        }
        let staying = old.iter().map(|&(sort, name)| (sort.family(), name));
        let staying: FxHashSet<_> = staying.filter(|it| !sources.contains_key(it)).collect();
        let mut declared =
            self.all.iter().filter(|it| matches!(it.sort.family(), Sort::Event | Sort::Measure));
        match declared.find(|it| staying.contains(&(it.sort.family(), it.new.as_str()))) {
            Some(it) => Err(it.refusal("the old file declares both, and two cannot become one")),
            None => Ok(()),
        }
    }

    /// The name that the user gave it, if any.
    pub fn given(&self, sort: Sort, old: &str) -> Option<&str> {
        let renamed = self.all.iter().find(|it| it.sort == sort && it.old == old);
        renamed.map(|it| it.new.as_str())
    }

    /// The name under which to look for it in the new file. `None` if its own name has gone to
    /// something else.
    pub fn counterpart<'n>(&'n self, sort: Sort, old: &'n str) -> Option<&'n str> {
        let is_taken = || self.all.iter().any(|it| it.sort == sort && it.new == old);
        self.given(sort, old).or_else(|| (!is_taken()).then_some(old))
    }

    pub(super) fn rename(&self, sort: Sort, name: &mut String) {
        if let Some(new) = self.given(sort, name) {
            *name = new.to_owned();
        }
    }
}

/// What a file has under a name, or else why that is nothing.
fn sorts_of(name: &str, all: &[(Sort, &str)], side: &str) -> Result<Vec<Sort>, String> {
    let sorts = all.iter().filter(|it| it.1 == name).map(|it| it.0).collect_vec();
    if !sorts.is_empty() {
        return Ok(sorts);
    }
    let hint = nearest(name, all.iter().map(|it| it.1));
    let hint = hint.map(|it| format!("; did you mean {}?", quote(it))).unwrap_or_default();
    Err(format!("the {side} file has nothing named {}{hint}", quote(name)))
}
