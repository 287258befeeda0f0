//! The table of commands. Each has a struct with its arguments, its help and its `run`.

mod argue;
mod argue_eval;
mod bench;
mod checks;
mod completions;
mod comply;
mod cover;
mod diff;
mod explain;
mod fix;
mod fmt;
mod init;
mod lint;
mod lsp;
mod man;
mod monitor;
mod relations;
mod replay;
mod scenarios;
mod schema;
mod solve;
mod translate;
mod verify;

use super::Status;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    Check(checks::All),
    Conflicts(checks::Conflicts),
    Redundancy(checks::Redundancy),
    Restrictiveness(checks::Restrictiveness),
    Insufficiency(checks::Insufficiency),
    Realizability(checks::Realizability),
    Ask(scenarios::Ask),
    Test(scenarios::Test),
    Cover(cover::Arguments),
    Replay(replay::Arguments),
    Fix(fix::Arguments),
    Diff(diff::Arguments),
    Lint(lint::Arguments),
    Fmt(fmt::Arguments),
    Lsp(lsp::Arguments),
    Monitor(monitor::Arguments),
    Comply(comply::Arguments),
    Relations(relations::Arguments),
    Translate(translate::Arguments),
    Solve(solve::Arguments),
    Argue(argue::Arguments),
    ArgueEval(argue_eval::Arguments),
    Verify(verify::Arguments),
    Explain(explain::Arguments),
    Bench(bench::Arguments),
    Init(init::Arguments),
    Schema(schema::Arguments),
    Completions(completions::Arguments),
    Man(man::Arguments),
}

impl Command {
    pub fn run(self) -> Status {
        match self {
            Command::Check(arguments) => arguments.run(),
            Command::Conflicts(arguments) => arguments.run(),
            Command::Redundancy(arguments) => arguments.run(),
            Command::Restrictiveness(arguments) => arguments.run(),
            Command::Insufficiency(arguments) => arguments.run(),
            Command::Realizability(arguments) => arguments.run(),
            Command::Ask(arguments) => arguments.run(),
            Command::Test(arguments) => arguments.run(),
            Command::Cover(arguments) => arguments.run(),
            Command::Replay(arguments) => arguments.run(),
            Command::Fix(arguments) => arguments.run(),
            Command::Diff(arguments) => arguments.run(),
            Command::Lint(arguments) => arguments.run(),
            Command::Fmt(arguments) => arguments.run(),
            Command::Lsp(arguments) => arguments.run(),
            Command::Monitor(arguments) => arguments.run(),
            Command::Comply(arguments) => arguments.run(),
            Command::Relations(arguments) => arguments.run(),
            Command::Translate(arguments) => arguments.run(),
            Command::Solve(arguments) => arguments.run(),
            Command::Argue(arguments) => arguments.run(),
            Command::ArgueEval(arguments) => arguments.run(),
            Command::Verify(arguments) => arguments.run(),
            Command::Bench(arguments) => arguments.run(),
            Command::Explain(arguments) => arguments.run(),
            Command::Init(arguments) => arguments.run(),
            Command::Schema(arguments) => arguments.run(),
            Command::Completions(arguments) => arguments.run(),
            Command::Man(arguments) => arguments.run(),
        }
    }
}
