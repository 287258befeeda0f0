//! All five checks on the case studies, on one thread and on all.

use std::num::NonZeroUsize;

use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};
use wfcheck::{Options, Specification};

fn threads(criterion: &mut Criterion) {
    let rules =
        Specification::parse(include_str!("../case-studies/medication-robot.sleec")).unwrap();
    let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
    let mut group = criterion.benchmark_group("threads");
    for jobs in 1..=cores {
        let options = Options::default().jobs(jobs);
        group.bench_function(BenchmarkId::from_parameter(jobs), |bencher| {
            bencher.iter(|| rules.check(&options))
        });
    }
    group.finish();
}

criterion_group!(benches, threads);
criterion_main!(benches);
