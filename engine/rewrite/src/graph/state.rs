//! What the e-graph's nodes refer to: variables, sites, firings, and the trace of all matches.

use super::ids::{BySite, ColumnId, Kernels, SiteId};
use super::node::Node;
use super::val::Val;
use crate::cost::{Amounts, CostModel};
use crate::diagnosis::Diagnosis;
use crate::input::{Input, Variable, VariableId};
use crate::maps::{Layout, Map, Obstacle, Subject};
use crate::options::Options;
use crate::options::Setup;
use crate::pass::{Loss, Part, Pass};
use egg::{Analysis, DidMerge, EGraph, Id};
use indexmap::IndexSet;
use lds_dsl::checked::{LocalId, RuleSet};
use lds_dsl::source::Span;
use lds_facts::{Known, Object};
use lds_model::plan::{Point, Step};
use lds_model::types::Types;
use lds_model::{FunctionId, GlobalId, InstId, TypeId};
use lds_solver::{FiringId, KernelId, Late, LateId};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;
use std::rc::Rc;
use std::sync::Arc;

pub type Graph<'a> = EGraph<Node, State<'a>>;
pub type Interned<T> = IndexSet<T, FxBuildHasher>;

/// Something that at most one chosen firing changes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Site {
    /// A variable's uses in one function: the input's, or those in the code that `maker` emits.
    Uses {
        variable: VariableId,
        function: FunctionId,
        maker: Option<FiringId>,
    },
    Initializer(VariableId),
    Inst(InstId),
    Operand(InstId, u32),
    Align(InstId, u32),
    Attribute(FunctionId, String),
    /// That an instruction still has a result. Removing it claims this; code that reads it relies on it.
    Result(InstId),
    /// The same for a variable's address in a function.
    Address(VariableId, FunctionId),
    /// The order of a variable's bytes.
    Layout(Object),
}

/// Integers to emit as a table or a choice: one for each kernel in `keys`, or else one for each index.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Column {
    pub keys: Option<Kernels>,
    pub values: Vec<LateId>,
}

/// A rule with its bindings, and what came of it.
#[derive(Clone, Debug)]
pub struct Match {
    pub rule: usize,
    /// Rules with the same clauses share them.
    pub bindings: Rc<Bindings>,
    /// The uses that its `used in` clauses matched.
    pub uses: SmallVec<[SiteId; 1]>,
    pub verdict: Verdict,
    /// How many more matches it stands for, of a rule that has too many to keep each.
    pub others: u32,
}

pub type Bindings = Vec<(LocalId, Val)>;

/// Whether a match became a firing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Fired(FiringId),
    /// The `where` condition with this index is false.
    Failed(usize),
    /// Every import of the rule leaves it out.
    Narrowed,
    Forbidden,
    /// It meets its conditions, and the entry of [`State::stops`] with this index keeps it from firing.
    Stopped(usize),
}

/// Why the engine keeps a match from firing.
#[derive(Clone, Debug)]
pub enum Stop {
    /// The `layout` written there cannot be proven.
    Layout(Span, Obstacle),
    /// The kernel would end up worse.
    Withdrawn(FunctionId, Loss),
    /// A firing of this rule changes what it read, and there is no later round.
    Disturbed(String),
    /// It waits for a firing of this rule, after which it no longer matches.
    Lapsed(String),
    /// The rule has a firing with the same map, on a variable that must take one map with this one.
    Repeated,
}

/// One way to apply a rule, if the solver chooses it.
#[derive(Clone, Debug, Default)]
pub struct Firing {
    /// An index into [`State::matches`].
    pub origin: usize,
    pub rule: usize,
    /// What the solver needs to know. Its claims are read from the e-graph's ways.
    pub demands: lds_solver::Firing,
    pub actions: Vec<Action>,
    /// Where each of `demands.requires` is written.
    pub require_spans: Vec<Span>,
    /// Where each of `demands.placements` is written.
    pub place_spans: Vec<Span>,
    /// The columns that its code reads by kernel id.
    pub columns: Vec<ColumnId>,
    /// The kernels that can run its code that reads the kernel id.
    pub id_readers: Vec<Kernels>,
    /// An earlier firing of its rule that has the same placements, and holds them for both.
    pub placed_like: Option<FiringId>,
    notes: Option<Box<Notes>>,
}

/// Something that a rule can learn, and another can make untrue.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Aspect {
    /// Which accesses an object has.
    Object(Object),
    /// The accesses in a function through pointers of unknown origin.
    Stray(FunctionId),
    /// An instruction with an effect, or one whose operands are set.
    Inst(InstId),
    /// What stands just before an instruction.
    Gap(InstId),
    Users(InstId),
    /// All effects of a function.
    Body(FunctionId),
    /// That a kernel keeps its fences and calls.
    Ordering(FunctionId),
    /// That no more of a kernel's accesses meet on a byte.
    Traffic(FunctionId),
    Attributes(FunctionId),
}

/// What few firings have. There are many that only place a variable.
#[derive(Clone, Debug, Default)]
pub struct Notes {
    pub reads: Vec<Aspect>,
    pub amounts: Amounts,
    pub layouts: Vec<Layout>,
    /// It or one of its rivals is to be chosen, whatever that costs.
    pub is_forced: bool,
}

impl Firing {
    pub fn notes(&self) -> &Notes {
        const NONE: &Notes =
            &Notes { reads: Vec::new(), amounts: Vec::new(), layouts: Vec::new(), is_forced: false };
        self.notes.as_deref().unwrap_or(NONE)
    }

    pub fn notes_mut(&mut self) -> &mut Notes {
        self.notes.get_or_insert_default()
    }
}

/// A change that a firing makes. Terms are indices into [`State::terms`].
#[derive(Clone, Debug)]
pub enum Action {
    Replace(SiteId, Id),
    Remove(SiteId),
    Align(SiteId, u64),
    Attribute(SiteId, String),
    Insert(Point, Vec<Step<Id>>),
}

impl Action {
    /// The site that it changes.
    pub fn site(&self) -> Option<SiteId> {
        match *self {
            Self::Replace(site, _) | Self::Remove(site) | Self::Align(site, _) | Self::Attribute(site, _) => {
                Some(site)
            }
            Self::Insert(..) => None,
        }
    }
}

/// The e-graph's analysis: each class's type, and everything that appliers record.
pub struct State<'a> {
    pub input: Rc<Input<'a>>,
    pub rules: &'a RuleSet,
    pub cost: &'a CostModel,
    pub options: &'a Options,
    pub pass: Pass,
    /// By rule.
    pub parts: Vec<Part>,
    pub types: Types,
    pub variables: Vec<Variable>,
    pub variable_of: FxHashMap<GlobalId, VariableId>,
    pub variable_names: FxHashSet<String>,
    /// By variable: its uses in the input, or in the code of the firing that made it.
    pub uses: Vec<Vec<SiteId>>,
    pub sites: Interned<Site>,
    /// The kernels that can run each `Site::Uses`.
    pub reachers: BySite<Kernels>,
    pub late: Interned<Late>,
    pub columns: Interned<Column>,
    /// Code extracted from the graph: nodes whose children are earlier entries.
    pub terms: Interned<Node>,
    /// The emitted operations, each a term in a function, and their prices.
    pub operations: Interned<(FunctionId, Id)>,
    pub prices: Vec<u64>,
    pub firings: Vec<Firing>,
    pub matches: Vec<Match>,
    pub stops: Vec<Stop>,
    pub warnings: Vec<Diagnosis>,
    pub caches: Caches,
    /// Counts effects and loop counters, to keep them apart.
    pub serial: u32,
    /// Counts the kernels of all placements that firings hold.
    pub placed: usize,
    /// Set while the graph holds emitted code to simplify, in place of the input.
    pub emitting: Option<Emitting>,
}

/// What is known of the classes of emitted code.
#[derive(Default)]
pub struct Emitting {
    /// By finished term.
    pub given: FxHashMap<Id, Known>,
    /// By class: its bits, and the number of loops in which it changes.
    pub found: FxHashMap<Id, (Known, i32)>,
}

/// Results that are asked for again and again.
#[derive(Default)]
pub struct Caches {
    pub site_classes: BySite<Id>,
    /// Each result with what was read for it.
    pub definitions: FxHashMap<Call, (Val, Vec<Aspect>)>,
    pub subjects: FxHashMap<Object, Rc<Subject>>,
    /// By rule and the subject's first object, the maps that it has fired with.
    pub maps: FxHashMap<(usize, Object), Vec<Map>>,
    /// By the hash of a rule and of many placements, the first firing that has them.
    pub placers: FxHashMap<u64, FiringId>,
    pub kernel_sets: FxHashMap<Kernels, Arc<[KernelId]>>,
    pub variable_reachers: FxHashMap<VariableId, Kernels>,
    pub kernel_variables: Option<FxHashMap<FunctionId, Vec<VariableId>>>,
}

impl<'a> State<'a> {
    pub fn new(input: Rc<Input<'a>>, Setup { rules, cost, options }: Setup<'a>, pass: Pass) -> Self {
        Self {
            types: input.module.types.clone(),
            input,
            rules,
            cost,
            options,
            parts: pass.parts(rules, &rules.stages()),
            pass,
            stops: Vec::new(),
            emitting: None,
            variables: Vec::new(),
            variable_of: Default::default(),
            variable_names: Default::default(),
            uses: Vec::new(),
            sites: Default::default(),
            reachers: Default::default(),
            late: Default::default(),
            columns: Default::default(),
            terms: Default::default(),
            operations: Default::default(),
            prices: Vec::new(),
            firings: Vec::new(),
            matches: Vec::new(),
            warnings: Vec::new(),
            caches: Caches::default(),
            serial: 0,
            placed: 0,
        }
    }

    pub fn setup(&self) -> Setup<'a> {
        Setup { rules: self.rules, cost: self.cost, options: self.options }
    }

    pub fn site_id(&mut self, site: Site) -> SiteId {
        self.sites.insert_full(site).0 as SiteId
    }

    pub fn find_site(&self, site: &Site) -> Option<SiteId> {
        self.sites.get_index_of(site).map(|index| index as SiteId)
    }

    pub fn site(&self, id: SiteId) -> &Site {
        &self.sites[id as usize]
    }

    pub fn late_id(&mut self, late: Late) -> LateId {
        self.late.insert_full(late).0 as LateId
    }

    pub fn term(&self, id: Id) -> &Node {
        &self.terms[usize::from(id)]
    }

    /// Adds a variable, with a suffix on its name if that is taken.
    pub fn add_variable(&mut self, mut variable: Variable) -> VariableId {
        let id = VariableId::new(self.variables.len());
        while !self.variable_names.insert(variable.name.clone()) {
            variable.name = format!("{}.{}", variable.name, id.0);
        }
        self.variable_of.extend(variable.global().map(|global| (global, id)));
        self.variables.push(variable);
        self.uses.push(Vec::new());
        id
    }

    /// The input's variables, which come before those that rules make.
    pub fn input_variables(&self) -> impl Iterator<Item = VariableId> + use<> {
        (0..self.variable_of.len()).map(VariableId::new)
    }

    /// Those of them that some kernel reaches.
    pub fn reached_variables(&self) -> impl Iterator<Item = VariableId> {
        self.input_variables().filter(|variable| !self.uses[variable.index()].is_empty())
    }

    /// The kernels that can run some use of `variable`.
    pub fn reachers_of(&self, variable: VariableId) -> Kernels {
        match &self.uses[variable.index()][..] {
            &[only] => self.reachers[only].clone(),
            sites => union(sites.iter().map(|&site| &self.reachers[site])),
        }
    }

    pub fn match_of(&self, firing: FiringId) -> &Match {
        &self.matches[self.firings[firing as usize].origin]
    }

    /// The firing that holds the placements of this one.
    pub fn placer(&self, firing: FiringId) -> FiringId {
        self.firings[firing as usize].placed_like.unwrap_or(firing)
    }

    /// The rule that made a variable, in this stage or an earlier one.
    pub fn made_by(&self, variable: VariableId) -> Option<&str> {
        let variable = &self.variables[variable];
        let earlier = || Some(&*self.pass.lineage.as_ref()?.maker(&variable.name)?.rule);
        variable.maker().map(|maker| self.rule_name(maker)).or_else(earlier)
    }

    /// The name of the rule of a firing.
    pub fn rule_name(&self, firing: FiringId) -> &'a str {
        &self.rules.rules[self.firings[firing as usize].rule].name
    }
}

/// The kernels that are in any of the sets.
pub fn union<'k>(sets: impl IntoIterator<Item = &'k Kernels>) -> Kernels {
    let mut all: Vec<FunctionId> = sets.into_iter().flat_map(|set| set.iter().copied()).collect();
    all.sort();
    all.dedup();
    all.into()
}

impl Analysis<Node> for State<'_> {
    type Data = TypeId;

    fn make(_: &mut EGraph<Node, Self>, node: &Node, _: Id) -> TypeId {
        node.ty
    }

    // Only values of one type are ever united.
    fn merge(&mut self, _: &mut TypeId, _: TypeId) -> DidMerge {
        DidMerge(false, false)
    }
}

/// A definition and its arguments.
type Call = (usize, SmallVec<[u64; 4]>);
