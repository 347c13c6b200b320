//! Analyses of an AMDGPU module that LDS rules can ask about.
//!
//! Reachability is computed by [`Facts::new`], and everything else when it is first asked for. Every
//! analysis is bounded by steps. A proof then falls back to the answer that forbids a rewrite. [`Estimates`] may
//! be wrong, and may only set prices.

mod address;
mod calls;
mod clashes;
mod divergence;
mod estimates;
mod flow;
mod graph;
mod integers;
mod linkage;
mod lists;
mod locals;
mod loops;
mod objects;
mod paths;
mod program;
mod proofs;
mod query;
mod references;
mod rejoin;
mod sharp;
mod signals;
mod uses;
mod values;

pub use address::{Access, Accesses, Address, Index, Known, Traced};
pub use clashes::{Clash, ClashCause};
pub use estimates::{Estimates, Fold, Likely, Sample};
pub use loops::{Counter, Loop};
pub use objects::Object;
pub use paths::{Exclusion, ExclusionKind, Hop, PATH_ENDS};
pub use proofs::{Barrier, Hazard, Hazards, Sharing, Touchers, WaveTrips};
pub use uses::Use;

use graph::{Graph, Kernels};
use itertools::Itertools;
use lds_model::intrinsics::Intrinsic;
use lds_model::ir::{Module, Role, Value};
use lds_model::{FunctionId, GlobalId, InstId};
use lists::{Cells, Lists, cells};
use objects::PerObject;
use references::References;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::{OnceCell, RefCell};
use std::sync::Arc;

/// How to decide what a kernel can run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Reach {
    /// Every call counts, and an unknown call goes to every function whose address is taken.
    CallGraph,
    /// Constants and function pointers are followed from each kernel.
    #[default]
    Sharp,
}

/// What is known about a module.
pub struct Facts<'m> {
    pub module: &'m Module,
    references: References<'m>,
    kernels: Vec<FunctionId>,
    sites: Lists<graph::Site>,
    plain: Graph,
    /// `None` where the plain graph is used.
    sharp: Option<Graph>,
    plainly_reached: Vec<bool>,
    leads_to_lds: Vec<bool>,
    uses: Vec<Use>,
    /// Where the uses of each global start, and where the last end.
    use_starts: Vec<usize>,
    reachers: Vec<Kernels>,

    users: OnceCell<Lists<InstId>>,
    kept: OnceCell<FxHashSet<Value>>,
    entries: OnceCell<Vec<Option<FunctionId>>>,
    shaders: OnceCell<Vec<Option<FunctionId>>>,
    trees: Cells<paths::Tree>,
    plain_trees: Cells<paths::Tree>,
    flows: Cells<flow::Flow>,
    forests: Cells<loops::forest::Forest>,
    locals: Cells<locals::Locals>,
    group_bounds: Cells<[u32; 3]>,
    /// The calls of `llvm.assume`, sorted.
    assumptions: OnceCell<Vec<InstId>>,
    result_sources: OnceCell<Vec<divergence::Sources>>,
    divergences: Cells<divergence::Divergence>,
    accesses: PerObject<address::Local>,
    signalled: OnceCell<Vec<bool>>,
    events: OnceCell<clashes::Events>,
    timelines: Cells<Option<clashes::Timeline>>,
    lazy: OnceCell<Lazy>,
}

/// The results of the address analysis. Lowering alone needs none of them.
struct Lazy {
    calls: Cells<Option<Vec<InstId>>>,
    copies: Cells<values::Copies>,
    loops: Cells<Vec<Loop>>,
    /// `None` for a value that nothing ever gives.
    bits: RefCell<FxHashMap<address::bits::Key, Option<Known>>>,
    identities: RefCell<address::identity::Identities>,
    sums: RefCell<address::Sums>,
    dynamic: OnceCell<proofs::overlap::Dynamic>,
    traced: PerObject<address::Whole>,
    programs: Cells<program::Program>,
    estimates: Cells<estimates::Cached>,
    walks: Cells<Option<proofs::items::walk::Walk>>,
    sharing: PerObject<Sharing>,
    barrier_calls: OnceCell<Vec<InstId>>,
    barriers: Cells<Vec<Barrier>>,
    orders: Cells<proofs::ordering::Order>,
    openings: Cells<Option<clashes::Openings>>,
}

impl<'m> Facts<'m> {
    /// Finds what each kernel of `module` reaches.
    pub fn new(module: &'m Module, reach: Reach) -> Self {
        let functions = module.functions.len();
        let is_kernel = |&id: &FunctionId| {
            module.functions[id].role == Role::Kernel && !module.functions[id].is_declaration()
        };
        let kernels: Vec<_> = module.function_ids().filter(is_kernel).collect();
        let references = References::new(module);
        let sites = uses::sites(module, &references);
        let address_taken = calls::address_taken(module, &references);
        let plain = Graph::plain(module, &address_taken);
        let users = (0..functions).filter(|&function| !sites[function].is_empty());
        let mut facts = Self {
            module,
            plainly_reached: plain.reached_from(kernels.iter().map(|kernel| kernel.index())),
            leads_to_lds: plain.leading_to(users),
            references,
            kernels,
            sites,
            plain,
            sharp: None,
            uses: Vec::new(),
            use_starts: Vec::new(),
            reachers: Vec::new(),
            users: OnceCell::new(),
            kept: OnceCell::new(),
            entries: OnceCell::new(),
            shaders: OnceCell::new(),
            trees: cells(functions),
            plain_trees: cells(functions),
            flows: cells(functions),
            forests: cells(functions),
            locals: cells(functions),
            accesses: PerObject::new(),
            group_bounds: cells(functions),
            assumptions: OnceCell::new(),
            result_sources: OnceCell::new(),
            divergences: cells(functions),
            signalled: OnceCell::new(),
            events: OnceCell::new(),
            timelines: cells(functions),
            lazy: OnceCell::new(),
        };
        if reach == Reach::Sharp && facts.kernels.iter().any(|&kernel| facts.leads_to_lds(kernel)) {
            facts.sharp = sharp::graph(&facts, &address_taken);
        }
        (facts.uses, facts.reachers) = uses::reach(module, facts.graph(), &facts.sites, &facts.kernels);
        facts.use_starts = uses::starts(&facts.uses, module.globals.len());
        facts
    }

    /// The kernels that have a body.
    pub fn kernels(&self) -> &[FunctionId] {
        &self.kernels
    }

    /// The uses of every variable in LDS, placed ones and barriers too, sorted by variable and function.
    pub fn uses(&self) -> &[Use] {
        &self.uses
    }

    /// The uses of one variable, sorted by function.
    pub fn uses_of(&self, variable: GlobalId) -> &[Use] {
        &self.uses[self.use_starts[variable.index()]..self.use_starts[variable.index() + 1]]
    }

    /// The kernels that can run `function`, sorted; for a kernel, itself.
    pub fn reachers(&self, function: FunctionId) -> &Arc<[FunctionId]> {
        &self.reachers[function.index()]
    }

    /// Whether some kernel reaches `function` in the plain call graph.
    pub fn call_graph_reached(&self, function: FunctionId) -> bool {
        self.plainly_reached[function.index()]
    }

    /// Marks, by function, `functions` and all that may call them in the plain call graph. A later inliner
    /// can copy their code into any of these, whether or not it ever runs there.
    pub fn call_graph_callers(&self, functions: impl IntoIterator<Item = FunctionId>) -> Vec<bool> {
        self.plain.leading_to(functions.into_iter().map(FunctionId::index))
    }

    /// Marks, by function, `functions` and all that they may call in the plain call graph.
    pub fn call_graph_callees(&self, functions: impl IntoIterator<Item = FunctionId>) -> Vec<bool> {
        self.plain.reached_from(functions.into_iter().map(FunctionId::index))
    }

    /// Marks the functions whose address is taken, and all that they may call.
    pub fn behind_pointers(&self) -> Vec<bool> {
        self.call_graph_callees(calls::address_taken(self.module, &self.references))
    }

    /// The calls of the intrinsics that are `wanted`, sorted.
    pub fn calls_of(&self, wanted: impl Fn(&Intrinsic) -> bool) -> Vec<InstId> {
        let module = self.module;
        let intrinsics =
            module.function_ids().filter(|&id| module.functions[id].intrinsic().is_some_and(&wanted));
        let references = intrinsics.flat_map(|id| self.references.direct(Value::Function(id)));
        references
            .filter_map(|at| if let Value::Inst(call) = at.user { Some(call) } else { None })
            .sorted()
            .collect()
    }

    /// The functions that hold those calls, sorted.
    pub fn callers_of(&self, wanted: impl Fn(&Intrinsic) -> bool) -> Vec<FunctionId> {
        self.calls_of(wanted).into_iter().map(|call| self.module.function_of(call)).dedup().collect()
    }

    /// The instructions that use the result of `inst`, once for each operand.
    pub fn users(&self, inst: InstId) -> &[InstId] {
        &self.users.get_or_init(|| references::inst_users(self.module))[inst.index()]
    }

    fn lazy(&self) -> &Lazy {
        let functions = self.module.functions.len();
        self.lazy.get_or_init(|| Lazy {
            calls: cells(functions),
            copies: cells(functions),
            loops: cells(functions),
            bits: RefCell::default(),
            identities: RefCell::default(),
            sums: RefCell::default(),
            dynamic: OnceCell::new(),
            traced: PerObject::new(),
            programs: cells(functions),
            estimates: cells(functions),
            walks: cells(functions),
            sharing: PerObject::new(),
            barrier_calls: OnceCell::new(),
            barriers: cells(functions),
            orders: cells(functions),
            openings: cells(functions),
        })
    }

    fn graph(&self) -> &Graph {
        self.sharp.as_ref().unwrap_or(&self.plain)
    }

    /// Whether `function`, or one that it may call, names an LDS variable.
    fn leads_to_lds(&self, function: FunctionId) -> bool {
        self.leads_to_lds[function.index()]
    }
}
