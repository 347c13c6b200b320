//! Tables and traces as rows, whose cells are found by their column's name.

use crate::launch::ValueError;
use crate::source::{FileError, Place, Source};
use csv::{ReaderBuilder, StringRecord};
use std::ops::Range;

/// The lines in which a header is looked for. Titles and comments may stand above it.
const HEADER_LINES: usize = 64;

/// A file with a header.
pub struct Columns<'a> {
    source: &'a Source,
    header: Range<usize>,
    delimiter: u8,
    names: Vec<String>,
}

/// A row with some text in it.
pub struct Row<'a> {
    source: &'a Source,
    range: Range<usize>,
    cells: &'a StringRecord,
}

fn reader(text: &str, delimiter: u8) -> csv::Reader<&[u8]> {
    ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes())
}

/// `group_size` for `Group size`.
fn plain(name: &str) -> String {
    name.trim().trim_matches('"').to_ascii_lowercase().replace([' ', '-'], "_")
}

impl<'a> Columns<'a> {
    /// Finds the first line that has several columns, of which one has one of these names.
    pub fn find(source: &'a Source, keys: &[&str]) -> Option<Self> {
        let mut end = 0;
        source.text().split_inclusive('\n').take(HEADER_LINES).find_map(|line| {
            let header = end..end + line.len();
            end = header.end;
            b"\t,;".iter().filter(|_| !is_comment(line)).find_map(|&delimiter| {
                let names: Vec<_> =
                    reader(line, delimiter).records().next()?.ok()?.iter().map(plain).collect();
                let is_header = names.len() > 1 && names.iter().any(|name| keys.contains(&name.as_str()));
                is_header.then(|| Self { source, header: header.clone(), delimiter, names })
            })
        })
    }

    pub fn header(&self) -> Place {
        self.source.place(self.header.clone())
    }

    pub fn optional(&self, name: &str) -> Result<Option<usize>, FileError> {
        let wanted = plain(name);
        let mut found = (0..self.names.len()).filter(|&index| self.names[index] == wanted);
        match (found.next(), found.next()) {
            (first, None) => Ok(first),
            _ => Err(self.header().error(format!("two columns are named `{name}`"))),
        }
    }

    pub fn required(&self, name: &str) -> Result<usize, FileError> {
        self.optional(name)?.ok_or_else(|| self.header().error(format!("there is no column `{name}`")))
    }

    /// Calls `each` for all rows but empty ones, comments, and the headers of files that were joined to this.
    pub fn for_each_row(&self, mut each: impl FnMut(Row) -> Result<(), FileError>) -> Result<(), FileError> {
        let (start, text) = (self.header.end, self.source.text());
        let (mut reader, mut cells) = (reader(&text[start..], self.delimiter), StringRecord::new());
        loop {
            let from = start + reader.position().byte() as usize;
            if !reader.read_record(&mut cells).map_err(|error| self.source.rest_of_line(from).error(error))? {
                return Ok(());
            }
            let range = from..start + reader.position().byte() as usize;
            let raw = text[range.clone()].trim();
            let row = Row { source: self.source, range, cells: &cells };
            // The reader would take all later rows as part of the cell.
            if raw.contains('\n') && raw.matches('"').count() % 2 == 1 {
                let place = self.source.rest_of_line(row.place().span().offset());
                return Err(place.error("a quote in this row is never closed"));
            }
            let is_header = || cells.iter().zip(&self.names).all(|(cell, name)| plain(cell) == *name);
            if is_comment(raw) || cells.iter().all(|cell| cell.trim().is_empty()) || is_header() {
                continue;
            }
            if cells.iter().skip(self.names.len()).any(|cell| !cell.trim().is_empty()) {
                let message =
                    format!("this row has {} cells, and the header {}", cells.len(), self.names.len());
                return Err(row
                    .place()
                    .error(message)
                    .with_help("quote a cell that holds the separator, as in \"16,16\""));
            }
            each(row)?;
        }
    }

    pub fn count(&self) -> usize {
        self.names.len()
    }
}

/// Data frames write the whole numbers of a column with gaps as `64.0`.
pub fn whole(number: &str) -> &str {
    number.strip_suffix(".0").unwrap_or(number)
}

fn is_comment(line: &str) -> bool {
    line.trim_start().starts_with('#')
}

impl Row<'_> {
    pub fn place(&self) -> Place {
        self.source.place(self.range.clone())
    }

    pub fn count(&self) -> usize {
        self.cells.len()
    }

    /// The text in a column, unless there is none.
    pub fn text(&self, column: impl Into<Option<usize>>) -> Option<&str> {
        Some(self.cells.get(column.into()?)?.trim()).filter(|text| !text.is_empty())
    }

    /// The text in a column that must have some.
    pub fn required(&self, column: usize) -> Result<&str, FileError> {
        self.text(column)
            .ok_or_else(|| self.place().error(format!("cell {} of this row is empty", column + 1)))
    }

    /// The value in a column, unless there is no text.
    pub fn value<T>(
        &self,
        column: Option<usize>,
        parse: impl FnOnce(&str) -> Result<T, ValueError>,
    ) -> Result<Option<T>, FileError> {
        self.text(column).map(parse).transpose().map_err(|error| self.place().error(error))
    }
}
