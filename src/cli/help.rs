//! The top-level help, with the commands under headings.

use std::fmt::Write;

use clap::builder::StyledStr;
use clap::{Command, CommandFactory};

/// Every command under its heading. The summaries come from the commands themselves.
const GROUPS: [(&str, &[&str]); 9] = [
    ("Check the rules", &["check", "conflicts", "redundancy", "restrictiveness", "insufficiency"]),
    ("Ask whether the system can always obey", &["realizability"]),
    ("Write and repair them", &["init", "lint", "fmt", "fix", "diff", "explain"]),
    ("Try them on scenarios and logs", &["ask", "test", "cover", "replay"]),
    ("Keep a running system to them", &["monitor"]),
    ("Proofs and other logics", &["verify", "comply", "translate", "solve"]),
    ("With a language model", &["relations", "argue", "argue-eval"]),
    ("For other tools", &["lsp", "schema", "completions", "man"]),
    ("Other commands", &["bench", "help"]),
];

/// The command line, with a help page that lists the commands by group.
pub(super) fn grouped() -> Command {
    let mut built = super::Arguments::command();
    built.build();
    let mut template = StyledStr::from("{about-with-newline}\n{usage-heading} {usage}\n\n");
    for (heading, names) in GROUPS {
        // A build may leave some commands out.
        let summaries = names.iter().filter_map(|&name| {
            Some(Command::new(name).about(built.find_subcommand(name)?.get_about()?.clone()))
        });
        let mut group = (Command::new("group").subcommands(summaries))
            .subcommand_help_heading(heading)
            .help_template("{all-args}")
            .max_term_width(super::HELP_WIDTH)
            .disable_help_flag(true)
            .disable_help_subcommand(true);
        if group.has_subcommands() {
            let _ = writeln!(template, "{}", group.render_help().ansi());
        }
    }
    let header = built.get_styles().get_header();
    let _ = write!(template, "{header}Options:{header:#}\n{{options}}{{after-help}}");
    super::Arguments::command().help_template(template)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_is_under_one_heading() {
        let mut command = grouped();
        let help = command.render_help().to_string();
        for name in command.get_subcommands().map(Command::get_name) {
            assert_eq!(help.matches(&format!("\n  {name}  ")).count(), 1, "{name} in\n{help}");
        }
    }
}
