//! How kernels are launched: what the IR does not say, read from flags and from a launch file.
//!
//! ```
//! use lds_launch::{Flags, LaunchFile, Launches};
//!
//! let text = "kernels: [{ name: gemm*, group_size: [16, 16], dynamic_lds: 4096 }]";
//! let mut flags = Flags::default();
//! flags.group_size = Some("64".parse()?);
//! let launches = Launches::new(flags, Some(LaunchFile::parse("launch.yaml", text.into())?));
//!
//! let launch = launches.of("blas.bc", "_Z4gemmPf");
//! assert_eq!(launch.group_size.unwrap().value.extents(), [64, 1, 1]);
//! assert_eq!(launch.dynamic_lds.unwrap().origin.to_string(), "launch.yaml:1");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(missing_docs)]

mod columns;
mod file;
mod flags;
mod launch;
pub mod names;
mod source;
mod table;
mod trace;
mod unmatched;
mod yaml;

pub use file::{Form, LaunchFile};
pub use flags::{Flags, KernelArgument};
pub use launch::{
    Argument, Data, DynamicLds, Fact, GroupSize, Launch, MAX_DYNAMIC_LDS, MAX_GROUP_SIZE, ValueError,
};
pub use source::{FileError, Origin, Place};
pub use unmatched::{Unmatched, name_distance};
pub use yaml::{MAX_YAML_BYTES, schema};

use names::Spellings;

/// All that the user has said of launches. The default says nothing.
#[derive(Clone, Debug, Default)]
pub struct Launches {
    flags: Flags,
    file: Option<LaunchFile>,
}

impl Launches {
    /// The flags override the file, part by part.
    pub fn new(flags: Flags, file: Option<LaunchFile>) -> Self {
        Self { flags, file }
    }

    /// Nothing was said.
    pub fn is_empty(&self) -> bool {
        self.file.is_none() && self.flags == Flags::default()
    }

    /// The launch of the kernel with this symbol, in the module at this path.
    pub fn of(&self, module: &str, symbol: &str) -> Launch {
        let kernel = Spellings::of(symbol);
        let mut launch = self.file.as_ref().map(|file| file.launch(module, &kernel)).unwrap_or_default();
        launch.override_with(&self.flags.launch(&kernel));
        launch
    }

    /// The names that match none of a module's kernels, which are given by their symbols.
    ///
    /// A table's rows for other files and a trace's kernels are left out, unless nothing in the file matches
    /// the module. Then the first few are listed, as [`Unmatched::is_foreign`].
    pub fn unmatched<'a>(&self, module: &str, symbols: impl IntoIterator<Item = &'a str>) -> Vec<Unmatched> {
        let kernels: Vec<_> = symbols.into_iter().map(Spellings::of).collect();
        let of_file = self.file.iter().flat_map(|file| file.unmatched(module, &kernels));
        of_file.chain(self.flags.unmatched(module, &kernels)).collect()
    }
}
