//! Replacing a file in one step.

use core::sync::atomic::{AtomicUsize, Ordering};
use std::format;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use super::input::{in_file, io_error};
use crate::error::Result;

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
        // A link stays a link, and the file that it names is replaced.
        let path = fs::canonicalize(path).unwrap_or_else(|_| path.into());
        let (file, draft_path) = create_beside(&path).map_err(io_error)?;
        let mut draft = Draft(Some(draft_path.clone()));
        if let Some(old) = old {
            if old.permissions().readonly() {
                return Err(io_error(io::ErrorKind::PermissionDenied.into()));
            }
            file.set_permissions(old.permissions()).map_err(io_error)?;
        }
        fill(file)?.get_ref().sync_all().map_err(io_error)?;
        fs::rename(draft_path, path).map_err(io_error)?;
        draft.0 = None;
        Ok(())
    })
}

fn create_beside(path: &Path) -> io::Result<(File, PathBuf)> {
    static DRAFTS: AtomicUsize = AtomicUsize::new(0);
    loop {
        let number = DRAFTS.fetch_add(1, Ordering::Relaxed);
        let draft = path.with_file_name(format!(".tensor-{}-{number}.tmp", std::process::id()));
        match File::create_new(&draft) {
            Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => {}
            outcome => return outcome.map(|file| (file, draft)),
        }
    }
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
