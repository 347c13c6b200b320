//! Asks LLVM's back end what it makes of a module, as `llc -O2` would.

mod assembly;

pub use assembly::Compiled;

use crate::Ir;
use crate::raw::child::in_child;
use crate::raw::codegen::Backend;
use crate::raw::{Link, Mod};
use std::ffi::CStr;

/// Stops after the load and store vectoriser, as later passes rewrite barriers and control flow for the machine.
/// Kernels keep their parameters.
const PREPARE: [&CStr; 3] = [
    c"-stop-before=amdgpu-lower-buffer-fat-pointers",
    c"-amdgpu-ir-lower-kernel-arguments=false",
    c"-amdgpu-kernarg-preload=false",
];
/// The one later pass on IR that changes which lanes make an access.
const SINK: &str = "function(sink)";
/// The most characters of an error, which can quote a whole function.
const LONGEST_ERROR: usize = 200;

/// Why the back end gave no result.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct BackendError(String);

/// Some kernels of a module, for the back end.
///
/// The back end runs in a forked process, so its fatal errors and crashes come back as values, and the module stays
/// as it is. No other thread may be using LLVM meanwhile.
#[derive(Clone, Copy, Debug)]
pub struct Compilation<'a> {
    ir: &'a Ir,
    cpu: &'a str,
    kernels: &'a [&'a str],
}

impl Ir {
    /// The kernels with these symbols, which are for one processor, with what they call.
    pub fn compilation<'a>(&'a self, cpu: &'a str, kernels: &'a [&'a str]) -> Compilation<'a> {
        Compilation { ir: self, cpu, kernels }
    }
}

impl Compilation<'_> {
    /// The figures of each kernel, in no particular order.
    pub fn compile(self) -> Result<Vec<Compiled>, BackendError> {
        let text = self.with_backend(&[], Backend::emit)?;
        Ok(assembly::kernels(&String::from_utf8_lossy(&text)))
    }

    /// The module as the back end's passes on IR leave it: with accesses merged, atomics combined and expanded,
    /// long copies as loops and private arrays promoted.
    pub fn prepare(self) -> Result<Ir, BackendError> {
        let bitcode = self.with_backend(&PREPARE, |backend| {
            backend.emit()?;
            backend.run(SINK)?;
            Ok(self.ir.raw().bitcode())
        })?;
        Ir::parse("the back end's module", &bitcode).map_err(|error| BackendError::new(&error.to_string()))
    }

    fn with_backend(
        self,
        options: &[&CStr],
        work: impl FnOnce(&Backend) -> Result<Vec<u8>, String>,
    ) -> Result<Vec<u8>, BackendError> {
        let (module, processor) = (self.ir.raw(), self.cpu.split(':').next().unwrap_or_default());
        let result = in_child(|| {
            let backend = Backend::new(module, processor, options)?;
            if drop_other_kernels(module, self.kernels) {
                backend.run("globaldce")?;
            }
            work(&backend)
        });
        result.map_err(|message| BackendError::new(&message))
    }
}

impl BackendError {
    fn new(message: &str) -> Self {
        // A node's address would differ from run to run.
        let line = message.lines().next().unwrap_or_default().trim_start_matches("<unknown>:0:0: ");
        let words = line.split_whitespace().filter(|word| !word.starts_with("0x"));
        Self(words.collect::<Vec<_>>().join(" ").chars().take(LONGEST_ERROR).collect())
    }
}

/// Makes the other kernels declarations, and lets the functions that only they call go. Says whether there were any.
fn drop_other_kernels(module: Mod, kept: &[&str]) -> bool {
    let kept: rustc_hash::FxHashSet<_> = kept.iter().copied().collect();
    let (mut kernels, functions): (Vec<_>, Vec<_>) =
        module.functions().filter(|function| function.first_block().is_some()).partition(|it| it.is_kernel());
    kernels.retain(|kernel| !kept.contains(&*kernel.name()));
    for &kernel in &kernels {
        let declaration = module.add_function(c"", kernel.value_type());
        declaration.take_name(kernel);
        kernel.replace_uses(declaration);
        kernel.delete();
    }
    if !kernels.is_empty() {
        functions.iter().for_each(|function| function.set_linkage(Link::LLVMInternalLinkage));
    }
    !kernels.is_empty()
}
