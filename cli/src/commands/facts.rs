//! `lds-opt facts`.

use crate::Failure;
use crate::launch::LaunchArgs;
use crate::output::{self, Format};
use crate::setup::ModuleArgs;
use crate::source::InputArgs;
use lds_engine::RuleSet;
use serde_json::Value;
use std::path::PathBuf;

/// Show what rules can see in a module
#[derive(Debug, clap::Args)]
pub struct Args {
    /// LLVM IR, as text or bitcode; `-` is stdin
    input: PathBuf,
    /// How to print the facts
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    module: ModuleArgs,
    #[command(flatten)]
    launch: LaunchArgs,
    #[command(flatten)]
    source: InputArgs,
}

impl Args {
    pub fn run(self) -> Result<(), Failure> {
        let engine = self.module.engine(RuleSet::default())?;
        let source = self.source.read(&self.input, engine.options.cpu.as_deref(), None)?;
        let module = source.launched(&self.launch.given()?)?;
        let mut facts =
            engine.analyze(&module).map_err(|error| Failure::refused(error.in_file(&source.name)))?.facts();
        if self.format == Format::Json {
            facts["version"] = output::JSON_VERSION.into();
            return output::print_json(&facts);
        }
        let mut text = String::new();
        write_lists(&facts, 0, &mut text);
        output::say(text)
    }
}

/// Each list of objects under a heading, an object to a line, with its own lists below it.
fn write_lists(object: &Value, depth: usize, text: &mut String) {
    let indent = "    ".repeat(depth);
    for (name, list) in entries(object).filter(|(_, value)| holds_objects(value)) {
        *text += &format!("{indent}{name}:\n");
        for item in list.as_array().into_iter().flatten() {
            let fields = entries(item)
                .filter(|(_, value)| !holds_objects(value))
                .map(|(name, value)| format!("{name}={value}"));
            *text += &format!("{indent}  {}\n", fields.collect::<Vec<_>>().join(" "));
            write_lists(item, depth + 1, text);
        }
    }
}

fn entries(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

fn holds_objects(value: &Value) -> bool {
    value.get(0).is_some_and(Value::is_object)
}
