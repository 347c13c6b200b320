//! `lds-opt new`.

use crate::{Failure, files, output, setup};
use lds_dsl::{Form, Root};
use std::path::PathBuf;

const TEMPLATE: &str = include_str!("template.ldsr");

/// Write a working rule with its tests, to start from
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The rule's name, or the file's; with `.yaml` it is written in YAML
    name: PathBuf,
}

impl Args {
    pub fn run(self) -> Result<(), Failure> {
        let is_complete = Form::of(&self.name) == Form::Yaml || files::has_extension(&self.name, "ldsr");
        let path = if is_complete { self.name } else { self.name.with_added_extension("ldsr") };
        let (file, name) = (path.display(), path.file_stem().unwrap_or_default().to_string_lossy());
        if path.symlink_metadata().is_ok() {
            return Err(Failure::usage_with_help(format!("{file} already exists"), "choose another name"));
        }
        let text = TEMPLATE.replace("RULE_NAME", &name);
        if setup::load(&[Root::Text { path: "new.ldsr".into(), text: text.clone() }]).is_err() {
            let help = "use letters, digits, `-` and `_`, start with a letter, and avoid the names of `default`'s rules";
            return Err(Failure::usage_with_help(format!("`{name}` cannot name a new rule"), help));
        }
        files::write(&path, lds_dsl::format("new.ldsr", &text, Form::of(&path))?.as_bytes())?;
        output::say(format!(
            "Wrote {file}. Next:\n  lds-opt test {file}\n  lds-opt explain IN --rules {file}\n"
        ))
    }
}
