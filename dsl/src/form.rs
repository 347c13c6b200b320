//! The two forms of a rule file.

use crate::problem::{Code, Problem};
use crate::source::{Sources, normalize};
use crate::syntax::File;
use crate::{limits, parse};
use std::path::Path;

/// How a rule file is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Ldsr,
    Yaml,
}

impl Form {
    /// The form that a file's extension stands for, in upper or lower case. Any but YAML's is `Ldsr`.
    pub fn of(path: impl AsRef<Path>) -> Form {
        let extension = path.as_ref().extension().unwrap_or_default();
        if ["yaml", "yml"].iter().any(|yaml| extension.eq_ignore_ascii_case(yaml)) {
            Form::Yaml
        } else {
            Form::Ldsr
        }
    }
}

/// Adds a file to `sources` and parses it, in the form that its name gives. Only a file that is too large
/// has no tree; other errors go to `problems`.
pub(crate) fn parse_file(
    name: &str,
    text: &str,
    sources: &mut Sources,
    problems: &mut Vec<Problem>,
) -> Result<File, Problem> {
    if text.len() > limits::FILE_BYTES {
        let message =
            format!("`{name}` is larger than the {} bytes that a rule file may have", limits::FILE_BYTES);
        return Err(Problem::new(Code::Limit, message));
    }
    let text = normalize(text);
    let id = sources.add(name.to_owned(), text.as_str().into());
    Ok(parse::file(&text, id, problems))
}
