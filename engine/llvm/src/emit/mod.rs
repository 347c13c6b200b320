//! Carries out a plan. Nothing is erased while ids may still name it.

mod aliasing;
mod barriers;
mod blocks;
mod constants;
mod dead;
mod debugger;
mod edits;
mod effects;
mod error;
mod frames;
mod needs;
mod placed;
mod promises;
mod removal;
mod retype;
mod scales;
mod stale;
mod terms;
mod uses;
mod variables;
mod zero;

pub use dead::keep_alive;
pub use error::EmitError;
pub use frames::{FRAME_SUFFIX, LDS_SIZE, explicit_use, frame_size, set_address};

use crate::raw::{Builder, Ctx, Mod, OwnedBuilder, Ty, Val};
use crate::read::Handles;
use error::Result;
use indexmap::{IndexMap, IndexSet};
use lds_model::ir::{Module, Value};
use lds_model::plan::{Declared, Plan};
use lds_model::{FunctionId, TermId};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

/// Handles hash by address, so whatever is iterated over keeps the order of insertion.
type OrderedMap<K, V> = IndexMap<K, V, FxBuildHasher>;
type OrderedSet<K> = IndexSet<K, FxBuildHasher>;

struct Emitter<'a> {
    module: &'a Module,
    plan: &'a Plan,
    handles: &'a Handles,
    target: Mod,
    context: Ctx,
    builder: Builder,
    is_openmp: bool,
    /// LLVM's type for each of the plan's, if it has one.
    types: Vec<Option<Ty>>,
    /// For each term, the first that must have the same value.
    canonical: Vec<TermId>,
    tables: Vec<Option<Val>>,
    /// The terms that are computed once in their function, whoever uses them.
    shared: FxHashMap<(FunctionId, TermId), Val>,
    declared: OrderedMap<Declared, Val>,
    areas: FxHashMap<FunctionId, frames::Areas>,
    /// A placeholder in each function, before which its entry code goes.
    entries: OrderedMap<FunctionId, Val>,
    needs: OrderedMap<Val, needs::Needs>,
    pending: removal::Pending,
    uses: uses::Uses,
    globals: dead::Changes,
}

/// Applies `plan` to `target`, which `module` and `handles` were read from. It gives the instructions that it
/// erased, whose addresses new ones may have taken.
pub fn apply(target: Mod, handles: &Handles, module: &Module, plan: &Plan) -> Result<FxHashSet<Val>> {
    let context = target.context();
    let builder = OwnedBuilder::new(context);
    let mut emitter = Emitter {
        module,
        plan,
        handles,
        target,
        context,
        builder: *builder,
        is_openmp: target.has_flag("openmp"),
        types: terms::llvm_types(&plan.types, handles, context),
        canonical: terms::canonical(plan),
        tables: vec![None; plan.tables.len()],
        shared: FxHashMap::default(),
        declared: OrderedMap::default(),
        areas: FxHashMap::default(),
        entries: OrderedMap::default(),
        needs: OrderedMap::default(),
        pending: removal::Pending::default(),
        uses: uses::Uses::default(),
        globals: dead::Changes::default(),
    };
    emitter.run()?;
    target.verify().map_err(|message| EmitError::Invalid(crate::parse::first_lines(&message)))?;
    barriers::number(target)?;
    Ok(emitter.pending.erased)
}

/// Whether the plan leaves a module as it is.
pub fn is_empty(plan: &Plan) -> bool {
    let code = plan.edits.len() + plan.aliasing.len() + plan.overlapping.len();
    code + plan.frames.len() + plan.kernel_ids.len() + plan.dead_functions.len() + plan.dead_variables.len()
        == 0
}

impl Emitter<'_> {
    fn run(&mut self) -> Result {
        self.set_attributes();
        self.declare_frames()?;
        self.locate_for_debugger();
        self.number_kernels();
        self.take_back_promises()?;
        self.add_alias_scopes();
        self.plan_uses();
        self.secure_placed_variables();
        self.edit_instructions()?;
        self.finish_replacements()?;
        self.replace_uses()?;
        self.settle_variables()?;
        self.mark_explicit_uses()?;
        self.close_entries();
        self.fold_scales();
        self.drop_stale_attributes();
        self.replace_placed_in_initializers()?;
        self.remove_dead()
    }

    fn function(&self, id: FunctionId) -> Val {
        self.handles.functions[id.index()]
    }

    fn input(&self, value: Value) -> Result<Val> {
        Ok(match value {
            Value::Inst(inst) => self.handles.insts[inst.index()],
            Value::Argument(function, index) => self.function(function).parameter(index),
            Value::Constant(constant) => self.handles.constants[constant.index()],
            Value::Global(global) => self.handles.globals[global.index()],
            Value::Function(function) => self.function(function),
            Value::Block(_) | Value::Metadata => return error::unsupported("a block or metadata as a value"),
        })
    }
}
