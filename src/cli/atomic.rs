//! Writes a file whole or not at all.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use tempfile::{Builder, PathPersistError, TempPath};

use super::signals::uninterrupted;

/// Writes a file that can be made again, such as a proof or a report. It keeps the permissions of
/// one that is there, and refuses it if it is read-only.
pub(super) fn write(path: &Path, contents: &[u8]) -> io::Result<()> {
    let permissions = fs::metadata(path).ok().map(|old| old.permissions());
    if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
        return Err(io::Error::other("it is read-only"));
    }
    let fill = |mut file: &File| {
        file.write_all(contents)?;
        permissions.clone().map_or(Ok(()), |kept| file.set_permissions(kept))
    };
    put(path, if permissions.is_some() { 0o600 } else { 0o666 }, fill, |new| new.persist(path))
}

/// Writes a new file, and fails if there is one of that name.
pub(super) fn create(path: &Path, contents: &[u8]) -> io::Result<()> {
    put(path, 0o666, |mut file| file.write_all(contents), |new| new.persist_noclobber(path))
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
    File::options().write(true).open(&path)?;

    let fill = |mut file: &File| {
        file.write_all(after)?;
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may give a file away, but any member may keep its group.
            let _ = fchown(file, Some(metadata.uid()), Some(metadata.gid()))
                .or_else(|_| fchown(file, None, Some(metadata.gid())));
        }
        file.set_permissions(metadata.permissions())?;
        file.sync_all()?;

        // As late as can be, and by its path: an editor may have put a new file there.
        let mut now = Vec::new();
        File::open(&path)?.take(before.len() as u64 + 1).read_to_end(&mut now)?;
        if now != before {
            return Err(io::Error::other("it has changed since it was read"));
        }
        Ok(())
    };
    put(&path, 0o600, fill, |new| new.persist(&path))?;
    // Not every system can sync a folder, and the file is whole either way.
    let _ = path.parent().map(|folder| File::open(folder)?.sync_all());
    Ok(())
}

/// Fills a temporary file in the folder of `path`, from which `rename` is atomic. The umask narrows
/// `mode`. Signals wait for as long as that file has a name, so that none leaves it behind.
#[cfg_attr(not(unix), allow(unused_variables))]
fn put(
    path: &Path,
    mode: u32,
    fill: impl Fn(&File) -> io::Result<()>,
    rename: impl Fn(TempPath) -> Result<(), PathPersistError>,
) -> io::Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    let folder = folder.unwrap_or(Path::new("."));
    let mut builder = Builder::new();
    builder.prefix(".wfcheck-");
    // A kill cannot be made to wait. But most file systems of Linux can keep a file without a name
    // until it is whole, and then forget it if the program ends.
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{AtFlags, CWD, Mode, OFlags, linkat, open};
        use std::os::fd::AsRawFd;
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        if let Ok(file) = open(folder, flags, Mode::from_raw_mode(mode)).map(File::from) {
            fill(&file)?;
            let unnamed = format!("/proc/self/fd/{}", file.as_raw_fd());
            let link = |name: &Path| Ok(linkat(CWD, &unnamed, CWD, name, AtFlags::SYMLINK_FOLLOW)?);
            let name_and_rename = || {
                builder
                    .make_in(folder, link)
                    .map(|named| rename(named.into_temp_path()).map_err(|it| it.error))
            };
            if let Ok(renamed) = uninterrupted(name_and_rename) {
                return renamed;
            }
        }
    }
    #[cfg(unix)]
    builder.permissions(<fs::Permissions as std::os::unix::fs::PermissionsExt>::from_mode(mode));
    uninterrupted(|| {
        let file = builder.tempfile_in(folder)?;
        fill(file.as_file())?;
        rename(file.into_temp_path()).map_err(|it| it.error)
    })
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
