//! `lds-opt rules`.

use crate::output::{self, Format};
use crate::{Failure, setup};
use lds_dsl::{Outline, Root};
use serde_json::{Value, json};

/// List the shipped rule sets with their parameters, or print one's source
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The set to print
    name: Option<String>,
    /// Print a shipped cost model instead
    #[arg(long, value_name = "NAME", conflicts_with = "name")]
    cost: Option<String>,
    /// How to print the list
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Args {
    pub fn run(self) -> Result<(), Failure> {
        if let Some(name) = &self.cost {
            let model = lds_rules::cost_models().find(|&(known, _)| known == name);
            return output::print(model.ok_or_else(|| setup::unknown_cost_model(name))?.1);
        }
        let names = self
            .name
            .as_deref()
            .map_or_else(|| lds_rules::rule_sets().map(|(name, _)| name).collect(), |name| vec![name]);
        let mut outlines = Vec::new();
        for name in names {
            outlines.extend(setup::load(&[Root::Shipped(name.into())])?.outlines);
        }
        match (self.format, &self.name) {
            (Format::Json, _) => output::print_json(
                &json!({ "version": output::JSON_VERSION, "sets": outlines.iter().map(as_json).collect::<Vec<_>>() }),
            ),
            (Format::Text, Some(name)) => output::print(lds_rules::rule_set(name).unwrap_or_default()),
            (Format::Text, None) => output::say(outlines.iter().map(as_text).collect::<String>()),
        }
    }
}

fn as_text(outline: &Outline) -> String {
    let one_line = |doc: &str| doc.split_whitespace().collect::<Vec<_>>().join(" ");
    let parameters = (outline.parameters.iter()).map(|parameter| {
        format!(
            "{:16}{}: {} = {}  {}\n",
            "",
            parameter.name,
            parameter.ty,
            parameter.value,
            one_line(&parameter.doc)
        )
    });
    format!("{:16}{}\n", outline.set, one_line(&outline.doc)) + &parameters.collect::<String>()
}

fn as_json(outline: &Outline) -> Value {
    let parameters = outline.parameters.iter().map(|parameter| {
        json!({ "name": parameter.name, "type": parameter.ty, "default": parameter.value.to_string(), "doc": parameter.doc })
    });
    json!({
        "name": outline.set,
        "doc": outline.doc,
        "imports": outline.imports,
        "rules": outline.rules.iter().map(|rule| &rule.name).collect::<Vec<_>>(),
        "parameters": parameters.collect::<Vec<_>>(),
        "source": lds_rules::rule_set(&outline.set),
    })
}
