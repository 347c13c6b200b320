//! Prints rule files in their canonical layout, in either form.

mod layout;
mod ldsr;
mod quoting;
mod writer;
mod yaml;

use crate::form::{Form, parse};
use crate::problem::{Code, Problem, Problems};
use crate::source::{Sources, normalize};
use crate::syntax::File;
use writer::{Owned, Writer};

/// The columns that a line may take, unless a string, a name or a comment is too long.
const WIDTH: usize = 110;

/// Comments that move, as they do between the forms or when a YAML alias is spelled out, can take a further
/// pass to settle.
const PASSES: usize = 3;

/// Lays out the rule file `name`, whose extension gives its form, in the form `to`. It needs only to parse.
/// The result has the same syntax tree and the same comments.
pub fn format(name: &str, text: &str, to: Form) -> Result<String, Problems> {
    let (mut form, mut sources) = (Form::of(name), Sources::default());
    let (mut file, mut text) = (parse(name, text, form, &mut sources)?, normalize(text));
    let refuse = |problem| Problems::new(vec![problem], &sources);
    for _ in 0..PASSES {
        let printed = print(&file, &text, form, to).map_err(refuse)?;
        if form == to && printed == text {
            break;
        }
        (file, text, form) = (read_back(name, &printed, to, &file).map_err(refuse)?, printed, to);
    }
    Ok(text)
}

/// A file is rewritten in place, so nothing is handed out that does not read back the same.
fn read_back(name: &str, printed: &str, form: Form, original: &File) -> Result<File, Problem> {
    let (code, cause) = match parse(name, printed, form, &mut Sources::default()) {
        Ok(file) if file == *original && file.comments.len() == original.comments.len() => return Ok(file),
        Ok(_) => (Code::Format, "it would read differently".to_owned()),
        Err(problems) if problems.errors[0].kind() == Code::Limit => (Code::Limit, problems.to_string()),
        Err(problems) => (Code::Format, problems.to_string()),
    };
    Err(Problem::new(code, format!("`{name}` cannot be written as {form}: {cause}")))
}

fn print(file: &File, source: &str, from: Form, to: Form) -> Result<String, Problem> {
    let (owned, mut out) = (Owned::new(file, source), Writer::new(source, from, to));
    match to {
        Form::Ldsr => ldsr::print(file, owned, &mut out),
        Form::Yaml => yaml::print(file, owned, &mut out)?,
    }
    Ok(out.finish())
}
