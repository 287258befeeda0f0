//! Guesses at the word that was meant.

/// Longer words get no suggestion: comparing two takes the product of their lengths.
const LONGEST_WORD: usize = 128;

/// The candidate that `word` most likely misspells, if any is close. The first wins a tie.
pub(crate) fn nearest<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    Suggester::default().nearest(word, candidates)
}

/// Makes suggestions until a fixed amount of work is spent, so that many misspellings among many
/// names cannot take quadratic time.
#[derive(Debug)]
pub(crate) struct Suggester {
    steps_left: usize,
}

impl Default for Suggester {
    fn default() -> Self {
        Suggester { steps_left: 50_000_000 }
    }
}

impl Suggester {
    pub fn nearest<'a>(
        &mut self,
        word: &str,
        candidates: impl IntoIterator<Item = &'a str>,
    ) -> Option<&'a str> {
        /// The fixed cost of looking at one candidate, in steps.
        const OVERHEAD: usize = 32;
        if word.len() > LONGEST_WORD {
            return None;
        }
        let folded = word.to_lowercase();
        let length = folded.chars().count();
        let mut best = None;
        let mut to_beat = (length / 3).max(1) + 1;
        for candidate in candidates {
            self.steps_left = self.steps_left.checked_sub(OVERHEAD)?;
            if candidate.len() > LONGEST_WORD
                || candidate.chars().count().abs_diff(length) >= to_beat
            {
                continue;
            }
            self.steps_left = self.steps_left.saturating_sub(length * candidate.len());
            let distance = strsim::osa_distance(&folded, &candidate.to_lowercase());
            if distance < to_beat && distance < length {
                (best, to_beat) = (Some(candidate), distance);
            }
        }
        best
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_close_words_are_suggested() {
        let names = ["Fall", "high", "CallEmergencyServices", "R1", "R2", "x"];
        for (word, expected) in [
            ("Fal", Some("Fall")),
            ("FALL", Some("Fall")),
            ("hihg", Some("high")),
            ("CallEmergncyService", Some("CallEmergencyServices")),
            ("r2", Some("R2")),
            ("R3", Some("R1")),
            ("Smoke", None),
            ("y", None),
            ("", None),
        ] {
            assert_eq!(nearest(word, names), expected, "{word}");
        }
    }

    #[test]
    fn the_work_is_bounded() {
        let mut suggester = Suggester { steps_left: 1_000 };
        assert_eq!(suggester.nearest("Fal", ["Fall"]), Some("Fall"));
        assert_eq!(suggester.nearest("Fal", std::iter::repeat("Smoke")), None);
    }
}
