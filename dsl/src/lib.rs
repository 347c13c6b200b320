//! The rule language of lds-opt: parser, type checker and formatter.

pub mod builtins;
pub mod checked;
pub mod source;
