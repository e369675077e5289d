//! Replacing a file in one step.

use core::cell::Cell;
use core::sync::atomic::{AtomicUsize, Ordering};
use std::format;
use std::fs::{self, File, Metadata};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use super::input::{in_file, io_error};
use crate::error::Result;

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// The entries of a folder that one save looks through for abandoned drafts, on average.
const ENTRIES_PER_SAVE: usize = 256;

/// Removes a file that never reached its place, also when the writer panics.
struct Draft(Option<PathBuf>);

impl Drop for Draft {
    fn drop(&mut self) {
        if let Some(path) = &self.0 {
            _ = fs::remove_file(path);
        }
    }
}

/// Writes a file beside `path`, flushes it to the disk and renames it over `path`, so that a
/// failure or a crash at any point leaves the old file or the new one, whole.
pub(crate) fn replace(
    path: &Path,
    write: &mut dyn FnMut(&mut BufWriter<File>) -> Result<()>,
) -> Result<()> {
    in_file(path, |path| {
        let mut fill = |file| {
            let mut writer = BufWriter::new(file);
            write(&mut writer)?;
            writer.flush().map_err(io_error).map(|()| writer)
        };
        let old = fs::metadata(path).ok();
        // A rename would put a plain file in the place of a pipe or a device.
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return fill(File::create(path).map_err(io_error)?).map(drop);
        }
        let path = follow_links(path).map_err(io_error)?;
        remove_abandoned_drafts(&path);
        let (file, draft_path) = create_beside(&path).map_err(io_error)?;
        let mut draft = Draft(Some(draft_path.clone()));
        old.map_or(Ok(()), |old| inherit(&file, &old)).map_err(io_error)?;
        // The file stays open, and so locked, until it has its name.
        let writer = fill(file)?;
        writer.get_ref().sync_all().map_err(io_error)?;
        fs::rename(draft_path, path).map_err(io_error)?;
        draft.0 = None;
        Ok(())
    })
}

/// The file that `path` names, which need not exist. Replacing that one leaves a link a link.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..=MAX_LINKS {
        let Ok(target) = fs::read_link(&path) else { return Ok(path) };
        path.pop();
        path.push(target);
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

/// Gives `file` the owner, group and permissions of the one that it replaces.
fn inherit(file: &File, old: &Metadata) -> io::Result<()> {
    if old.permissions().readonly() {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
        // Only root may give a file away, and others may pick only among their own groups.
        _ = fchown(file, Some(old.uid()), None);
        if fchown(file, None, Some(old.gid())).is_err() && file.metadata()?.gid() != old.gid() {
            // Another group gets only what everyone had.
            let mode = old.mode() & 0o707 | (old.mode() & 0o007) << 3;
            return file.set_permissions(fs::Permissions::from_mode(mode));
        }
    }
    file.set_permissions(old.permissions())
}

/// A new file, whose lock shows that its writer is alive.
fn create_beside(path: &Path) -> io::Result<(File, PathBuf)> {
    static DRAFTS: AtomicUsize = AtomicUsize::new(0);
    loop {
        let number = DRAFTS.fetch_add(1, Ordering::Relaxed);
        let draft = path.with_file_name(format!(".tensor-{}-{number}.tmp", std::process::id()));
        let file = match File::create_new(&draft) {
            Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => continue,
            outcome => outcome?,
        };
        // A file system without locks still saves, and no draft on it is taken for abandoned.
        _ = file.lock();
        // Until it was locked, another writer may have removed it.
        if draft.try_exists()? {
            return Ok((file, draft));
        }
    }
}

/// Removes the drafts beside `path` whose writers were killed.
fn remove_abandoned_drafts(path: &Path) {
    // Listing a large folder for each file saved into it would take quadratic time.
    std::thread_local!(static SAVES_TO_SKIP: Cell<usize> = const { Cell::new(0) });
    if SAVES_TO_SKIP.replace(SAVES_TO_SKIP.get().saturating_sub(1)) > 0 {
        return;
    }
    let Some(Ok(entries)) = path.parent().map(fs::read_dir) else { return };
    for (count, entry) in entries.flatten().enumerate() {
        SAVES_TO_SKIP.set(count / ENTRIES_PER_SAVE);
        if entry.file_name().to_str().is_some_and(is_draft)
            && entry.file_type().is_ok_and(|kind| kind.is_file())
            && let Ok(file) = File::options().write(true).open(entry.path())
            && file.try_lock().is_ok()
        {
            _ = fs::remove_file(entry.path());
        }
    }
}

fn is_draft(name: &str) -> bool {
    let numbers = name.strip_prefix(".tensor-").and_then(|rest| rest.strip_suffix(".tmp"));
    numbers.is_some_and(|numbers| numbers.split('-').all(|number| number.parse::<u64>().is_ok()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_write_that_fails_halfway_leaves_the_old_file_and_nothing_else() {
        let folder = std::env::temp_dir().join(format!("tensor-atomic-{}", std::process::id()));
        fs::create_dir_all(&folder).unwrap();
        let path = folder.join("weights");
        fs::write(&path, "old").unwrap();
        let error = replace(&path, &mut |file| {
            file.write_all(&[7; 100_000]).unwrap();
            Err(io_error(io::ErrorKind::StorageFull.into()))
        });
        assert!(format!("{}", error.unwrap_err()).contains("weights: "));
        assert_eq!(fs::read(&path).unwrap(), b"old");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
        fs::remove_dir_all(folder).unwrap();
    }
}
