//! The arguments that say how kernels are launched.

use crate::files::{self, Source};
use crate::{Failure, output};
use lds_engine::Module;
use lds_engine::launch::Given;
use lds_launch::{DynamicLds, Flags, GroupSize, KernelArgument, LaunchFile, Launches};
use std::path::{Path, PathBuf};

/// A trace has a line for each dispatch, so it can be long.
const MAX_FILE_BYTES: usize = 1 << 30;

/// What the host gives the kernels.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Launch")]
pub struct LaunchArgs {
    /// The work-group size of every kernel
    #[arg(long, value_name = "X[,Y[,Z]]")]
    group_size: Option<GroupSize>,
    /// The dynamic LDS of every kernel
    #[arg(long, value_name = "BYTES")]
    dynamic_lds: Option<DynamicLds>,
    /// A scalar argument, by name or by index from 0; repeatable
    #[arg(long, value_name = "[KERNEL:]ARG=VALUE")]
    arg: Vec<KernelArgument>,
    /// The same for each kernel: YAML, a table, or a kernel trace of rocprofv3
    #[arg(long, value_name = "FILE")]
    launch: Option<PathBuf>,
    /// Let rules rely on the group size and the dynamic LDS; kernels then trap on any other launch
    #[arg(long)]
    promise_launch: bool,
}

impl LaunchArgs {
    /// Reads the launch file, if there is one.
    pub fn given(&self) -> Result<Given, Failure> {
        if self.promise_launch
            && self.group_size.is_none()
            && self.dynamic_lds.is_none()
            && self.launch.is_none()
        {
            let help = "give --group-size, --dynamic-lds or --launch";
            return Err(Failure::usage_with_help("--promise-launch has no launch to promise", help));
        }
        let file = self.launch.as_deref().map(read_file).transpose()?;
        Ok(Given::new(Launches::new(self.flags(), file), self.promise_launch))
    }

    pub(crate) fn flags(&self) -> Flags {
        let mut flags = Flags::default();
        (flags.group_size, flags.dynamic_lds, flags.arguments) =
            (self.group_size, self.dynamic_lds, self.arg.clone());
        flags
    }

    pub(crate) fn has_file(&self) -> bool {
        self.launch.is_some()
    }

    /// Refuses an output that is the launch file.
    pub(crate) fn check_distinct(&self, output: &Path) -> Result<(), Failure> {
        self.launch.iter().try_for_each(|file| files::check_distinct(output, file))
    }
}

fn read_file(path: &Path) -> Result<LaunchFile, Failure> {
    let name = path.display().to_string();
    let text = files::read_text(path, MAX_FILE_BYTES);
    let text = text.map_err(|error| Failure::usage(format!("cannot read {name}: {error}")))?;
    if text.len() > MAX_FILE_BYTES {
        return Err(Failure::usage(format!("{name} has more than {MAX_FILE_BYTES} bytes")));
    }
    LaunchFile::parse(&name, text).map_err(Failure::unusable)
}

impl Source {
    /// The module as plain data, with its launches. It prints the warnings about those.
    pub(crate) fn launched(&self, given: &Given) -> Result<Module, Failure> {
        let read = given.read(&self.ir, &self.name);
        let (module, warnings) = read.map_err(|error| Failure::refused(error.in_file(&self.name)))?;
        warnings.into_iter().for_each(|warning| output::diagnose(&warning.in_file(&self.name)));
        Ok(module)
    }
}
