//! Formatting keeps every comment and every verdict, and a second run changes nothing.

use std::collections::HashSet;

use crate::common::{Run, wfcheck};
use crate::harness::{Fault, Tally, ensure, for_random_specs, for_specs_with_additions};
use crate::oracle::ast::Spec;
use crate::oracle::print::{self, Style};
use crate::product::options;

/// Puts numbered comments and odd space between the words.
fn sprinkle(text: &str) -> (String, usize) {
    let mut random = fastrand::Rng::with_seed(text.len() as u64);
    let (mut sprinkled, mut count) = (String::new(), 0);
    for line in text.lines() {
        let has_comment = line.contains("//") || line.contains("/*");
        for word in line.split(' ') {
            sprinkled += word;
            let comment = match random.u8(..40) {
                _ if has_comment => None,
                0 => Some(format!(" // #{count}#\n")),
                1 => Some(format!(" /* #{count}# */")),
                2 => Some(format!("\n\n// #{count}#\n")),
                3 => Some(format!("\n/* #{count}#\n more */")),
                _ => None,
            };
            count += usize::from(comment.is_some());
            sprinkled += &(comment.unwrap_or_default() + [" ", " ", "\t "][random.usize(..3)]);
        }
        sprinkled.push('\n');
    }
    (sprinkled, count)
}

fn verdicts(text: &str) -> Result<Vec<String>, Fault> {
    let spec = wfcheck::Specification::parse(text).map_err(|it| format!("{it:?}\n{text}"))?;
    let report = spec.check(&options().witnesses(false));
    let verdicts = report.results.iter().map(|result| format!("{:?}", result.verdict));
    let sources =
        report.attributions.iter().map(|it| format!("{:?}", (&it.name, &it.sources, &it.owners)));
    Ok(verdicts.chain(sources).collect())
}

#[test]
fn formatted_text_reads_back_the_same() {
    for_random_specs(40, |spec, style, tally| keeps_verdicts("", spec, style, tally))
        .assert_seen("legos");
}

#[test]
fn formatted_additions_read_back_the_same() {
    for_specs_with_additions(20, |spec, style, tally| keeps_verdicts("", spec, style, tally))
        .assert_seen("plain");
}

#[test]
fn text_in_the_reading_of_sleec_tk_reads_back_the_same() {
    const HEADER: &str = "// wfcheck: reading tk\n";
    for_random_specs(20, |spec, style, tally| keeps_verdicts(HEADER, spec, style, tally))
        .assert_seen("legos");
}

fn keeps_verdicts(header: &str, spec: &Spec, style: Style, tally: &mut Tally) -> Result<(), Fault> {
    let (text, comments) = sprinkle(&print::spec(spec, style).text);
    let text = format!("{header}{text}");
    let expected = verdicts(&text)?;
    // The plain layout is often that of a dialect, and one text needs one check.
    let mut checked = HashSet::new();
    for (what, flags) in
        [("plain", &[][..]), ("legos", &["--dialect=legos"]), ("tk", &["--dialect=tk"])]
    {
        let format = |text| Run::with_input(wfcheck().args(["fmt", "-"]).args(flags), text);
        let once = format(&text);
        if what != "plain" && once.stderr.contains("[inexpressible]") {
            continue;
        }
        ensure!(once.status == 0, "{what}: {}\n{text}", once.stderr);
        let after = &once.stdout;
        ensure!(format(after) == once, "{what} changes again:\n{after}");
        let is_kept = |number| after.matches(&format!("#{number}#")).count() == 1;
        ensure!((0..comments).all(is_kept), "{what} loses a comment:\n{text}\n{after}");
        if checked.insert(after.clone()) {
            ensure!(verdicts(after)? == expected, "{what} changes a verdict:\n{text}\n{after}");
        }
        tally.count(what);
    }
    Ok(())
}
