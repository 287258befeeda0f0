//! Names for files that are made from a user's words.

use std::collections::HashSet;

/// File systems allow 255 bytes in a name; this leaves room for a number and the extension.
const LONGEST_PART: usize = 100;

/// Hands out names that differ even where a file system ignores case.
#[derive(Default)]
pub(crate) struct FileNames(HashSet<String>);

impl FileNames {
    /// For the part of a name before its first dot, where Windows keeps some names for devices.
    pub fn without_devices() -> Self {
        let ports = "0123456789¹²³".chars().flat_map(|it| [format!("com{it}"), format!("lpt{it}")]);
        FileNames(ports.chain(["con", "prn", "aux", "nul"].map(String::from)).collect())
    }

    pub fn unique(&mut self, wanted: &str) -> String {
        let safe = |c: char| if c.is_alphanumeric() || c == '_' { c } else { '-' };
        let mut base = String::new();
        for character in wanted.chars().map(safe) {
            if base.len() < LONGEST_PART {
                base.push(character);
            }
        }
        let numbered = (2..).map(|number| format!("{base}-{number}"));
        let mut candidates = std::iter::once(base.clone()).chain(numbered);
        // Some small letters, such as σ and ς, share a capital.
        candidates.find(|it| self.0.insert(it.to_uppercase().to_lowercase())).unwrap_or_default()
    }
}
