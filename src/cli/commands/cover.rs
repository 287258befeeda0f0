//! `wfcheck cover`.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use crate::api::{Specification, Suite, SuiteFile};
use crate::base::escape::visible;
use crate::base::wording::list;
use crate::cli::checking::SearchArgs;
use crate::cli::output::{PlainOutputArgs, complain, fail};
use crate::cli::{Status, atomic, inputs, progress};

/// Write scenarios and logs that test each part of each rule
///
/// For each rule, defeater, fallback, way of an `else`, `until` and priority, each part of a condition
/// and each edge of a window, it writes a scenario for `wfcheck test`, a log that obeys the rules, and
/// a log that breaks just that rule. It says what cannot be covered, and why.
///
/// The exit status is 3 if it is undecided whether some test exists.
#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// The file of rules, or - for standard input
    spec: PathBuf,

    /// The folder for the suite; it is made if need be
    #[arg(long = "output", short = 'o', value_name = "DIR")]
    folder: PathBuf,

    /// Write over files of the same names
    #[arg(long)]
    force: bool,

    #[command(flatten)]
    reading: inputs::ReadingArgs,

    #[command(flatten)]
    output: PlainOutputArgs,

    #[command(flatten)]
    search: SearchArgs,
}

impl Arguments {
    pub(super) fn run(self) -> Status {
        self.output.run(|| {
            let rules = Specification::read(&self.reading.read(&self.spec))?;
            // The commonest refusal need not wait for the search.
            if let Err(message) = self.check_place(Suite::INDEX) {
                return Ok(fail(&message));
            }
            let suite = progress::showing(&self.search.options(), |it| rules.cover(it))?;
            if let Err(message) = self.write(suite.files()) {
                return Ok(fail(&message));
            }
            self.warn_of_stale_files(suite.files());
            Ok(self.output.emit(&suite))
        })
    }

    /// Refuses a name that cannot be written, or not without `--force`.
    fn check_place(&self, name: &str) -> Result<(), String> {
        if self.folder.exists() && !self.folder.is_dir() {
            return Err(format!("`{}` is not a folder", self.folder.display()));
        }
        let path = self.folder.join(name);
        let why = match fs::symlink_metadata(&path) {
            Err(_) => return Ok(()),
            Ok(it) if !it.is_file() => "is not an ordinary file",
            Ok(_) if same_file::is_same_file(&path, &self.spec).unwrap_or(false) => {
                "holds the rules"
            }
            Ok(it) if it.permissions().readonly() => "is read-only",
            Ok(_) if self.force => return Ok(()),
            Ok(_) => "is there already, and --force was not given",
        };
        Err(format!("`{}` {why}; nothing was written", path.display()))
    }

    fn write(&self, files: &[SuiteFile]) -> Result<(), String> {
        files.iter().try_for_each(|it| self.check_place(&it.name))?;
        fs::create_dir_all(&self.folder)
            .map_err(|why| format!("cannot make the folder `{}`: {why}", self.folder.display()))?;
        files.iter().try_for_each(|file| {
            let (path, bytes) = (self.folder.join(&file.name), file.text.as_bytes());
            let written = match self.force {
                // Replacing a file makes some file systems wait for the disk.
                true if read(&path) == bytes => Ok(()),
                true => atomic::write(&path, bytes),
                false => atomic::create(&path, bytes),
            };
            written.map_err(|why| format!("cannot write `{}`: {why}", path.display()))
        })
    }

    fn warn_of_stale_files(&self, files: &[SuiteFile]) {
        let current: HashSet<_> = files.iter().map(|it| it.name.as_str()).collect();
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let names = entries.filter_map(|it| it.file_name().into_string().ok());
        let is_stale = |name: &String| {
            !current.contains(name.as_str())
                && Suite::could_have(name, || read(&self.folder.join(name)))
        };
        let stale = list(names.filter(is_stale).sorted(), "and");
        if !stale.is_empty() {
            let folder = self.folder.display();
            let message = format!("`{folder}` still holds files of an earlier suite: {stale}");
            complain(&format!("warning: {}\n", visible(&message)));
        }
    }
}

/// The contents of an ordinary file, and nothing for any other.
fn read(path: &Path) -> Vec<u8> {
    path.is_file().then(|| fs::read(path).ok()).flatten().unwrap_or_default()
}
