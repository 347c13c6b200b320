//! The two forms of a rule file.

use crate::problem::{Code, Problem, Problems};
use crate::source::{Sources, normalize};
use crate::syntax::File;
use crate::{limits, yaml};
use std::path::Path;

/// How a rule file is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Form {
    #[strum(to_string = "`.ldsr`")]
    Ldsr,
    #[strum(to_string = "YAML")]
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

/// Adds a file to `sources`, and gives its syntax tree.
pub fn parse(name: &str, text: &str, form: Form, sources: &mut Sources) -> Result<File, Problems> {
    let mut problems = Vec::new();
    match parse_file(name, text, form, sources, &mut problems) {
        Ok(file) if problems.is_empty() => return Ok(file),
        parsed => problems.extend(parsed.err()),
    }
    Err(Problems::new(problems, sources))
}

/// The same, going on past errors. Only a file that is too large has no tree.
pub(crate) fn parse_file(
    name: &str,
    text: &str,
    form: Form,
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
    Ok(match form {
        Form::Ldsr => crate::parse::file(&text, id, problems),
        Form::Yaml => yaml::file(&text, id, problems),
    })
}
