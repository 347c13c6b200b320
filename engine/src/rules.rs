//! Loading rule sets.

use lds_dsl::checked::RuleSet;
use lds_dsl::{Problems, Root};
use lds_llvm::NameError;

/// The shipped sets with these names, and all that they import.
pub fn shipped(names: &[&str]) -> Result<RuleSet, Problems> {
    load(&names.iter().map(|&name| Root::Shipped(name.into())).collect::<Vec<_>>())
}

/// The rules in `text`, which may import the shipped sets. The extension of `name` says whether it is YAML.
pub fn from_text(name: &str, text: &str) -> Result<RuleSet, Problems> {
    load(&[Root::Text { path: name.into(), text: text.into() }])
}

/// Refuses calls of intrinsics that LLVM does not have, or declares with other types.
pub fn check_intrinsics(rules: &RuleSet) -> Result<(), Problems> {
    rules.check_intrinsics(|name| {
        lds_llvm::intrinsic_signature(name).map_err(|error| {
            let known = NameError::known_names();
            let help = match (&error, lds_dsl::nearest(name, known.iter().map(String::as_str))) {
                (NameError::Suffixes { .. }, _) => {
                    "end it with its overloaded types, as in `llvm.umin.i32`".into()
                }
                (_, Some(near)) => format!("did you mean `{near}`?"),
                _ => "LLVM's language reference and its AMDGPU guide list the intrinsics".into(),
            };
            (error.to_string(), help)
        })
    })
}

fn load(roots: &[Root]) -> Result<RuleSet, Problems> {
    let shipped: Vec<_> = lds_rules::rule_sets().collect();
    Ok(lds_dsl::load(roots, &shipped.as_slice())?.rules)
}
