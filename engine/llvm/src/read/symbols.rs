//! Variables, aliases and functions.

use super::Reader;
use crate::raw::{Kind, Link, Shape, Ty, Val};
use lds_model::ir::{Content, Function, Global, Linkage, Role};
use lds_model::types::Type;
use lds_model::{FunctionId, TypeId};
use rustc_hash::FxHashMap;

/// Whether a global is an alias.
pub fn is_alias(global: Val) -> bool {
    global.kind() == Kind::LLVMGlobalAliasValueKind
}

impl Reader {
    pub(super) fn read_globals(&mut self) {
        for global in self.handles.globals.clone() {
            let is_alias = is_alias(global);
            let variable = Some(global).filter(|_| !is_alias);
            let attached =
                |kind| variable.and_then(|variable| variable.attachment(kind)).map_or(Vec::new(), Val::items);
            let (range, contents) = (attached(self.kinds.address), attached(self.kinds.contents));
            let ty = self.ty(global.value_type());
            let written = variable.map(|variable| variable.align().into()).filter(|&align| align != 0);
            let initializer = if is_alias { Some(global.operand(0)) } else { global.initializer() };
            let global = Global {
                name: global.name(),
                ty,
                pointer_ty: self.ty(global.ty()),
                space: global.ty().space(),
                align: written.unwrap_or_else(|| self.implicit_align(global, ty)),
                linkage: linkage(global),
                initializer: initializer.map(|value| self.value(value)),
                is_alias,
                is_constant: variable.is_some_and(Val::is_read_only),
                is_externally_initialized: variable.is_some_and(Val::is_externally_initialized),
                is_barrier: holds_barriers(global.value_type()),
                address: single_address(&range),
                contents: contents.into_iter().filter_map(content).collect(),
            };
            self.module.globals.push(global);
        }
    }

    /// The optimiser assumes the type's preferred alignment, which for a struct is above the required one.
    fn implicit_align(&self, global: Val, ty: TypeId) -> u64 {
        match &self.module.types[ty] {
            Type { size: 0, align, .. } => *align,
            _ => self.source.layout().preferred_align(global.value_type()).into(),
        }
    }

    pub(super) fn read_functions(&mut self) {
        let mut members = FxHashMap::default();
        for symbol in self.source.variables().chain(self.source.functions()) {
            *members.entry(symbol.comdat()).or_insert(0) += 1;
        }
        for (function, id) in self.handles.functions.clone().into_iter().zip(0..) {
            let (first_block, first_inst) = (self.module.blocks.len() as u32, self.module.insts.len() as u32);
            self.read_body(function, FunctionId(id));
            let extras = [
                function.has_personality().then(|| function.personality()),
                function.has_prefix().then(|| function.prefix()),
                function.has_prologue().then(|| function.prologue()),
            ];
            let function = Function {
                name: function.name(),
                role: role(function.convention()),
                linkage: linkage(function),
                is_mergeable: function.unnamed_address()
                    == inkwell::llvm_sys::LLVMUnnamedAddr::LLVMGlobalUnnamedAddr,
                shares_comdat: !function.comdat().is_null() && members[&function.comdat()] > 1,
                pointer_ty: self.ty(function.ty()),
                parameters: function.parameters().map(|parameter| self.ty(parameter.ty())).collect(),
                copied: self.copied(function, function.parameters().count() as u32),
                attributes: self.attributes.of(function),
                kernel_id: numbers(function, self.kinds.kernel_id).map(|[id]| id),
                group_shape: numbers(function, self.kinds.group_shape),
                extras: extras.into_iter().flatten().map(|value| self.value(value)).collect(),
                blocks: first_block..self.module.blocks.len() as u32,
                insts: first_inst..self.module.insts.len() as u32,
            };
            self.module.annotations.intrinsics.push(function.intrinsic());
            self.module.functions.push(function);
        }
    }
}

fn numbers<const N: usize>(function: Val, kind: u32) -> Option<[u32; N]> {
    let items = function.attachment(kind)?.items();
    let numbers: Option<Vec<u32>> = items.into_iter().map(|item| item.unsigned()?.try_into().ok()).collect();
    numbers?.try_into().ok()
}

/// The back end takes only a range of one value as an address.
fn single_address(range: &[Val]) -> Option<u64> {
    let [start, end] = range else { return None };
    start.unsigned().filter(|start| start.checked_add(1) == end.unsigned())
}

/// One item of a frame's list of contents.
pub fn content(node: Val) -> Option<Content> {
    let [name, address, size, strategy] = node.items()[..] else { return None };
    Some(Content {
        name: name.string()?,
        address: address.unsigned()?,
        size: size.unsigned()?,
        strategy: strategy.string()?,
    })
}

/// As in the back end, the first element decides.
pub fn holds_barriers(ty: Ty) -> bool {
    let innermost = std::iter::successors(Some(ty), |ty| ty.parts().first().copied()).last().unwrap_or(ty);
    innermost.shape() == Shape::LLVMTargetExtTypeKind && innermost.target_name() == "amdgcn.named.barrier"
}

fn linkage(symbol: Val) -> Linkage {
    match symbol.linkage() {
        Link::LLVMInternalLinkage | Link::LLVMPrivateLinkage => Linkage::Local,
        Link::LLVMLinkOnceODRLinkage | Link::LLVMAvailableExternallyLinkage => Linkage::Discardable,
        Link::LLVMExternalLinkage | Link::LLVMWeakODRLinkage | Link::LLVMAppendingLinkage => {
            Linkage::Exported
        }
        _ => Linkage::Replaceable,
    }
}

/// The numbers are those of `llvm::CallingConv`.
pub fn role(convention: u32) -> Role {
    match convention {
        76 | 91 => Role::Kernel,
        87..=90 | 93 | 95 | 96 | 104 | 105 => Role::Shader,
        _ => Role::Callable,
    }
}
