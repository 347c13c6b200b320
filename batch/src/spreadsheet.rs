//! Records as CSV: a row for each kernel, or one for a module that has none.

use crate::profiled::{KernelProfile, ProfiledRecord};
use itertools::Itertools;
use lds_engine::KernelSummary;
use lds_profile::Backend;
use lds_table::Table;
use std::io;

const HEADER: [&str; 10] = [
    "file",
    "status",
    "cause",
    "error",
    "kernel",
    "bytes",
    "allocated",
    "limit",
    "occupancy",
    "llc_occupancy",
];

/// A heading, and how to get its cell.
type Column = (&'static str, fn(&KernelProfile) -> String);

const PROFILE: [Column; 17] = [
    ("complete", |it| it.figures.complete.to_string()),
    ("varies", |it| it.figures.varies().to_string()),
    ("lds_instructions", |it| it.figures.counts.lds_instructions.to_string()),
    ("lds_cycles", |it| it.figures.counts.lds_cycles.to_string()),
    ("bank_conflicts", |it| it.figures.counts.bank_conflicts.to_string()),
    ("address_conflicts", |it| it.figures.counts.address_conflicts.to_string()),
    ("lds_bytes_read", |it| it.figures.counts.lds_bytes_read.to_string()),
    ("lds_bytes_written", |it| it.figures.counts.lds_bytes_written.to_string()),
    ("barriers", |it| it.figures.counts.barriers.to_string()),
    ("global_bytes_read", |it| it.figures.counts.global_bytes_read.to_string()),
    ("global_bytes_written", |it| it.figures.counts.global_bytes_written.to_string()),
    ("vgprs", |it| compiled(it, |backend| backend.vgprs)),
    ("sgprs", |it| compiled(it, |backend| backend.sgprs)),
    ("vgpr_spills", |it| compiled(it, |backend| backend.vgpr_spills)),
    ("sgpr_spills", |it| compiled(it, |backend| backend.sgpr_spills)),
    ("backend_occupancy", |it| compiled(it, |backend| backend.occupancy)),
    ("firings", |it| as_text(&it.firings.iter().map(|(rule, count)| format!("{rule}={count}")).join(" "))),
];

fn compiled(kernel: &KernelProfile, figure: fn(&Backend) -> Option<u32>) -> String {
    kernel.figures.backend.as_ref().and_then(figure).map(|figure| figure.to_string()).unwrap_or_default()
}

fn writer() -> csv::Writer<Vec<u8>> {
    csv::WriterBuilder::new().quote_style(csv::QuoteStyle::NonNumeric).from_writer(Vec::new())
}

/// Any table, without its title.
pub(crate) fn of_table(table: &Table) -> io::Result<Vec<u8>> {
    let mut writer = writer();
    for line in table.lines() {
        let (names, figures) = line.split_at(table.names());
        writer.write_record(names.iter().map(|name| as_text(name)).chain(figures.iter().cloned()))?;
    }
    writer.into_inner().map_err(csv::IntoInnerError::into_error)
}

pub(crate) fn csv(records: &[&ProfiledRecord]) -> io::Result<Vec<u8>> {
    let columns: &[_] = if records.iter().any(|record| record.profile.is_some()) { &PROFILE } else { &[] };
    let mut writer = writer();
    writer.write_record(HEADER.into_iter().chain(columns.iter().map(|column| column.0)))?;
    for record in records {
        let module = [
            as_text(&record.file),
            record.status.to_string(),
            record.cause.map_or(String::new(), |cause| cause.to_string()),
            as_text(record.error.as_deref().unwrap_or("")),
        ];
        let profiles = record.profiles();
        for kernel in record.kernels.iter().map(Some).chain(record.kernels.is_empty().then_some(None)) {
            let profile = kernel.and_then(|kernel| profiles.get(&*kernel.name).copied());
            let counts = columns.iter().map(|column| profile.map(column.1).unwrap_or_default());
            writer.write_record(
                module.iter().cloned().chain(kernel.map(cells).unwrap_or_default()).chain(counts),
            )?;
        }
    }
    writer.into_inner().map_err(csv::IntoInnerError::into_error)
}

fn cells(kernel: &KernelSummary) -> [String; 6] {
    [
        as_text(&kernel.name),
        kernel.bytes.to_string(),
        kernel.allocated.to_string(),
        kernel.limit.to_string(),
        kernel.occupancy.to_string(),
        kernel.llc_occupancy.to_string(),
    ]
}

/// Puts an apostrophe before what a spreadsheet would take for a formula or a number, and before an apostrophe.
fn as_text(text: &str) -> String {
    let is_active = text.starts_with(|first: char| "=+-@'".contains(first) || first.is_whitespace());
    if is_active || text.parse::<f64>().is_ok() { format!("'{text}") } else { text.to_owned() }
}
