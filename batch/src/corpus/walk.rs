//! Listing a tree of folders, through symbolic links.

use super::identity_of;
use crate::error::{Error, Result};
use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

/// Paths inside the root.
#[derive(Default)]
pub(crate) struct Found {
    /// All but folders.
    pub files: Vec<PathBuf>,
    pub unreadable: Vec<PathBuf>,
}

/// Lists `root` and the folders in it that `enters` accepts. Each is listed once, by the path with the
/// fewest links, and those above the root never: so no web of links can make the walk long.
pub(crate) fn walk(root: &Path, enters: impl Fn(&Path) -> bool) -> Result<Found> {
    let real_root = root.canonicalize().map_err(Error::reading(root))?;
    let mut seen: HashSet<_> = real_root.ancestors().skip(1).filter_map(identity_of).collect();
    let mut found = Found::default();
    let mut work = BTreeSet::from([(0, PathBuf::new())]);
    while let Some((links, relative)) = work.pop_first() {
        let (folder, is_root) = (root.join(&relative), relative.as_os_str().is_empty());
        if !(is_root || enters(&folder)) || identity_of(&folder).is_some_and(|id| !seen.insert(id)) {
            continue;
        }
        match entries(&folder) {
            Ok(entries) => {
                for (name, kind) in entries {
                    if kind.is_dir() || kind.is_symlink() && folder.join(&name).is_dir() {
                        work.insert((links + u32::from(kind.is_symlink()), relative.join(name)));
                    } else {
                        found.files.push(relative.join(name));
                    }
                }
            }
            Err(error) if is_root => return Err(Error::reading(root)(error)),
            Err(_) => found.unreadable.push(relative),
        }
    }
    found.files.sort();
    Ok(found)
}

fn entries(folder: &Path) -> io::Result<Vec<(PathBuf, fs::FileType)>> {
    let describe = |entry: fs::DirEntry| Ok((entry.file_name().into(), entry.file_type()?));
    fs::read_dir(folder)?.map(|entry| entry.and_then(describe)).collect()
}
