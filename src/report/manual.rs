//! What each code means, read from the pages of the manual so that there is one text.

const FINDINGS: &str = include_str!("../../docs/findings.md");
const ERRORS: &str = include_str!("../../docs/errors.md");
const COMPLIANCE: &str = include_str!("../../docs/compliance.md");

pub(crate) struct Entry {
    pub code: &'static str,
    /// One line.
    pub summary: &'static str,
    /// Markdown. It starts with the summary.
    pub text: &'static str,
}

/// The kinds of finding, and then the reader's errors and warnings.
pub(crate) fn entries() -> impl Iterator<Item = Entry> {
    let findings = FINDINGS.split("\n## `").skip(1).filter_map(|section| {
        let (code, text) = section.split_once('`')?;
        Some(Entry { code, summary: text.trim().lines().next()?, text: text.trim() })
    });
    let diagnostics =
        crate::base::diagnostic::Code::ALL.iter().map(|code| code.as_str()).filter_map(|code| {
            let row = ERRORS.lines().chain(COMPLIANCE.lines()).find_map(|line| {
                line.strip_prefix("| `")?.strip_prefix(code)?.strip_prefix("` | ")
            })?;
            let summary = row.trim_end_matches([' ', '|']);
            Some(Entry { code, summary, text: summary })
        });
    findings.chain(diagnostics)
}

impl Entry {
    /// For a terminal: examples indented, and no marks of emphasis.
    pub fn plain_text(&self) -> String {
        let mut text = format!("{}: ", self.code);
        let mut in_example = false;
        for line in self.text.lines() {
            if line.starts_with("```") {
                in_example = !in_example;
            } else if in_example {
                text += &format!("    {line}\n");
            } else {
                text += &(line.replace("**", "") + "\n");
            }
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::diagnostic::Code;

    #[test]
    fn every_code_has_an_entry() {
        for code in Code::ALL {
            assert!(entries().any(|entry| entry.code == code.as_str()), "{}", code.as_str());
        }
    }
}
