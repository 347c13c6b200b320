//! Records as CSV: a row for each kernel, or one for a module that has none.

use crate::record::Record;
use lds_engine::KernelSummary;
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

pub(crate) fn csv<'a>(records: impl IntoIterator<Item = &'a Record>) -> io::Result<Vec<u8>> {
    let mut writer =
        csv::WriterBuilder::new().quote_style(csv::QuoteStyle::NonNumeric).from_writer(Vec::new());
    writer.write_record(HEADER)?;
    for record in records {
        let module = [
            as_text(&record.file),
            record.status.to_string(),
            record.cause.map_or(String::new(), |cause| cause.to_string()),
            as_text(record.error.as_deref().unwrap_or("")),
        ];
        let blank = record.kernels.is_empty().then(Default::default);
        for kernel in record.kernels.iter().map(cells).chain(blank) {
            writer.write_record(module.iter().chain(&kernel))?;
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
