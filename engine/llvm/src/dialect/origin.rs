//! What a module had to give up so that LLVM 22 can work on it, and gets back when it is written.

use super::calls;
use crate::raw::{AMDGPU_KERNEL, Mod, Val};
use lds_model::processors::successor;
use std::ffi::CString;

pub const CPU: &str = "target-cpu";
const USUAL_TRIPLE: &str = "amdgcn-amd-amdhsa";

/// How the input differed.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    /// A triple of the kind `amdgpu9.42-amd-amdhsa`.
    newer_triple: Option<CString>,
    /// The functions that took their processor from that.
    unnamed_processors: Vec<CString>,
    /// The functions whose processor LLVM 22 no longer has.
    retired_processors: Vec<(CString, String)>,
    /// It gave the size of a buffer in 32 bits.
    pub(super) has_narrow_buffers: bool,
    /// The intrinsics that it declared.
    pub(super) intrinsics: Vec<u32>,
    /// The module is no longer exactly the input.
    pub is_adapted: bool,
}

impl Origin {
    /// Makes a freshly parsed module one that LLVM 22 can work on. `triple` is for one that has none.
    pub fn adopt(module: Mod, triple: Option<&str>) -> Self {
        let mut origin = Self { has_narrow_buffers: calls::widen_buffers(module), ..Self::default() };
        let given = module.triple();
        let has_kernels = || module.functions().any(|function| function.convention() == AMDGPU_KERNEL);
        let triple = match triple {
            _ if !given.is_empty() => &given,
            Some(triple) => triple,
            None if has_kernels() => USUAL_TRIPLE,
            None => "",
        };
        let (known, cpu) = split_newer(triple).unwrap_or((triple.into(), None));
        origin.newer_triple = CString::new(triple).ok().filter(|_| known != triple);
        if known != given {
            module.set_triple(&CString::new(known.as_str()).unwrap_or_default());
        }
        module.functions().for_each(|function| origin.note(function, cpu.as_deref()));
        origin.is_adapted =
            known != given || origin.has_narrow_buffers || !origin.retired_processors.is_empty();
        origin
    }

    fn note(&mut self, function: Val, triple_s_cpu: Option<&str>) {
        self.intrinsics.extend(Some(function.intrinsic_id()).filter(|&id| id != 0));
        let name = || CString::new(function.raw_name()).unwrap_or_default();
        match (function.string_attribute(CPU), triple_s_cpu) {
            (Some(old), _) if successor(&old) != old => {
                function.set_string_attribute(CPU, successor(&old));
                self.retired_processors.push((name(), old));
            }
            (None, Some(cpu)) if function.first_block().is_some() => {
                function.set_string_attribute(CPU, successor(cpu));
                self.unnamed_processors.push(name());
            }
            _ => {}
        }
    }

    /// Whether the module goes out with another triple than it has in memory.
    pub fn is_newer(&self) -> bool {
        self.newer_triple.is_some()
    }

    /// Gives back the newer triple, which names the processor again.
    pub fn restore_triple(&self, module: Mod) {
        self.newer_triple.iter().for_each(|triple| module.set_triple(triple));
        let functions = self.unnamed_processors.iter().filter_map(|name| module.function(name));
        functions.for_each(|function| function.remove_string_attribute(CPU));
    }

    pub(super) fn restore_processors(&self, module: Mod) {
        for (name, cpu) in &self.retired_processors {
            module.function(name).inspect(|function| function.set_string_attribute(CPU, cpu));
        }
    }
}

/// `amdgpu9.42-amd-amdhsa` is `amdgcn-amd-amdhsa` for gfx942. `amdgpu9` and `amdgpu9.4` name only a family.
fn split_newer(triple: &str) -> Option<(String, Option<String>)> {
    let rest = triple.strip_prefix("amdgpu")?;
    let (version, rest) = rest.split_at(rest.find('-').unwrap_or(rest.len()));
    let model = version.split_once('.').filter(|(_, model)| model.len() == 2);
    Some((format!("amdgcn{rest}"), model.map(|(major, model)| format!("gfx{major}{model}"))))
}
