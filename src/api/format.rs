//! Formatting a file, and explaining a code: the jobs that need no solver and give plain text.

use super::{Dialect, Error, Input, Options, Rewrite};
use crate::base::suggest::nearest;
use crate::base::workers;
use crate::report::manual;
use crate::sleec::format::Formatted;
use crate::sleec::{self, spec};

/// Tidies the layout of a file, and keeps its meaning, comments and encoding. With a dialect, it
/// converts the file to what that tool reads, in UTF-8, or says what the tool cannot express.
pub fn format(
    input: &Input,
    dialect: Option<Dialect>,
    options: &Options,
) -> Result<Rewrite, Error> {
    let before = input.bytes.clone().map_err(|error| input.refuse(*error))?;
    let format = || {
        let loaded = spec::load_as(&before, input.reading);
        sleec::format::format(&loaded, dialect)
            .map_err(|errors| input.with_errors(loaded.source.text().to_owned(), errors).into())
    };
    let Formatted { text, bytes } = options.unless_cancelled(|| workers::run_alone(format))?;
    Ok(Rewrite { name: input.name.clone(), before, bytes, text, summary: "formatted".to_owned() })
}

/// Says what a kind of finding, error or warning means. With no code, it lists the codes.
pub fn explain(code: Option<&str>) -> Result<String, Error> {
    let Some(code) = code.map(str::to_lowercase) else {
        let width = manual::entries().map(|entry| entry.code.len()).max().unwrap_or(0);
        let lines = manual::entries().map(|it| format!("{:width$}  {}\n", it.code, it.summary));
        return Ok(lines.collect());
    };
    let entry = manual::entries().find(|entry| entry.code == code);
    entry.map(|entry| entry.plain_text()).ok_or_else(|| {
        let hint = match nearest(&code, manual::entries().map(|entry| entry.code)) {
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None => "`wfcheck explain` lists them".to_owned(),
        };
        Error::request(format!("there is no code `{code}`; {hint}"))
    })
}
