//! Reading, translation, each check, each shape of specification, and the rayon core.

mod shapes;

use std::num::NonZeroUsize;
use std::time::Duration;

use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};
use shapes::Shape;
use wfcheck::{Check, Options, Solver, Specification};

fn generated(shape: Shape, rules: usize) -> Specification {
    Specification::parse(&shape.generate(rules, 0)).unwrap()
}

fn stages(criterion: &mut Criterion) {
    let case_study = include_str!("../case-studies/medication-robot.sleec").to_owned();
    for (name, text) in [("case-study", case_study), ("layered", Shape::Layered.generate(1000, 0))]
    {
        let rules = Specification::parse(&text).unwrap();
        let mut group = criterion.benchmark_group(name);
        group.bench_function("reading", |bencher| bencher.iter(|| Specification::parse(&text)));
        group.bench_function("translation", |bencher| bencher.iter(|| rules.translate_rules()));
        for check in Check::ALL {
            let options = Options::default().jobs(1).checks([check]);
            group.bench_function(check.name(), |bencher| bencher.iter(|| rules.check(&options)));
        }
    }
}

fn shapes(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("shapes");
    for (shape, name) in Shape::ALL {
        let rules = generated(shape, 300);
        group.bench_function(name, |bencher| bencher.iter(|| rules.check(&Options::default())));
    }
}

/// Both routes, on each number of threads.
fn threads(criterion: &mut Criterion) {
    let rules = generated(Shape::Layered, 300);
    let mut group = criterion.benchmark_group("threads");
    for (solver, name) in [(Solver::Auto, "auto"), (Solver::Z3, "z3")] {
        for jobs in 1..=std::thread::available_parallelism().map_or(1, NonZeroUsize::get) {
            let options = Options::default().solver(solver).jobs(jobs);
            group.bench_function(BenchmarkId::new(name, jobs), |bencher| {
                bencher.iter(|| rules.check(&options))
            });
        }
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .sample_size(20)
        .warm_up_time(Duration::from_millis(500))
        .measurement_time(Duration::from_secs(2));
    targets = stages, shapes, threads
}
criterion_main!(benches);
