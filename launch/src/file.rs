//! A launch file in any of its forms.

use crate::columns::Columns;
use crate::launch::Launch;
use crate::names::Spellings;
use crate::source::{FileError, Origin, Source};
use crate::trace::Trace;
use crate::unmatched::{MAX_FOREIGN, Unmatched};
use crate::{table, trace, yaml};
use std::sync::Arc;

/// The forms of a launch file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Form {
    /// YAML, by kernel name.
    Yaml,
    /// A kernel trace of `rocprofv3`.
    Trace,
    /// A table with a row for each kernel.
    Table,
}

/// A launch file that has been read. Clones share its contents.
#[derive(Clone, Debug)]
pub struct LaunchFile(Arc<Contents>);

#[derive(Debug)]
enum Contents {
    Entries(Form, Vec<Entry>),
    Trace(Trace),
}

/// An entry of a YAML file, or a row of a table.
#[derive(Debug)]
pub(crate) struct Entry {
    /// The module that it is for; without one, it is for all.
    pub module: Option<String>,
    pub name: String,
    pub origin: Origin,
    pub launch: Launch,
}

impl LaunchFile {
    /// Reads a file, whose form is told from its text. `name` is for messages.
    pub fn parse(name: &str, text: String) -> Result<Self, FileError> {
        let source = Source::new(name, text);
        let contents = match Columns::find(&source, &[table::KERNEL, trace::KERNEL, "workgroup_size_x"]) {
            Some(columns) if columns.optional(table::KERNEL)?.is_some() => {
                Contents::Entries(Form::Table, table::read(&columns)?)
            }
            Some(columns) => Contents::Trace(Trace::read(&columns)?),
            None => Contents::Entries(Form::Yaml, yaml::read(&source)?),
        };
        Ok(Self(Arc::new(contents)))
    }

    /// The form that it was read in.
    pub fn form(&self) -> Form {
        match *self.0 {
            Contents::Entries(form, _) => form,
            Contents::Trace(_) => Form::Trace,
        }
    }

    pub(crate) fn launch(&self, module: &str, kernel: &Spellings) -> Launch {
        match &*self.0 {
            Contents::Trace(trace) => trace.launch(kernel),
            Contents::Entries(_, entries) => {
                let mut launch = Launch::default();
                for entry in entries_for(entries, module).filter(|entry| kernel.is_named(&entry.name)) {
                    launch.override_with(&entry.launch);
                }
                launch
            }
        }
    }

    pub(crate) fn unmatched(&self, module: &str, kernels: &[Spellings]) -> Vec<Unmatched> {
        let entries = match &*self.0 {
            Contents::Trace(trace) => return trace.unmatched(module, kernels),
            Contents::Entries(_, entries) => entries,
        };
        let unmatched = |entry: &Entry| Unmatched::new(&entry.name, entry.origin.clone(), module, kernels);
        let own: Vec<_> = entries_for(entries, module).collect();
        if own.is_empty() {
            let is_known = |entry: &&Entry| kernels.iter().any(|kernel| kernel.is_named(&entry.name));
            // A row that names one of the kernels was most likely meant for this module.
            let (likely, others): (Vec<_>, Vec<_>) = entries.iter().partition(is_known);
            let foreign = |entry: &Entry| {
                let mut found = unmatched(entry);
                (found.is_foreign, found.other_module) = (true, entry.module.clone());
                found
            };
            return if likely.is_empty() { others } else { likely }
                .into_iter()
                .take(MAX_FOREIGN)
                .map(foreign)
                .collect();
        }
        own.into_iter()
            .filter(|entry| !kernels.iter().any(|kernel| kernel.is_named(&entry.name)))
            .map(unmatched)
            .collect()
    }
}

/// The entries for all modules, and those for the one file whose path is most like the module's.
fn entries_for<'a>(entries: &'a [Entry], module: &'a str) -> impl Iterator<Item = &'a Entry> {
    let files = entries.iter().filter_map(|entry| entry.module.as_deref());
    let alike: Vec<_> = files.filter_map(|file| Some((likeness(file, module)?, file))).collect();
    let best = alike.iter().max().copied().filter(|&(most, best)| {
        alike.iter().all(|&(likeness, file)| likeness < most || components(file).eq(components(best)))
    });
    let is_best = move |file: &str| best.is_some_and(|(_, best)| components(file).eq(components(best)));
    entries.iter().filter(move |entry| entry.module.as_deref().is_none_or(is_best))
}

/// The parts of a path, from its end.
fn components(path: &str) -> impl Iterator<Item = &str> {
    path.rsplit(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).take_while(|part| *part != "..")
}

/// How well two paths agree; `None` unless one ends with the other. Text and bitcode of one name are alike.
fn likeness(file: &str, module: &str) -> Option<(usize, bool, bool)> {
    fn stem(name: &str) -> &str {
        name.strip_suffix(".ll").or(name.strip_suffix(".bc")).unwrap_or(name)
    }
    let (mut ours, mut theirs) = (components(file), components(module));
    let (our_name, their_name) = ours.next().zip(theirs.next()).filter(|(a, b)| stem(a) == stem(b))?;
    let folders = ours.zip(theirs).try_fold(0, |shared, (a, b)| (a == b).then_some(shared + 1))?;
    Some((folders, components(file).count() == folders + 1, our_name == their_name))
}
