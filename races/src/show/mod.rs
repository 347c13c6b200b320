//! A report for people and for code scanners.

mod diagnostic;
mod sarif;

pub use diagnostic::Sources;

use crate::report::{Finding, Kernel, Report, Status};
use itertools::Itertools;
use lds_engine::names;
use lds_table::{counted, printable};
use std::fmt::Write;
use std::path::Path;

/// The module that a report is about.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Input<'a> {
    /// Its file.
    pub name: &'a str,
    /// The text of the listing that the checker had.
    pub text: &'a str,
    /// Whether the file holds that text, as bitcode does not.
    pub is_text: bool,
    /// The folder that paths are shown relative to.
    pub folder: &'a Path,
}

impl<'a> Input<'a> {
    /// An input with these fields.
    pub fn new(name: &'a str, text: &'a str, is_text: bool, folder: &'a Path) -> Self {
        Self { name, text, is_text, folder }
    }
}

impl Report {
    /// A line for each kernel with LDS or a barrier, with its notes, and the totals.
    pub fn summary(&self) -> String {
        let mut text = String::new();
        for kernel in self.kernels.iter().filter(|kernel| kernel.status != Status::NoLds) {
            let _ = writeln!(text, "{}", printable(&kernel.headline()));
            for note in &kernel.notes {
                let _ = writeln!(text, "  note: {}", printable(note));
            }
        }
        let count = |status| self.kernels.iter().filter(|kernel| kernel.status == status).count();
        let [clean, faulty, open, idle] =
            [Status::Clean, Status::Faulty, Status::NotChecked, Status::NoLds].map(count);
        text + &format!(
            "kernels: {clean} clean, {faulty} with findings, {open} not checked, {idle} without LDS\n"
        )
    }
}

impl Kernel {
    fn headline(&self) -> String {
        let outcome = match (self.findings.len(), &self.reason) {
            (0, None) => "clean".into(),
            (0, Some(reason)) => format!("not checked: {reason}"),
            (count, None) => counted(count, "finding"),
            (count, Some(reason)) => {
                format!("{}, and not checked to its end: {reason}", counted(count, "finding"))
            }
        };
        let (name, ran, total) = (names::short(&self.name), self.lds_accesses.ran, self.lds_accesses.total);
        let Some(launch) = self.launches.first() else { return format!("{name}: {outcome}") };
        let assumed = launch.assumptions().map(|what| format!("; assuming {what}")).unwrap_or_default();
        let size = crate::report::axes(launch.group_size, launch.group_size);
        format!("{name}: {outcome} ({ran} of {total} LDS accesses ran in a group of {size}{assumed})")
    }
}

impl crate::Launch {
    /// `the group size and arguments 1, 2`.
    fn assumptions(&self) -> Option<String> {
        let (arguments, plural) =
            (&self.assumed.arguments, if self.assumed.arguments.len() > 1 { "s" } else { "" });
        let arguments =
            (!arguments.is_empty()).then(|| format!("argument{plural} {}", arguments.iter().join(", ")));
        let parts = self.assumed.group_size.then(|| "the group size".into()).into_iter().chain(arguments);
        Some(parts.collect_vec().join(" and ")).filter(|parts| !parts.is_empty())
    }
}

impl Finding {
    fn title(&self, kernel: &Kernel) -> String {
        format!("`{}` {}", names::short(&kernel.name), self.message)
    }

    /// The cure, the launch, and what else there is to know, a line each.
    fn advice(&self) -> Vec<String> {
        let mut lines = vec![self.help.clone()];
        if self.instances > 1 {
            let what = if self.kind == crate::Kind::Race { "pairs of instructions" } else { "instructions" };
            lines.push(format!("{} {what} have this fault", self.instances));
        }
        lines.push(format!("launch: {}", self.launch));
        let doubt = |what| format!("this may depend on {what}, for which no value was given");
        lines.extend(self.launch.assumptions().map(doubt));
        lines
    }
}
