//! Where every LDS byte of each kernel went.

mod page;
mod private;
mod text;

pub use crate::contents::Variable;

use crate::contents::{Contents, is_lowered_by_llvm};

use crate::explain::VERSION;
use crate::select;
use crate::words::narrow;
use itertools::Itertools;
use lds_llvm::Listing;
use lds_model::ir::{Module, Op, Role};
use lds_rewrite::analysis::{Analysis, KernelSummary};
use lds_rewrite::cost::{Launch, Level, Term};
use lds_rewrite::diagnosis::Diagnosis;
use lds_rewrite::launch::{Expected, Source};
use schemars::JsonSchema;
use serde::Serialize;

/// The LDS of a module's kernels, as `rewrite` would leave it.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Report {
    /// The version of this format: 1.
    pub version: u32,
    /// Why `rewrite` refuses the module, if it does. The frames are then those of the best attempt.
    pub refusal: Option<String>,
    /// In the module's order.
    pub kernels: Vec<Kernel>,
    /// The kernels without a known processor. They use no LDS, unless the module is left to AddressSanitizer.
    pub skipped: Vec<String>,
    /// How good the search's answer is, for each set of kernels that it solved together.
    pub groups: Vec<Group>,
}

/// One kernel's frame.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Kernel {
    /// Its symbol.
    pub name: String,
    /// Its processor.
    pub cpu: String,
    /// The least and the most work-items in a work-group.
    pub group_size: (u32, u32),
    /// The launch at which it is costed.
    pub launch: Launched,
    /// The size of its static frame.
    pub bytes: u64,
    /// That size rounded up to the hardware's granule.
    pub allocated: u64,
    /// The bytes of the frame that no variable holds.
    pub padding: u64,
    /// The bytes that rules keep free after the frame. They count towards the limit and the occupancy.
    pub reserved: u64,
    /// No choice among the rules gives a smaller frame.
    pub floor: u64,
    /// The most that it may have.
    pub limit: u64,
    /// Its launch adds LDS. The occupancy and the tiers count it if `launch` has its bytes.
    pub dynamic: bool,
    /// The waves per SIMD that its LDS allows; 0 over the limit. Registers may allow fewer.
    pub occupancy: u32,
    /// The same as `llc` 22 counts them, without the granule and the launch.
    pub llc_occupancy: u32,
    /// The bytes to free for a higher occupancy, and that occupancy; null at the top.
    pub tier_up: Option<Step>,
    /// The bytes that can be added at this occupancy, and the occupancy beyond; null over the limit.
    pub tier_down: Option<Step>,
    /// The largest frame for each occupancy, by rising size.
    pub tiers: Vec<Step>,
    /// An index into `groups`.
    pub group: usize,
    /// By address. Those without a size are dynamic.
    pub variables: Vec<Variable>,
    /// What the back end may still move into LDS, after the frame.
    pub private_arrays: Vec<PrivateArray>,
}

/// What is known of a kernel's launch.
#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Launched {
    /// The extents of a work-group; null if only its bounds are known.
    pub group_shape: Option<[u32; 3]>,
    /// How they are known.
    pub source: Source,
    /// The dynamic LDS; null if it is not known.
    pub dynamic_bytes: Option<u64>,
}

/// A number of bytes with the occupancy that goes with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Step {
    /// A size, or a difference of sizes.
    pub bytes: u64,
    /// Waves per SIMD.
    pub occupancy: u32,
}

/// An `alloca` of a kernel.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct PrivateArray {
    /// Its name in the IR.
    pub name: String,
    /// Its bytes for one work-item.
    pub size: u64,
    /// The LDS that it would take for a work-group.
    pub bytes: u64,
}

/// Kernels that share variables.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Group {
    /// How many.
    pub kernels: usize,
    /// No choice among the rules, and no layout, costs less.
    pub proven: bool,
    /// The levels of the cost model, most important first.
    pub costs: Vec<Cost>,
}

/// One level of the cost model.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Cost {
    /// What it counts.
    pub terms: Vec<Term>,
    /// The answer's cost.
    pub cost: i64,
    /// No answer that ties on the earlier levels' bounds costs less.
    pub bound: i64,
}

impl Report {
    /// Whether a report on this module names anything that only its text holds. If not, an empty
    /// [`Listing`] will do, which saves printing the module.
    pub fn needs_listing(module: &Module) -> bool {
        let kernels = module.functions.iter().filter(|function| function.role == Role::Kernel);
        let mut insts = kernels.flat_map(|kernel| kernel.inst_ids());
        is_lowered_by_llvm(module) || insts.any(|inst| module.insts[inst].operation.op == Op::Alloca)
    }
}

impl Kernel {
    /// The frame with what is reserved after it.
    pub fn held(&self) -> u64 {
        self.bytes.saturating_add(self.reserved)
    }
}

/// Describes the frames of all kernels, or of those with some name, of which there must be one.
pub fn report(analysis: &Analysis, listing: &Listing, kernel: Option<&str>) -> Result<Report, Diagnosis> {
    let (state, input) = (analysis.state(), &analysis.state().input);
    let listing = &*analysis.own_listing(listing);
    let wanted = kernel.map(|name| select::kernels_named(state, name)).transpose()?;
    let wanted = wanted.as_deref().unwrap_or(input.facts.kernels());
    let (contents, replaced, summaries) =
        (Contents::new(analysis, listing), private::replaced(analysis), analysis.kernels());
    let mut group_of = vec![0; input.kernels.len()];
    for (index, group) in analysis.solution.groups.iter().enumerate() {
        group.kernels.iter().for_each(|&kernel| group_of[kernel as usize] = index);
    }
    let mut groups = indexmap::IndexSet::new();
    let kernels = wanted.iter().filter_map(|&function| input.kernel_id(function)).map(|id| Kernel {
        group: groups.insert_full(group_of[id as usize]).0,
        private_arrays: private::arrays(analysis, id, &replaced, listing),
        ..frame(analysis, id as usize, &summaries[id as usize], contents.of(id))
    });
    let skipped = wanted.iter().filter(|&&function| input.kernel_id(function).is_none());
    Ok(Report {
        version: VERSION,
        refusal: analysis.check().err().map(|refusal| refusal.to_string()),
        kernels: kernels.collect(),
        skipped: skipped.map(|&function| input.function_name(function).into()).collect(),
        groups: groups.into_iter().map(|index| group(analysis, &analysis.solution.groups[index])).collect(),
    })
}

fn frame(analysis: &Analysis, id: usize, summary: &KernelSummary, variables: Vec<Variable>) -> Kernel {
    let (kernel, frame) = (&analysis.state().input.kernels[id], &analysis.solution.frames[id]);
    let (reserved, tiers) = (frame.reserved.unwrap_or(0), staircase(&kernel.launch, &kernel.budget.tiers));
    let held = frame.size.saturating_add(reserved);
    let at = tiers.partition_point(|tier| tier.bytes < held);
    let below = tiers.get(at + 1).map_or(0, |tier| tier.occupancy);
    let Expected { shape, source, dynamic_bytes, .. } = kernel.expected;
    let known_size = kernel.expected.size().filter(|_| source != Source::Guessed);
    Kernel {
        name: summary.name.clone(),
        cpu: kernel.cpu.clone(),
        group_size: known_size.map_or(kernel.launch.group_size, |size| (size, size)),
        launch: Launched { group_shape: shape, source, dynamic_bytes },
        bytes: summary.bytes,
        allocated: summary.allocated,
        padding: frame.size.saturating_sub(covered(&variables)),
        reserved,
        floor: frame.floor,
        limit: summary.limit,
        dynamic: kernel.budget.dynamic,
        occupancy: summary.occupancy,
        llc_occupancy: summary.llc_occupancy,
        tier_up: (tiers[..at].iter().rfind(|tier| tier.occupancy > summary.occupancy))
            .map(|tier| Step { bytes: held - tier.bytes, ..*tier }),
        tier_down: tiers.get(at).map(|tier| Step { bytes: tier.bytes - held, occupancy: below }),
        tiers,
        group: 0,
        variables,
        private_arrays: vec![],
    }
}

fn group(analysis: &Analysis, group: &lds_solver::Group) -> Group {
    let cost = |(level, &cost, &bound): (&Level, _, _)| Cost {
        terms: match level {
            Level::Term(term) => vec![*term],
            Level::Sum(terms) => terms.keys().copied().collect(),
        },
        cost: narrow(cost),
        bound: narrow(bound),
    };
    let costs = itertools::izip!(&analysis.state().cost.order, &group.cost, &group.bound).map(cost);
    Group { kernels: group.kernels.len(), proven: group.proven, costs: costs.collect() }
}

/// The tiers as the hardware has them.
fn staircase(launch: &Launch, tiers: &[lds_solver::Tier]) -> Vec<Step> {
    let steps = tiers.iter().map(|tier| Step { bytes: tier.up_to.min(launch.limit), occupancy: tier.waves });
    steps.coalesce(|a, b| if a.occupancy == b.occupancy { Ok(b) } else { Err((a, b)) }).collect()
}

/// The bytes that at least one of the variables holds. They are sorted by address.
fn covered(variables: &[Variable]) -> u64 {
    let cover = |(total, reach): (u64, u64), variable: &Variable| {
        let end = variable.address.saturating_add(variable.size);
        (total + end.saturating_sub(reach.max(variable.address)), reach.max(end))
    };
    variables.iter().fold((0, 0), cover).0
}
