//! Reading inputs, and writing outputs whole or not at all.

use crate::Failure;
use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

/// Every file that has been read, by its device and inode, with the name that it was given by.
static INPUTS: Mutex<Vec<((u64, u64), PathBuf)>> = Mutex::new(Vec::new());

fn identity(metadata: &Metadata) -> Option<(u64, u64)> {
    metadata.is_file().then(|| (metadata.dev(), metadata.ino()))
}

/// From now on, no output may replace the file.
fn protected(file: File, name: &Path) -> io::Result<File> {
    let known = identity(&file.metadata()?).map(|identity| (identity, name.to_owned()));
    INPUTS.lock().unwrap_or_else(PoisonError::into_inner).extend(known);
    Ok(file)
}

/// The bytes of a file, or of stdin for `-`.
pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    let mut file = match is_standard_stream(path) {
        true => protected(io::stdin().as_fd().try_clone_to_owned()?.into(), Path::new("on stdin"))?,
        false => protected(File::open(path)?, path)?,
    };
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

/// Whether the file's extension is this one, in either case.
pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// The text of a file, cut one byte past `limit`, which is enough to refuse it.
pub fn read_text(path: &Path, limit: usize) -> io::Result<String> {
    let mut bytes = Vec::new();
    protected(File::open(path)?, path)?.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > limit {
        // The cut may fall inside a character.
        return Ok(String::from_utf8_lossy(&bytes).into_owned());
    }
    String::from_utf8(bytes).map_err(|error| io::Error::new(io::ErrorKind::InvalidData, error))
}

/// Refuses outputs that are, under any name, files which have been read.
pub fn check_unread(outputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<(), Failure> {
    let inputs = INPUTS.lock().unwrap_or_else(PoisonError::into_inner);
    for output in outputs.into_iter().filter(|output| !is_standard_stream(output.as_ref())) {
        let existing = fs::metadata(&output).ok().as_ref().and_then(identity);
        if let Some((_, input)) = inputs.iter().find(|(identity, _)| Some(*identity) == existing) {
            let (output, input) = (output.as_ref().display(), input.display());
            let message = format!("the output {output} is the input {input}, which would be lost");
            return Err(Failure::usage_with_help(message, "write to another file"));
        }
    }
    Ok(())
}

/// Writes a file that is no input, or stdout for `-`. A file appears under its name only once it is whole.
pub fn write(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    check_unread([path])?;
    write_over(path, bytes)
}

/// The same for a file that is changed in place.
pub fn write_over(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    if is_standard_stream(path) {
        return crate::output::print(bytes);
    }
    replace(path, bytes).map_err(|error| Failure::usage(format!("cannot write {}: {error}", path.display())))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    // Devices and pipes cannot be renamed over.
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        return fs::write(path, bytes);
    }
    let path = if existing.is_some() { fs::canonicalize(path)? } else { std::path::absolute(path)? };
    let permissions = existing.map_or(Permissions::from_mode(0o666), |existing| existing.permissions());
    let folder = path.parent().unwrap_or(Path::new("/"));
    let created = tempfile::Builder::new().prefix(".lds-opt-").permissions(permissions).tempfile_in(folder);
    // The temporary file's random name would only confuse.
    let mut file = created.map_err(|error| io::Error::from(error.kind()))?;
    file.as_file_mut().write_all(bytes)?;
    file.persist(&path)?;
    Ok(())
}
