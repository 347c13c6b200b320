//! The arguments that say how kernels are launched.

use crate::{Failure, files};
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

    /// The same without `--dynamic-lds`, and that one's bytes.
    pub(crate) fn split_dynamic_lds(&self) -> (Self, Option<u32>) {
        let promise_launch = self.promise_launch && (self.group_size.is_some() || self.launch.is_some());
        (
            Self { dynamic_lds: None, promise_launch, ..self.clone() },
            self.dynamic_lds.and_then(|lds| lds.bytes(0)),
        )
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
