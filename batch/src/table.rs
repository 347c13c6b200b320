//! Tables, which are shown as text or as HTML.

use itertools::Itertools;
use std::fmt;
use unicode_width::UnicodeWidthStr;

/// The most characters of a name in text, as those of C++ kernels run to hundreds.
const WIDEST_CELL: usize = 60;

/// Rows whose first columns hold names, and whose others hold figures.
pub(crate) struct Table {
    pub title: String,
    pub header: Vec<String>,
    /// How many columns hold names.
    pub names: usize,
    pub rows: Vec<Vec<String>>,
    /// How many more rows there would be.
    pub omitted: usize,
}

impl Table {
    pub fn new(
        title: &str,
        names: &[&str],
        figures: &[&str],
        rows: impl Iterator<Item = Vec<String>>,
    ) -> Self {
        Self {
            title: title.into(),
            header: names.iter().chain(figures).map(|&heading| printable(heading)).collect(),
            names: names.len(),
            rows: rows.map(|row| row.iter().map(|cell| printable(cell)).collect()).collect(),
            omitted: 0,
        }
    }

    pub fn cut_to(mut self, most: usize) -> Self {
        self.omitted = self.rows.len().saturating_sub(most);
        self.rows.truncate(most);
        self
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let lines = std::iter::once(&self.header).chain(&self.rows).map(|line| fitted(line)).collect_vec();
        let widest = |column: usize| lines.iter().map(|line| line[column].width()).max().unwrap_or(0);
        let widths: Vec<_> = (0..self.header.len()).map(widest).collect();
        writeln!(f, "{}", self.title)?;
        for line in &lines {
            let mut cells = line.iter().zip(&widths).enumerate().map(|(column, (cell, width))| {
                let padding = " ".repeat(width - cell.width());
                if column < self.names { format!("{cell}{padding}") } else { padding + cell }
            });
            writeln!(f, "  {}", cells.join("  ").trim_end())?;
        }
        if self.omitted > 0 { writeln!(f, "  and {} more", self.omitted) } else { Ok(()) }
    }
}

/// Cuts the middle out of each long cell that would push others aside.
fn fitted(line: &[String]) -> Vec<String> {
    let fit = |(column, cell): (usize, &String)| {
        let characters = cell.chars().collect_vec();
        if characters.len() <= WIDEST_CELL || column + 1 == line.len() {
            return cell.clone();
        }
        let (head, tail) =
            (&characters[..WIDEST_CELL * 2 / 3], &characters[characters.len() + 1 - WIDEST_CELL / 3..]);
        head.iter().chain(&['…']).chain(tail).collect()
    };
    line.iter().enumerate().map(fit).collect()
}

/// Text on one line, with its control characters spelled out so that they cannot steer a terminal.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() { shown.extend(character.escape_default()) } else { shown.push(character) }
    }
    shown
}

/// `1 module`, `2 modules`.
pub(crate) fn counted(count: impl fmt::Display, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}
