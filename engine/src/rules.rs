//! Loading rule sets.

use lds_dsl::checked::RuleSet;
use lds_dsl::{Problems, Root};

/// The shipped sets with these names, and all that they import.
pub fn shipped(names: &[&str]) -> Result<RuleSet, Problems> {
    load(&names.iter().map(|&name| Root::Shipped(name.into())).collect::<Vec<_>>())
}

/// The rules in `text`, which may import the shipped sets. The extension of `name` says whether it is YAML.
pub fn from_text(name: &str, text: &str) -> Result<RuleSet, Problems> {
    load(&[Root::Text { path: name.into(), text: text.into() }])
}

fn load(roots: &[Root]) -> Result<RuleSet, Problems> {
    let shipped: Vec<_> = lds_rules::rule_sets().collect();
    Ok(lds_dsl::load(roots, &shipped.as_slice())?.rules)
}
