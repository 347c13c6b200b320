//! Lets rules change the size of dynamic LDS: it is a static variable while they run, and dynamic again after.

use crate::Ir;
use crate::emit::{FRAME_SUFFIX, LDS_SIZE, set_address};
use crate::raw::{Link, Mod, Val};
use crate::read::ADDRESS;
use lds_model::intrinsics::Meaning;
use lds_model::plan::BASE;
use lds_model::types::space;
use std::ffi::CString;

/// Why a module's dynamic LDS must keep its size.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("its dynamic LDS cannot be resized, as {0}")]
pub struct ResizeError(String);

impl Ir {
    /// Makes the dynamic variables one static variable of so many bytes.
    pub fn make_lds_static(&mut self, bytes: u64) -> Result<(), ResizeError> {
        let module = self.raw();
        if let Some(obstacle) = obstacle(module) {
            return Err(ResizeError(obstacle));
        }
        let is_dynamic = |variable: &Val| module.layout().size(variable.value_type()) == 0;
        let dynamic: Vec<_> = lds(module).filter(is_dynamic).collect();
        let Some(&first) = dynamic.first().filter(|_| bytes > 0) else { return Ok(()) };
        let ty = module.context().int(8).array(bytes);
        let whole = module.add_variable(ty, c"", space::LDS);
        whole.set_initializer(Some(ty.poison()));
        whole.set_linkage(Link::LLVMInternalLinkage);
        whole.take_name(first);
        for variable in dynamic {
            whole.set_align(
                whole.align().max(variable.align()).max(module.layout().align(variable.value_type())),
            );
            variable.replace_uses(whole);
            variable.delete();
        }
        self.note_change();
        Ok(())
    }

    /// Makes each kernel's frame its dynamic LDS, so that a launch must ask for the frame's bytes.
    pub fn make_frames_dynamic(&mut self) {
        let module = self.raw();
        for kernel in module.functions() {
            let symbol = |prefix: &str, suffix: &str| {
                CString::new([prefix.as_bytes(), &kernel.raw_name(), suffix.as_bytes()].concat())
                    .unwrap_or_default()
            };
            let Some(frame) = module.variable(&symbol("", FRAME_SUFFIX)) else { continue };
            let name = symbol("llvm.amdgcn.", ".dynlds");
            let area = module.variable(&name);
            let area = area
                .unwrap_or_else(|| module.add_variable(module.context().int(8).array(0), &name, space::LDS));
            area.set_align(frame.align());
            set_address(area, 0);
            frame.replace_uses(area);
            frame.delete();
            kernel.set_string_attribute(LDS_SIZE, "0,0");
        }
        // It has one byte, which no frame has now.
        if let Some(base) = module.variable(&CString::new(BASE).unwrap_or_default()) {
            base.replace_uses(base.ty().address(0));
            base.delete();
        }
        self.note_change();
    }
}

fn lds(module: Mod) -> impl Iterator<Item = Val> {
    module.variables().filter(|variable| variable.ty().space() == space::LDS)
}

/// Something that finds the dynamic area by other means than a variable, or that needs a static frame.
fn obstacle(module: Mod) -> Option<String> {
    let address = module.context().kind(ADDRESS);
    let is_lds = |parameter: Val| parameter.ty().is_pointer() && parameter.ty().space() == space::LDS;
    let takes_lds = |kernel: &Val| kernel.is_kernel() && kernel.parameters().any(is_lds);
    let asks_size = |function: Val| function.users().any(|user| user.means(Meaning::StaticSize));
    if !module.triple().contains("amdhsa")
        || module.has_flag("openmp")
        || module.has_flag("nosanitize_address")
    {
        Some("that takes an `amdhsa` module without OpenMP and AddressSanitizer".into())
    } else if let Some(placed) = lds(module).find(|variable| variable.attachment(address).is_some()) {
        Some(format!("`{}` has an address already", placed.name()))
    } else if let Some(kernel) = module.functions().find(takes_lds) {
        Some(format!("kernel `{}` takes a pointer into LDS", kernel.name()))
    } else if module.functions().any(|function| function.is_kernel() && function.name().is_empty()) {
        Some("a kernel has no name".into())
    } else {
        module.functions().any(asks_size).then(|| "it asks for the size of its static LDS".into())
    }
}
