//! A table with a row for each kernel.

use crate::columns::{Columns, whole};
use crate::file::Entry;
use crate::launch::{Argument, Fact, GroupSize, Launch, ValueError, scalars};
use crate::source::{FileError, Origin};

pub const KERNEL: &str = "kernel";

pub fn read(columns: &Columns) -> Result<Vec<Entry>, FileError> {
    let (file, kernel) = (columns.optional("file")?, columns.required(KERNEL)?);
    let (group_size, dynamic_lds) = (columns.optional("group_size")?, columns.optional("dynamic_lds")?);
    let (args, data) = (columns.optional("args")?, columns.optional("data")?);
    if group_size.or(dynamic_lds).or(args).or(data).is_none() {
        let error = columns.header().error("no column gives a part of a launch");
        return Err(error.with_help("name them `group_size`, `dynamic_lds`, `args` or `data`"));
    }
    let mut entries = Vec::new();
    columns.for_each_row(|row| {
        let no_name =
            || row.place().error("this row names no kernel").with_help("`*` stands for every kernel");
        let (name, origin) = (row.text(kernel).ok_or_else(no_name)?.into(), Origin::File(row.place()));
        let arguments = row.value(args, arguments)?.unwrap_or_default();
        let launch = Launch {
            group_size: row
                .value(group_size, |text| GroupSize::from_file(whole(text)))?
                .map(|size| Fact::new(size, &origin)),
            dynamic_lds: row
                .value(dynamic_lds, |text| whole(text).parse())?
                .map(|lds| Fact::new(lds, &origin)),
            arguments: arguments.into_iter().map(|argument| Fact::new(argument, &origin)).collect(),
            data: row.value(data, str::parse)?.map(|data| Fact::new(data, &origin)),
        };
        entries.push(Entry { module: row.text(file).map(Into::into), name, origin, launch });
        Ok(())
    })?;
    if entries.is_empty() { Err(columns.header().error("the table has no rows")) } else { Ok(entries) }
}

/// `0=64 alpha=1.5 6=64,64`.
fn arguments(text: &str) -> Result<Vec<Argument>, ValueError> {
    let argument = |text: &str| match text.split_once('=') {
        Some((parameter, value)) if !parameter.is_empty() => Ok(Argument::new(parameter, scalars(value)?)),
        _ => Err(ValueError::new(text, "argument", "write ARG=VALUE, with spaces only between arguments")),
    };
    text.split_whitespace().map(argument).collect()
}
