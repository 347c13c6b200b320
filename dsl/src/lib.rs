//! The rule language of lds-opt: parser, type checker and formatter.
//!
//! ```
//! use lds_dsl::{Root, load};
//!
//! let shipped: &[(&str, &str)] = &[("prelude", "")];
//! let text = "rule halve: udiv(x, 2) => x >> 1".to_owned();
//! let loaded = load(&[Root::Text { path: "mine.ldsr".into(), text }], &shipped)?;
//! assert_eq!(loaded.rules.rules[0].name, "halve");
//! # Ok::<(), lds_dsl::Problems>(())
//! ```

pub mod builtins;
mod check;
pub mod checked;
mod equalities;
mod form;
mod format;
mod imports;
pub mod index;
mod intrinsics;
pub mod limits;
mod literal;
mod load;
mod parse;
mod problem;
pub mod source;
mod stages;
pub mod syntax;
pub mod types;
mod walk;
pub mod yaml;

pub use form::{Form, parse};
pub use format::format;
pub use imports::{Files, Origin, Root};
pub use intrinsics::Signature;
pub use load::{Analysis, Loaded, Outline, ParsedFile, analyze, load};
pub use problem::{Code, Problem, Problems, nearest};
pub use stages::Stage;
