//! Decisions as diagnostics, with labels in the rule files, the IR and the source.

use super::decision::{Decision, Mark, Presence};
use crate::words::{Lines, printable};
use itertools::Itertools;
use lds_dsl::source::Sources;
use lds_llvm::Listing;
use lds_rewrite::outcome::Outcome;
use miette::{
    Diagnostic, LabeledSpan, MietteError, MietteSpanContents, Severity, SourceCode, SourceSpan, SpanContents,
};
use std::borrow::Cow;
use std::fmt::{self, Display};
use std::ops::Range;
use std::path::{Path, PathBuf};

/// Lines longer than this would bury the message, and are not shown.
const LONGEST_LINE: usize = 2000;

/// The texts that labels point into. A diagnostic has one source, so they are laid end to end.
pub struct Scene<'s> {
    listing: &'s Listing,
    /// The rule files, the IR, then source files.
    files: Vec<File<'s>>,
    ir: usize,
    /// The source files that were looked for, and which of `files` each is.
    paths: Vec<(PathBuf, Option<usize>)>,
}

struct File<'s> {
    name: String,
    text: Cow<'s, str>,
    lines: Lines,
    start: usize,
}

impl<'s> Scene<'s> {
    /// `name` is what to call the IR's text.
    pub fn new(rules: &'s Sources, name: &str, listing: &'s Listing) -> Self {
        let mut scene = Self { listing, files: vec![], ir: 0, paths: vec![] };
        rules.files().for_each(|(name, text)| _ = scene.add(name, text.into()));
        scene.ir = scene.add(name, listing.text().into());
        scene
    }

    /// Gets from `read` the source files that debug info names for these places, to show their lines too.
    pub fn load(&mut self, marks: &[Mark], read: impl Fn(&Path) -> Option<String>) {
        for (path, source) in marks.iter().filter_map(|mark| mark.path.as_ref().zip(mark.source.as_ref())) {
            if self.paths.iter().all(|(known, _)| known != path) {
                let file = read(path).map(|text| self.add(&source.file, text.into()));
                self.paths.push((path.clone(), file));
            }
        }
    }

    /// A decision, ready to be rendered.
    pub fn decision(&self, decision: &Decision) -> impl Diagnostic + use<'_> {
        let in_rules = decision.labels.iter().filter_map(|(span, label)| {
            self.files[span.file as usize].label(span.start as usize..span.end as usize, label.clone())
        });
        let Decision { outcome, rule, site, message, .. } = decision;
        Card {
            scene: self,
            severity: if *outcome == Outcome::OverBudget { Severity::Warning } else { Severity::Advice },
            message: format!("{outcome}: rule `{rule}` on {site}\n{message}"),
            help: decision.help().join("\n"),
            labels: in_rules.chain(self.labels(&decision.marks)).collect(),
        }
    }

    /// The same for a variable in a kernel.
    pub fn presence(&self, presence: &Presence) -> impl Diagnostic + use<'_> {
        let (message, labels) = (presence.message.clone(), self.labels(&presence.marks));
        Card { scene: self, severity: Severity::Advice, message, help: String::new(), labels }
    }

    fn labels(&self, marks: &[Mark]) -> Vec<LabeledSpan> {
        let in_ir = |mark: &Mark| {
            let source = mark.source.as_ref().map(|source| format!(", from {source}")).unwrap_or_default();
            self.files[self.ir]
                .label(self.listing.span(mark.item)?, printable(&(mark.label.clone() + &source)))
        };
        let in_source = |mark: &Mark| {
            let (_, file) = self.paths.iter().find(|(path, _)| Some(path) == mark.path.as_ref())?;
            let (file, source) = (&self.files[(*file)?], mark.source.as_ref()?);
            file.label(file.place(source.line, source.column)?, mark.label.clone())
        };
        let marks = marks.iter().unique_by(|mark| mark.item);
        marks.flat_map(|mark| [in_ir(mark), in_source(mark)]).flatten().collect()
    }

    fn add(&mut self, name: &str, text: Cow<'s, str>) -> usize {
        let start = self.files.last().map_or(0, |last| last.start + last.text.len() + 1);
        self.files.push(File { name: printable(name), lines: Lines::of(&text), text, start });
        self.files.len() - 1
    }
}

impl File<'_> {
    fn label(&self, span: Range<usize>, label: String) -> Option<LabeledSpan> {
        self.text.get(span.clone())?;
        let is_short = self.whole_lines(&span).len() <= LONGEST_LINE;
        is_short.then(|| LabeledSpan::at(self.start + span.start..self.start + span.end, label))
    }

    /// The character at a column, or the whole line for column 0. The file may have changed since.
    fn place(&self, line: u32, column: u32) -> Option<Range<usize>> {
        let start = self.lines.start((line as usize).checked_sub(1)?)?;
        let text = self.text[start..].lines().next()?;
        let Some(column) = (column as usize).checked_sub(1) else {
            return Some(start + text.len() - text.trim_start().len()..start + text.len());
        };
        Some(start + column..start + column + text.get(column..)?.chars().next()?.len_utf8())
    }

    fn whole_lines(&self, span: &Range<usize>) -> Range<usize> {
        let (first, last) = (self.lines.at(span.start), self.lines.at(span.end.max(span.start + 1) - 1));
        self.lines.start(first).unwrap_or(0)..self.lines.start(last + 1).unwrap_or(self.text.len())
    }
}

// With no lines of context, as those of the IR and of other rules only distract.
impl SourceCode for Scene<'_> {
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        before: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let file = &self.files[self.files.partition_point(|file| file.start <= span.offset()) - 1];
        let asked = span.offset() - file.start..span.offset() - file.start + span.len();
        // This is also what keeps miette from joining the snippets of two files.
        file.text.get(asked.clone()).ok_or(MietteError::OutOfBounds)?;
        let lines = file.whole_lines(&asked);
        let shown = if before == 0 { asked } else { lines.clone() };
        let (first, last) = (file.lines.at(shown.start), file.lines.at(shown.end));
        Ok(Box::new(MietteSpanContents::new_named(
            file.name.clone(),
            file.text[shown.clone()].as_bytes(),
            (file.start + shown.start, shown.len()).into(),
            first,
            shown.start - lines.start,
            last - first + 1,
        )))
    }
}

struct Card<'c> {
    scene: &'c dyn SourceCode,
    severity: Severity,
    message: String,
    help: String,
    labels: Vec<LabeledSpan>,
}

impl Display for Card<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl fmt::Debug for Card<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Card").field(&self.message).finish()
    }
}

impl std::error::Error for Card<'_> {}

impl Diagnostic for Card<'_> {
    fn severity(&self) -> Option<Severity> {
        Some(self.severity)
    }

    fn help(&self) -> Option<Box<dyn Display + '_>> {
        (!self.help.is_empty()).then(|| Box::new(&self.help) as _)
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(self.scene)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(self.labels.iter().cloned()))
    }
}
