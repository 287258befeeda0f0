//! Prints a generated specification: `cargo run --example generate -- SHAPE RULES [SEED]`.

#[path = "../benches/shapes/mod.rs"]
mod shapes;

use std::process::ExitCode;

use shapes::Shape;

fn generated(arguments: &[String]) -> Option<String> {
    let [name, rules, rest @ ..] = arguments else { return None };
    let (shape, _) = Shape::ALL.into_iter().find(|(_, known)| known == name)?;
    let seed = rest.first().map_or(Some(0), |seed| seed.parse().ok())?;
    Some(shape.generate(rules.parse().ok()?, seed))
}

fn main() -> ExitCode {
    let Some(text) = generated(&std::env::args().skip(1).collect::<Vec<_>>()) else {
        let shapes = Shape::ALL.map(|(_, name)| name).join("|");
        eprintln!("usage: generate {shapes} RULES [SEED]");
        return ExitCode::from(2);
    };
    print!("{text}");
    ExitCode::SUCCESS
}
