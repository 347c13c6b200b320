//! Tests of the rule language. A new case is a new file in `tests/pass`, `warn`, `fail` or `format`, or a
//! new line in a file of `tests/equalities`.

mod common;
mod equalities;
mod files;
mod formatting;
mod limits;
mod meaning;
mod published;
