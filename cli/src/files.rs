//! Reading inputs, and writing outputs whole or not at all.

use crate::Failure;
use lds_engine::{Ir, Listing, Module, ReadError, ReadErrorKind};
use miette::{LabeledSpan, MietteDiagnostic, NamedSource, Report};
use std::fs::{self, File, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

/// Syntax errors in lines longer than this are shown without the line.
const LONGEST_SHOWN_LINE: usize = 2000;

/// A module with the bytes that it was read from.
pub struct Source {
    /// The file's name, for messages.
    pub name: String,
    pub bytes: Vec<u8>,
    pub ir: Ir,
}

impl Source {
    /// Reads a module from a file, or from stdin for `-`.
    pub fn read(path: &Path) -> Result<Self, Failure> {
        let name = if is_standard_stream(path) { "<stdin>".into() } else { path.display().to_string() };
        let mut bytes = Vec::new();
        let result = match is_standard_stream(path) {
            true => io::stdin().read_to_end(&mut bytes),
            false => File::open(path).and_then(|mut file| file.read_to_end(&mut bytes)),
        };
        result.map_err(|error| Failure::usage(format!("cannot read {name}: {error}")))?;
        let ir = crate::guard::reading(&name, bytes.len(), || Ir::parse(&name, &bytes));
        let ir = ir.map_err(|error| unreadable(&error, &bytes))?;
        Ok(Self { name, bytes, ir })
    }

    /// Where things stand in the user's own text, or else in the printed module.
    pub fn listing(&self, module: &Module) -> Listing {
        let text = std::str::from_utf8(&self.bytes).ok().filter(|_| !self.is_bitcode());
        text.and_then(|text| Listing::of_text(text, module)).unwrap_or_else(|| self.ir.listing())
    }

    /// Whether it was bitcode, bare or in its wrapper.
    pub fn is_bitcode(&self) -> bool {
        self.bytes.starts_with(b"BC\xC0\xDE") || self.bytes.starts_with(b"\xDE\xC0\x17\x0B")
    }
}

fn unreadable(error: &ReadError, bytes: &[u8]) -> Failure {
    let diagnostic = MietteDiagnostic::new(error.to_string()).with_code("lds::input").with_help(error.help());
    let report = match (&error.kind, std::str::from_utf8(bytes)) {
        (&ReadErrorKind::Syntax { offset, .. }, Ok(text))
            if text.lines().all(|line| line.len() <= LONGEST_SHOWN_LINE) =>
        {
            Report::new(diagnostic.with_label(LabeledSpan::at_offset(offset, "here")))
                .with_source_code(NamedSource::new(&error.name, text.to_owned()))
        }
        _ => Report::new(diagnostic),
    };
    Failure { code: 2, diagnostics: vec![report.into()] }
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
    File::open(path)?.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > limit {
        // The cut may fall inside a character.
        return Ok(String::from_utf8_lossy(&bytes).into_owned());
    }
    String::from_utf8(bytes).map_err(|error| io::Error::new(io::ErrorKind::InvalidData, error))
}

/// Refuses an output that is one of the inputs, under any name.
pub fn check_distinct(output: &Path, input: &Path) -> Result<(), Failure> {
    if output.is_file() && input.is_file() && same_file::is_same_file(output, input).unwrap_or(false) {
        let message =
            format!("the output {} is the input {}, which would be lost", output.display(), input.display());
        return Err(Failure::usage_with_help(message, "write to another file"));
    }
    Ok(())
}

/// Writes a file, or stdout for `-`. A file appears under its name only once it is whole.
pub fn write(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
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
