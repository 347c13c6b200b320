//! What tells the back end about a kernel's LDS.

use super::Emitter;
use super::error::{Result, alignment, unsupported};
use super::needs::Needs;
use crate::raw::{Builder, FUNCTION, IN_BOUNDS, Link, Mod, Ty, Val, attribute_kind};
use crate::read::{ADDRESS, CONTENTS, KERNEL_ID};
use lds_model::FunctionId;
use lds_model::intrinsics::MARKER;
use lds_model::ir::Content;
use lds_model::plan::{BASE, Frame};
use lds_model::types::space;
use rustc_hash::FxHashSet;
use std::ffi::{CStr, CString};

/// Follows the kernel's name in that of its frame.
pub const FRAME_SUFFIX: &str = ".lds.frame";
pub const LDS_SIZE: &str = "amdgpu-lds-size";

/// `memory(inaccessiblemem: readwrite)`: enough to keep a call from being deleted.
const ONLY_INACCESSIBLE_MEMORY: u64 = 0b11 << 2;
/// That of the widest access.
const BASE_ALIGN: u64 = 16;

/// The globals that stand for a kernel's LDS.
#[derive(Clone, Copy, Default)]
pub struct Areas {
    pub frame: Option<Val>,
    dynamic: Option<Val>,
}

impl Emitter<'_> {
    pub(super) fn declare_frames(&mut self) -> Result {
        for frame in &self.plan.frames {
            let kernel = self.function(frame.kernel);
            if frame.size >= u32::MAX.into() {
                return unsupported(format!("a frame of {} bytes for `{}`", frame.size, kernel.name()));
            }
            let size = match frame.dynamic_align {
                Some(_) => format!("{0},{0}", frame.size),
                None => frame.size.to_string(),
            };
            kernel.set_string_attribute(LDS_SIZE, &size);
            let areas = Areas {
                frame: (frame.size > 0).then(|| self.declare_frame(frame)).transpose()?,
                dynamic: frame.dynamic_align.map(|align| self.declare_dynamic(frame, align)).transpose()?,
            };
            if let Some(holder) = areas.frame.or(areas.dynamic) {
                self.record_contents(holder, &frame.contents);
            }
            self.areas.insert(frame.kernel, areas);
        }
        Ok(())
    }

    fn declare_frame(&mut self, frame: &Frame) -> Result<Val> {
        let name = self.symbol("", frame.kernel, FRAME_SUFFIX)?;
        let is_named = !self.module.functions[frame.kernel].name.is_empty();
        let earlier = self
            .target
            .variable(&name)
            .filter(|&variable| is_named && variable.attachment(self.context.kind(ADDRESS)).is_some());
        earlier.inspect(|earlier| earlier.set_name(b""));
        let ty = self.context.int(8).array(frame.size);
        let variable = self.declare(ty, &name, 0, frame.align)?;
        if let Some(earlier) = earlier {
            let kind = self.context.kind(CONTENTS);
            earlier.attachment(kind).inspect(|contents| variable.attach(kind, contents.as_metadata()));
            variable.set_align(variable.align().max(earlier.align()));
            super::debugger::descriptions(earlier)
                .for_each(|description| variable.add_debug_info(description));
            self.globals.superseded.push((earlier, variable));
        }
        if !self.module.places_declarations() {
            variable.set_initializer(Some(ty.poison()));
            variable.set_linkage(Link::LLVMInternalLinkage);
            self.globals.kept.push(variable);
        }
        Ok(variable)
    }

    /// The back end finds this marker by the kernel's name.
    fn declare_dynamic(&mut self, frame: &Frame, align: u64) -> Result<Val> {
        if self.module.functions[frame.kernel].name.is_empty() {
            return unsupported("dynamic LDS for a kernel without a name");
        }
        let name = self.symbol("llvm.amdgcn.", frame.kernel, ".dynlds")?;
        let Some(marker) = self.target.variable(&name) else {
            return self.declare(self.context.int(8).array(0), &name, frame.size, align);
        };
        self.set_address_of(marker, frame.size, align)?;
        Ok(marker)
    }

    fn symbol(&self, prefix: &str, kernel: FunctionId, suffix: &str) -> Result<CString> {
        let name = [prefix.as_bytes(), &self.function(kernel).raw_name(), suffix.as_bytes()].concat();
        CString::new(name).or_else(|_| unsupported("a name with a zero byte"))
    }

    fn declare(&self, ty: Ty, name: &CStr, address: u64, align: u64) -> Result<Val> {
        let variable = self.target.add_variable(ty, name, space::LDS);
        self.set_address_of(variable, address, align)?;
        Ok(variable)
    }

    fn set_address_of(&self, variable: Val, address: u64, align: u64) -> Result {
        set_address(variable, address);
        variable.set_align(alignment(align.max(1))?);
        Ok(())
    }

    /// Adds to what the holder lists already.
    fn record_contents(&self, holder: Val, contents: &[Content]) {
        let (context, kind) = (self.context, self.context.kind(CONTENTS));
        let earlier = holder.attachment(kind).map_or(Vec::new(), Val::items);
        let places: FxHashSet<_> = contents.iter().map(|content| (&content.name, content.address)).collect();
        let is_listed = |item: &Val| {
            crate::read::content(*item).is_some_and(|old| places.contains(&(&old.name, old.address)))
        };
        let kept = earlier.iter().filter(|item| !is_listed(item)).map(|item| item.as_metadata());
        let new = contents.iter().map(|Content { name, address, size, strategy }| {
            context.node(&[
                context.string(name),
                context.number(*address),
                context.number(*size),
                context.string(strategy),
            ])
        });
        let list: Vec<_> = kept.chain(new).collect();
        if !list.is_empty() {
            holder.attach(kind, context.node(&list));
        }
    }

    pub(super) fn number_kernels(&mut self) {
        for &(kernel, id) in &self.plan.kernel_ids {
            let kernel = self.function(kernel);
            kernel.attach(self.context.kind(KERNEL_ID), self.context.node(&[self.context.number(id.into())]));
            self.note(kernel, Needs::input("lds-kernel-id"));
        }
    }

    /// A kernel without a frame of its own has only the number.
    pub(super) fn in_frame(&self, kernel: FunctionId, offset: u64) -> Val {
        match self.areas.get(&kernel).and_then(|areas| areas.frame) {
            Some(frame) => self.field_at(frame, offset, IN_BOUNDS),
            None => self.context.pointer(space::LDS).address(offset as i64),
        }
    }

    /// The base is declared with one byte, which every frame has. A declaration may stand for a larger object.
    pub(super) fn on_base(&self, offset: u64) -> Result<Val> {
        let (name, byte) = (CString::new(BASE).expect("it has no zero byte"), self.context.int(8));
        let base = self
            .target
            .variable(&name)
            .map_or_else(|| self.declare(byte.array(1), &name, 0, BASE_ALIGN), Ok)?;
        Ok(self.field_at(base, offset, 0))
    }

    /// A pointer into a global, spelled as a struct's field as LLVM's lowering spells it. The back end would
    /// move a plain offset to the end of each address that is computed from it, which can cost registers.
    fn field_at(&self, global: Val, offset: u64, flags: u32) -> Val {
        let (byte, index) = (self.context.int(8), |number| self.context.int(32).constant(number));
        let record = self.context.record(&[byte.array(offset), byte]);
        if offset == 0 { global } else { self.builder.gep(record, global, &[index(0), index(1)], flags) }
    }

    pub(super) fn dynamic_area(&self, kernel: FunctionId) -> Result<Val> {
        let planned = self.areas.get(&kernel).and_then(|areas| areas.dynamic);
        let name = self.symbol("llvm.amdgcn.", kernel, ".dynlds")?;
        let lacking =
            || format!("the dynamic area of `{}`, which has none", self.module.functions[kernel].name);
        planned.or_else(|| self.target.variable(&name)).map_or_else(|| unsupported(lacking()), Ok)
    }

    /// The back end counts only the LDS that a kernel names when it moves allocas there.
    pub(super) fn mark_explicit_uses(&mut self) -> Result {
        let mut marks = std::mem::take(&mut self.globals.explicit_uses);
        for frame in &self.plan.frames {
            let areas = self.areas[&frame.kernel];
            let named = [areas.frame.filter(|_| frame.explicit_use), areas.dynamic];
            marks.extend(named.into_iter().flatten().map(|variable| (frame.kernel, variable)));
        }
        let successors: rustc_hash::FxHashMap<Val, Val> = self.globals.superseded.iter().copied().collect();
        let mut present = FxHashSet::default();
        for marker in self
            .target
            .function(&CString::new(MARKER).expect("it has no zero byte"))
            .into_iter()
            .flat_map(Val::users)
        {
            let variables = marker.operands().map(|operand| *successors.get(&operand).unwrap_or(&operand));
            present.extend(variables.map(|variable| (marker.function(), variable)));
        }
        for (kernel, variable) in marks {
            if present.insert((self.function(kernel), variable)) {
                let entry = self.entry(kernel)?;
                self.builder.before(entry);
                explicit_use(self.target, self.builder, variable);
            }
        }
        Ok(())
    }
}

/// Names a variable in a call that emits nothing.
pub fn explicit_use(module: Mod, builder: Builder, variable: Val) {
    let (context, name) = (module.context(), CString::new(MARKER).expect("it has no zero byte"));
    let nothing =
        module.function(&name).unwrap_or_else(|| module.add_function(&name, context.void().function(&[])));
    // A bundle alone counts as writing all memory, which would turn scalar loads into vector loads.
    let effects = context.attribute(attribute_kind("memory"), ONLY_INACCESSIBLE_MEMORY);
    builder.call_with_bundle(nothing, "ExplicitUse", variable).add_attribute(FUNCTION, effects);
}

pub fn set_address(variable: Val, address: u64) {
    let context = variable.ty().context();
    variable.attach(
        context.kind(ADDRESS),
        context.node(&[address, address + 1].map(|bound| context.number(bound))),
    );
}

/// The bytes that a kernel says it has.
pub fn frame_size(kernel: Val) -> u64 {
    let stated = kernel.string_attribute(LDS_SIZE).unwrap_or_default();
    stated.split(',').next().and_then(|least| least.trim().parse().ok()).unwrap_or(0)
}
