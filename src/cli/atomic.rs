//! Writes a file whole or not at all.

use std::fs;
use std::io::{self, Read, Write};
use std::path::Path;

use tempfile::{Builder, NamedTempFile};

/// Writes a file that can be made again, such as a proof or a report. It keeps the permissions of
/// one that is there, and refuses it if it is read-only.
pub(super) fn write(path: &Path, contents: &[u8]) -> io::Result<()> {
    let permissions = fs::metadata(path).ok().map(|old| old.permissions());
    if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
        return Err(io::Error::other("it is read-only"));
    }
    let file = prepare(path, contents, if permissions.is_some() { 0o600 } else { 0o666 })?;
    permissions.map(|kept| file.as_file().set_permissions(kept)).transpose()?;
    file.persist(path)?;
    Ok(())
}

/// Writes a new file, and fails if there is one of that name.
pub(super) fn create(path: &Path, contents: &[u8]) -> io::Result<()> {
    prepare(path, contents, 0o666)?.persist_noclobber(path)?;
    Ok(())
}

/// Replaces a file of the user's own, which held `before` when it was read.
///
/// It follows a symbolic link, keeps the permissions, and has the new bytes on disk before they
/// take the place of the old. It refuses a read-only file and one that has changed meanwhile.
pub(super) fn replace(path: &Path, before: &[u8], after: &[u8]) -> io::Result<()> {
    if before == after {
        return Ok(());
    }
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not an ordinary file"));
    }
    if metadata.permissions().readonly() {
        return Err(io::Error::other("it is read-only"));
    }
    let path = path.canonicalize()?;
    // A rename asks only for the right to write to the folder.
    fs::File::options().write(true).open(&path)?;

    let file = prepare(&path, after, 0o600)?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root may give a file away, but any member may keep its group.
        let _ = fchown(&file, Some(metadata.uid()), Some(metadata.gid()))
            .or_else(|_| fchown(&file, None, Some(metadata.gid())));
    }
    file.as_file().set_permissions(metadata.permissions())?;
    file.as_file().sync_all()?;

    // As late as can be, and by its path: an editor may have put a new file there.
    let mut now = Vec::new();
    fs::File::open(&path)?.take(before.len() as u64 + 1).read_to_end(&mut now)?;
    if now != before {
        return Err(io::Error::other("it has changed since it was read"));
    }
    file.persist(&path)?;
    // Not every system can sync a folder, and the file is whole either way.
    let _ = path.parent().map(|folder| fs::File::open(folder)?.sync_all());
    Ok(())
}

/// A temporary file in the same folder, from which a rename is atomic. The umask narrows `mode`.
#[cfg_attr(not(unix), allow(unused_variables))]
fn prepare(path: &Path, contents: &[u8], mode: u32) -> io::Result<NamedTempFile> {
    let mut builder = Builder::new();
    builder.prefix(".wfcheck-");
    #[cfg(unix)]
    builder.permissions(<fs::Permissions as std::os::unix::fs::PermissionsExt>::from_mode(mode));
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    let mut file = builder.tempfile_in(folder.unwrap_or(Path::new(".")))?;
    file.write_all(contents)?;
    Ok(file)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_made_meanwhile_is_kept() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("rules.sleec");
        fs::write(&path, "old, and more").unwrap();
        let error = replace(&path, b"old", b"new").unwrap_err();
        assert_eq!(error.to_string(), "it has changed since it was read");
        assert_eq!(fs::read(&path).unwrap(), b"old, and more");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
