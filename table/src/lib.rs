//! Tables of figures, for a terminal, a web page or a paper.
#![warn(missing_docs)]

mod html;
mod paper;

pub use html::page;

use itertools::Itertools;
use std::fmt;
use unicode_width::UnicodeWidthStr;

/// The most characters of a name in text, as those of C++ kernels run to hundreds.
const WIDEST_CELL: usize = 60;

/// Rows whose first columns hold names, and whose others hold figures.
#[derive(Clone, Debug)]
pub struct Table {
    title: String,
    header: Vec<String>,
    /// How many columns hold names.
    names: usize,
    rows: Vec<Vec<String>>,
    /// How many more rows there would be.
    omitted: usize,
}

impl Table {
    /// `names` and `figures` are the columns' headings.
    pub fn new(
        title: &str,
        names: &[&str],
        figures: &[&str],
        rows: impl Iterator<Item = Vec<String>>,
    ) -> Self {
        Self {
            title: printable(title),
            header: names.iter().chain(figures).map(|&heading| printable(heading)).collect(),
            names: names.len(),
            rows: rows.map(|row| row.iter().map(|cell| printable(cell)).collect()).collect(),
            omitted: 0,
        }
    }

    /// Whether it has no rows to show.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// Keeps the first rows, and says how many more there are.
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
pub fn counted(count: impl fmt::Display, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

/// `1 → 2`, or one figure if both are the same.
pub fn from_to<T: fmt::Display + PartialEq>(a: T, b: T) -> String {
    if a == b { a.to_string() } else { format!("{a} → {b}") }
}
