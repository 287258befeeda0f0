//! Scenarios that no patch may break.

use crate::analysis::checks::{Control, Settings, scenarios};
use crate::sleec::scenario::{Scenario, Script};
use crate::sleec::spec::Spec;

/// A file of scenarios, of which those are kept that pass before any patch.
pub(crate) struct Kept {
    pub path: String,
    pub script: Script,
    passes: Vec<bool>,
}

impl Kept {
    pub fn new(
        path: String,
        script: Script,
        spec: &Spec,
        settings: &Settings,
        control: Control,
    ) -> Self {
        let answers = scenarios::test(spec, &script.scenarios, settings, control);
        let passes = answers.iter().map(|it| it.passes()).collect();
        Kept { path, script, passes }
    }

    pub fn scenarios(&self) -> impl Iterator<Item = &Scenario> {
        self.script.scenarios.iter().zip(&self.passes).filter(|it| *it.1).map(|it| it.0)
    }

    /// Such as `the scenario "A refusal stands" (ward.scenarios:12)`.
    pub(super) fn name(&self, scenario: &Scenario) -> String {
        let place = format!("{}:{}", self.path, self.script.source.line_of(scenario.span.start));
        match &scenario.name {
            Some(name) => format!("the scenario \"{name}\" ({place})"),
            None => format!("the scenario at {place}"),
        }
    }
}
