//! The rule language of lds-opt: parser, type checker and formatter.
