//! Places in the IR, the source and the rule files.

use lds_llvm::Item;
use schemars::JsonSchema;
use serde::Serialize;
use std::path::PathBuf;

/// A place in the IR.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Mark {
    /// What it has to do with the outcome.
    pub label: String,
    /// Its line in the input, or for bitcode in the output of `llvm-dis`.
    pub line: Option<u32>,
    /// Where debug info says that it comes from.
    pub source: Option<Location>,
    /// The instruction, function or variable.
    #[serde(skip)]
    pub item: Item,
    /// The source file, seen from where the compiler ran.
    #[serde(skip)]
    pub(crate) path: Option<PathBuf>,
}

/// A place in a text file.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Location {
    /// The file's name.
    pub file: String,
    /// Counted from 1.
    pub line: u32,
    /// Counted from 1; 0 if unknown.
    pub column: u32,
}

impl std::fmt::Display for Location {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}:{}", self.file, self.line)?;
        if self.column > 0 { write!(f, ":{}", self.column) } else { Ok(()) }
    }
}
