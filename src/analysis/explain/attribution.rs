//! The notes that say whom a finding concerns, and where its rules come from.

use itertools::Itertools;

use super::{Diagnosis, Explainer};
use crate::base::wording::{MOST_LISTED, list};
use crate::sleec::spec::{Attribution, Item};

impl Explainer<'_> {
    /// Names the owners and the sources of the rules, concerns and purposes in a diagnosis.
    pub fn attribute(&self, diagnosis: &mut Diagnosis) {
        let subjects = diagnosis.subjects.iter().map(|it| it.item(self.spec));
        let rules = diagnosis.rules.iter().map(|&it| &self.spec[it].item);
        let items = subjects.chain(rules).filter(|it| !it.attribution.markers.is_empty());
        let items = items.unique_by(|it| it.span).collect_vec();
        let owners = self.grouped("owner", &items, |it| &it.owners);
        let sources = self.grouped("source", &items, |it| &it.sources);
        owners.into_iter().chain(sources).for_each(|it| diagnosis.note(it));
    }

    /// "owners: Nurse for R1 and R2; Data protection officer for R3"
    fn grouped(
        &self,
        noun: &str,
        items: &[&Item],
        part: fn(&Attribution) -> &Vec<String>,
    ) -> Option<String> {
        let all = items.iter().flat_map(|it| part(&it.attribution)).unique().collect_vec();
        let entries = all.iter().take(MOST_LISTED).map(|&entry| {
            let own = items.iter().filter(|it| part(&it.attribution).contains(entry));
            format!("{entry} for {}", list(own.map(|it| self.english.name(it)), "and"))
        });
        let more =
            (all.len() > MOST_LISTED).then(|| format!("and {} more", all.len() - MOST_LISTED));
        let plural = if all.len() == 1 { "" } else { "s" };
        (!all.is_empty()).then(|| format!("{noun}{plural}: {}", entries.chain(more).join("; ")))
    }
}
