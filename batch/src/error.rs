//! What ends a whole run.

use std::io;
use std::path::Path;

/// Why a run or a comparison cannot start or go on. A bad module is never one.
#[derive(Debug, thiserror::Error, miette::Diagnostic)]
#[error("{message}")]
pub struct Error {
    message: String,
    #[help]
    help: Option<String>,
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub(crate) fn new(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { message: message.into(), help: Some(help.into()) }
    }

    pub(crate) fn reading(path: &Path) -> impl Fn(io::Error) -> Self {
        move |error| Self { message: format!("cannot read {}: {error}", path.display()), help: None }
    }

    pub(crate) fn writing(path: &Path) -> impl Fn(io::Error) -> Self {
        use io::ErrorKind::{FileTooLarge, QuotaExceeded, StorageFull};
        move |error| Self {
            message: format!("cannot write {}: {error}", path.display()),
            help: matches!(error.kind(), StorageFull | QuotaExceeded | FileTooLarge)
                .then(|| "make room and run the same command again: what is done is kept".into()),
        }
    }
}
