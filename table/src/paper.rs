//! Tables for documents: LaTeX and Markdown.

use crate::Table;
use itertools::Itertools;

impl Table {
    /// How many columns hold names. The others hold figures.
    pub fn names(&self) -> usize {
        self.names
    }

    /// The header, then the rows.
    pub fn lines(&self) -> impl Iterator<Item = &[String]> {
        std::iter::once(&self.header).chain(&self.rows).map(Vec::as_slice)
    }

    /// A `tabular` that needs no package, with the title as a comment. The last row is set off as a sum.
    pub fn to_latex(&self) -> String {
        let columns = "l".repeat(self.names) + &"r".repeat(self.header.len() - self.names);
        let mut text = format!("% {}\n\\begin{{tabular}}{{{columns}}}\n\\hline\n", self.title);
        for (index, line) in self.lines().enumerate() {
            let rule = if index == 0 || index + 1 >= self.rows.len() { " \\hline" } else { "" };
            text += &format!("{} \\\\{rule}\n", line.iter().map(|cell| latex(cell)).join(" & "));
        }
        text + "\\end{tabular}\n"
    }

    /// A table as GitHub writes them, below its title.
    pub fn to_markdown(&self) -> String {
        let line =
            |cells: &[String]| format!("| {} |\n", cells.iter().map(|cell| markdown(cell)).join(" | "));
        let rule = "|---".repeat(self.names) + &"|--:".repeat(self.header.len() - self.names);
        let rows = self.rows.iter().map(|row| line(row)).join("");
        format!("{}\n\n{}{rule}|\n{rows}", markdown(&self.title), line(&self.header))
    }
}

fn latex(text: &str) -> String {
    let escape = |character: char| match character {
        '#' | '$' | '%' | '&' | '_' | '{' | '}' => format!("\\{character}"),
        // After the end of a row, these would belong to its `\\`.
        '[' | '*' => format!("{{{character}}}"),
        '\\' => "\\textbackslash{}".into(),
        '^' => "\\textasciicircum{}".into(),
        '~' => "\\textasciitilde{}".into(),
        '<' => "\\textless{}".into(),
        '>' => "\\textgreater{}".into(),
        '|' => "\\textbar{}".into(),
        _ => character.into(),
    };
    text.chars().map(escape).collect()
}

fn markdown(text: &str) -> String {
    let escape =
        |character| "\\`*_[]<>|&~$".contains(character).then_some('\\').into_iter().chain([character]);
    text.chars().flat_map(escape).collect()
}
