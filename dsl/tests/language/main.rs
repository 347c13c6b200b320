//! Tests of the rule language. A new case is a new file in `tests/pass`, `warn`, `fail` or `format`.

mod common;
mod files;
mod formatting;
mod limits;
mod meaning;
mod published;
