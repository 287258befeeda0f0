//! Writes a file whole or not at all.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use tempfile::{Builder, NamedTempFile};

/// Writes a file that can be made again, such as a proof or a report.
pub(super) fn write(path: &Path, contents: &[u8]) -> io::Result<()> {
    prepare(path, contents)?.persist(path)?;
    Ok(())
}

/// A temporary file in the same folder, from which a rename is atomic.
fn prepare(path: &Path, contents: &[u8]) -> io::Result<NamedTempFile> {
    let mut builder = Builder::new();
    builder.prefix(".wfcheck-");
    // As for any new file, the umask decides. The default would let only the owner read it.
    #[cfg(unix)]
    builder.permissions(<fs::Permissions as std::os::unix::fs::PermissionsExt>::from_mode(0o666));
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    let mut file = builder.tempfile_in(folder.unwrap_or(Path::new(".")))?;
    file.write_all(contents)?;
    Ok(file)
}
