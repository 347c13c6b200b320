//! The counts of a comparison as a table for a paper.

use super::Comparison;
use crate::corpus::has_extension;
use crate::error::{Error, Result};
use crate::spreadsheet;
use std::path::Path;

/// How a table is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TableForm {
    /// A `tabular`.
    Latex,
    /// As GitHub writes tables.
    Markdown,
    /// For spreadsheets and plotting programs.
    Csv,
}

impl TableForm {
    /// The form that a file's extension asks for.
    pub fn of(path: &Path) -> Result<Self> {
        let forms = [("tex", Self::Latex), ("md", Self::Markdown), ("csv", Self::Csv)];
        let form = forms.into_iter().find(|(extension, _)| has_extension(path, extension));
        let message = || format!("the name {} does not tell the table's form", path.display());
        form.map(|(_, form)| form).ok_or_else(|| Error::new(message(), "end it with .tex, .md or .csv"))
    }
}

impl Comparison {
    /// Each kernel's counts on both sides, regressions first, and their geometric means.
    pub fn to_table(&self, form: TableForm) -> Result<Vec<u8>> {
        let help = "give --profile to `batch`, or to `compare` for a folder of lowered modules";
        let counts =
            self.profile.as_ref().ok_or_else(|| Error::new("a table needs counts on both sides", help))?;
        let table =
            counts.for_paper(&format!("{}. {}", self.legend().join("; "), counts.headlines().join(" ")));
        match form {
            TableForm::Latex => Ok(table.to_latex().into()),
            TableForm::Markdown => Ok(table.to_markdown().into()),
            TableForm::Csv => spreadsheet::of_table(&table).map_err(Error::writing(Path::new("the table"))),
        }
    }
}
