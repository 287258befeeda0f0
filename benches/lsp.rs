//! From an edit to all findings, over the protocol on the real binary.

#[path = "../tests/common/mod.rs"]
mod common;
#[path = "../tests/common/editor.rs"]
mod editor;

use std::time::Duration;

use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};

fn edit_to_findings(criterion: &mut Criterion) {
    let folder = common::shared("reserve").unwrap_or(common::project().join("case-studies"));
    let mut group = criterion.benchmark_group("edit-to-findings");
    group.sampling_mode(SamplingMode::Flat).sample_size(20);
    group.warm_up_time(Duration::from_millis(300)).measurement_time(Duration::from_secs(2));
    for path in common::sleec_files(&folder) {
        let text = String::from_utf8_lossy(&std::fs::read(&path).unwrap()).into_owned();
        group.bench_function(path.file_stem().unwrap().to_string_lossy(), |bencher| {
            let mut editor = editor::Editor::with(&text);
            let expected = editor.findings();
            bencher.iter(|| {
                // The server keeps nothing from one text to the next, so any edit costs the same.
                editor.edit(&format!("{text}\n// {}", editor.version));
                assert_eq!(editor.findings(), expected);
            });
        });
    }
}

criterion_group!(benches, edit_to_findings);
criterion_main!(benches);
