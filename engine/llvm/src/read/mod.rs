//! From LLVM's module to plain data.

mod attributes;
mod constants;
mod operations;
mod symbols;
mod types;

pub use operations::{llvm_opcode, llvm_ordering, llvm_predicate};
pub use symbols::{content, holds_barriers, is_alias, role};

use crate::raw::{Kind, Mod, Ty, Val, attribute_kind};
use lds_model::ir::{Block, Inst, Module, Value};
use lds_model::{BlockId, FunctionId, GlobalId, InstId, TypeId};
use rustc_hash::FxHashMap;

/// The attachment that gives a variable its address.
pub const ADDRESS: &str = "absolute_symbol";
/// The attachment that numbers a kernel.
pub const KERNEL_ID: &str = "llvm.amdgcn.lds.kernel.id";
/// The attachment that fixes the extents of a kernel's work-groups.
pub const GROUP_SHAPE: &str = "reqd_work_group_size";
/// The attachment that lists what a frame holds: a node of name, address, size and strategy for each variable.
pub const CONTENTS: &str = "lds.contents";

/// The table of a function's values keeps room for so many.
const KEPT_LOCALS: usize = 256;

/// LLVM's value for each id.
#[derive(Default)]
pub struct Handles {
    pub types: Vec<Ty>,
    pub constants: Vec<Val>,
    pub globals: Vec<Val>,
    pub functions: Vec<Val>,
    pub insts: Vec<Val>,
}

/// The numbers of the attachments and attributes that are read often.
struct Kinds {
    address: u32,
    contents: u32,
    kernel_id: u32,
    group_shape: u32,
    mmra: u32,
    align: u32,
    noalias: u32,
    copies: [u32; 3],
}

struct Reader {
    source: Mod,
    kinds: Kinds,
    module: Module,
    handles: Handles,
    types: FxHashMap<Ty, TypeId>,
    /// Constants, globals and functions.
    shared: FxHashMap<Val, Value>,
    /// The arguments, blocks and instructions of the function being read.
    local: FxHashMap<Val, Value>,
    attributes: attributes::Attributes,
    scopes: FxHashMap<u32, Box<str>>,
}

/// Reads a valid module.
pub fn read(source: Mod) -> (Module, Handles) {
    let mut reader = Reader::new(source);
    reader.read_globals();
    reader.read_functions();
    let sanitizes =
        reader.module.functions.iter().any(|function| function.attribute("sanitize_address").is_some());
    let lowered = reader.module.globals.iter().any(|global| global.name.starts_with("llvm.amdgcn.sw.lds."));
    reader.module.sanitized = source.has_flag("nosanitize_address") && sanitizes && !lowered;
    (reader.module, reader.handles)
}

impl Reader {
    fn new(source: Mod) -> Self {
        let context = source.context();
        let kinds = Kinds {
            address: context.kind(ADDRESS),
            contents: context.kind(CONTENTS),
            kernel_id: context.kind(KERNEL_ID),
            group_shape: context.kind(GROUP_SHAPE),
            mmra: context.kind("mmra"),
            align: attribute_kind("align"),
            noalias: attribute_kind("noalias"),
            copies: ["byval", "inalloca", "preallocated"].map(attribute_kind),
        };
        let globals: Vec<Val> = source.variables().chain(source.aliases()).collect();
        let functions: Vec<Val> = source.functions().collect();
        let mut shared = FxHashMap::default();
        shared.extend(globals.iter().zip(0..).map(|(&global, id)| (global, Value::Global(GlobalId(id)))));
        shared.extend(
            functions.iter().zip(0..).map(|(&function, id)| (function, Value::Function(FunctionId(id)))),
        );
        Self {
            source,
            kinds,
            module: Module { triple: source.triple(), ..Module::default() },
            handles: Handles { globals, functions, ..Handles::default() },
            types: FxHashMap::default(),
            shared,
            local: FxHashMap::default(),
            attributes: attributes::Attributes::new(),
            scopes: FxHashMap::default(),
        }
    }

    /// Numbers a function's values, then reads its instructions, which may name later ones.
    fn read_body(&mut self, function: Val, id: FunctionId) {
        let first_block = self.module.blocks.len();
        if role(function.convention()) == lds_model::ir::Role::Kernel {
            let is_noalias = |&index: &u32| function.attribute(index + 1, self.kinds.noalias).is_some();
            self.module
                .annotations
                .noalias
                .extend((0..function.parameter_count()).filter(is_noalias).map(|index| (id, index)));
        }
        // A table that a large function has left would take long to clear for each small one.
        self.local.clear();
        self.local.shrink_to(KEPT_LOCALS);
        self.local.extend(function.parameters().zip(0..).map(|(value, at)| (value, Value::Argument(id, at))));
        for block in function.blocks() {
            self.local.insert(block.value(), Value::Block(BlockId::new(self.module.blocks.len())));
            let start = self.handles.insts.len() as u32;
            for inst in block.insts() {
                self.local.insert(inst, Value::Inst(InstId::new(self.handles.insts.len())));
                self.handles.insts.push(inst);
            }
            self.module.blocks.push(Block { function: id, insts: start..self.handles.insts.len() as u32 });
        }
        for block in (first_block..self.module.blocks.len()).map(BlockId::new) {
            for index in self.module.blocks[block].insts.clone() {
                let inst = self.handles.insts[index as usize];
                let inst =
                    Inst { block, ty: self.ty(inst.ty()), operation: self.operation(inst, inst.opcode()) };
                self.module.insts.push(inst);
            }
        }
    }

    fn value(&mut self, value: Val) -> Value {
        match self.local.get(&value).or_else(|| self.shared.get(&value)) {
            Some(&known) => known,
            None if value.kind() == Kind::LLVMMetadataAsValueValueKind => Value::Metadata,
            None => self.constant(value),
        }
    }
}
