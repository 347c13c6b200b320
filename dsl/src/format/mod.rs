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

/// Lays out the rule file `name`, whose extension gives its form, in the form `to`. It needs only to parse.
/// The result has the same syntax tree and the same comments.
pub fn format(name: &str, text: &str, to: Form) -> Result<String, Problems> {
    let (from, mut sources) = (Form::of(name), Sources::default());
    let file = parse(name, text, from, &mut sources)?;
    let refuse = |problem| Problems::new(vec![problem], &sources);
    let printed = print(&file, &normalize(text), from, to).map_err(refuse)?;
    // A file is rewritten in place, so nothing is handed out that does not read back the same.
    match parse(name, &printed, to, &mut Sources::default()) {
        Ok(again) if again == file && again.comments.len() == file.comments.len() => match from == to {
            true => Ok(printed),
            // Each form has its own places for comments, which a second pass settles.
            false => print(&again, &printed, to, to).map_err(refuse),
        },
        other => {
            let cause =
                other.err().map_or("it would read differently".to_owned(), |problems| problems.to_string());
            Err(refuse(Problem::new(Code::Format, format!("`{name}` cannot be written as {to}: {cause}"))))
        }
    }
}

fn print(file: &File, source: &str, from: Form, to: Form) -> Result<String, Problem> {
    let (owned, mut out) = (Owned::new(file, source), Writer::new(source, from, to));
    match to {
        Form::Ldsr => ldsr::print(file, owned, &mut out),
        Form::Yaml => yaml::print(file, owned, &mut out)?,
    }
    Ok(out.finish())
}
