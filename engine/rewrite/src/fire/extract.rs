//! Picks, for each class in a firing's code, a spelling that is available where the code goes, and notes what
//! emitting it costs and needs.

use super::commit::Extractor;
use crate::cost::Operation;
use crate::eval::{Failure, fail};
use crate::graph::origins;
use crate::graph::search::integer_of;
use crate::graph::{Head, Node};
use crate::graph::{Kernels, Site, SiteId, union};
use crate::input::Input;
use egg::Id;
use lds_dsl::source::Span;
use lds_model::FunctionId;
use lds_model::ir::{Op, Value};
use lds_model::plan::{Effect, Point, Step};
use lds_model::types::space;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

/// The deepest term that a rule may emit.
const MAX_DEPTH: usize = 400;

/// Where a piece of code goes.
pub(super) struct Anchor {
    point: Point,
    function: FunctionId,
    /// The kernels that need the code's result.
    reachers: Kernels,
    /// Those that can run it. They are more where it feeds an arm of a select that some never pick.
    runners: Kernels,
    loops: u32,
    span: Span,
    /// The term chosen for each class; `None` while it is being looked for, or if there is none.
    chosen: FxHashMap<Id, Option<Id>>,
    noted: FxHashSet<Id>,
}

impl Extractor<'_, '_> {
    pub(super) fn anchor(&self, point: Point, span: Span) -> Anchor {
        let (function, loops) = match point {
            Point::Entry(function) => (function, 0),
            Point::Before(inst) | Point::After(inst) => {
                (self.input.module.function_of(inst), self.input.facts.loop_depth(inst))
            }
        };
        let reachers = self.input.facts.reachers(function).clone();
        Anchor {
            point,
            function,
            runners: reachers.clone(),
            reachers,
            loops,
            span,
            chosen: Default::default(),
            noted: Default::default(),
        }
    }

    pub(super) fn anchor_of(&self, site: SiteId, span: Span) -> Anchor {
        let state = &self.graph.analysis;
        match *state.site(site) {
            Site::Uses { variable, function, maker } => {
                let global = state.variables[variable].global().filter(|_| maker.is_none());
                let used = global.and_then(|global| self.input.use_in(global, function));
                let insts = used.into_iter().flat_map(|used| &used.insts);
                let reachers = state.reachers[site].clone();
                Anchor {
                    runners: used.map_or(&reachers, |used| &used.runners).clone(),
                    reachers,
                    loops: insts.map(|&inst| self.input.facts.loop_depth(inst)).max().unwrap_or(0),
                    ..self.anchor(Point::Entry(function), span)
                }
            }
            Site::Inst(inst) | Site::Operand(inst, _) => self.anchor(Point::Before(inst), span),
            ref other => unreachable!("the evaluator replaces no {other:?}"),
        }
    }

    pub(super) fn steps(&mut self, code: &[Step<Id>], anchor: &mut Anchor) -> Result<Vec<Step<Id>>, Failure> {
        code.iter().map(|step| step.try_map(&mut |&class| self.term(class, anchor))).collect()
    }

    pub(super) fn term(&mut self, class: Id, anchor: &mut Anchor) -> Result<Id, Failure> {
        let Some(term) = self.choose(class, anchor, 0) else {
            let message = format!(
                "a value in this code is not available where the code goes, or is nested over {MAX_DEPTH} deep"
            );
            return fail(anchor.span, message);
        };
        self.note(term, anchor)?;
        Ok(term)
    }

    /// A spelling of `class` that can be computed at the anchor. What the rule matched or wrote comes
    /// first: another spelling of the same value may be poison where that is not, by its flags or operands.
    fn choose(&mut self, class: Id, anchor: &mut Anchor, depth: usize) -> Option<Id> {
        let class = self.graph.find(class);
        if let Some(&chosen) = anchor.chosen.get(&class) {
            return chosen;
        } else if depth > MAX_DEPTH {
            return None;
        }
        anchor.chosen.insert(class, None);
        let rank = |node: &Node| match node.head {
            Head::Int(_) | Head::Variable(_) => Some(0),
            Head::Input(value) if !self.is_available(value, anchor) => None,
            Head::Input(value) => Some(if self.spellings.contains(&value) { 1 } else { 4 }),
            Head::Inst(_) | Head::AnyOperands(_) => None,
            _ if self.written.contains(node) => Some(2),
            // The input may have had this division behind a test of the divisor.
            Head::Pure(Op::UDiv | Op::SDiv | Op::URem | Op::SRem)
                if integer_of(self.graph, node.children[1]).is_none_or(|divisor| divisor <= 0) =>
            {
                None
            }
            _ => Some(3),
        };
        let mut nodes: SmallVec<[_; 2]> =
            self.graph[class].iter().filter_map(|node| Some((rank(node)?, node.clone()))).collect();
        nodes.sort();
        let chosen = nodes.into_iter().find_map(|(_, mut node)| {
            for child in &mut node.children {
                *child = self.choose(*child, anchor, depth + 1)?;
            }
            Some(Id::from(self.graph.analysis.terms.insert_full(node).0))
        });
        anchor.chosen.insert(class, chosen);
        chosen
    }

    fn is_available(&self, value: Value, anchor: &Anchor) -> bool {
        let Input { module, facts, .. } = &*self.input;
        match (value, anchor.point) {
            (Value::Argument(function, _), _) => function == anchor.function,
            (Value::Inst(inst), _) if module.function_of(inst) != anchor.function => false,
            (Value::Inst(_), Point::Entry(_)) => false,
            (Value::Inst(inst), Point::Before(at)) => facts.dominates(inst, at),
            (Value::Inst(inst), Point::After(at)) => inst == at || facts.dominates(inst, at),
            // A constant that holds a variable's address is built anew, so that the use gets its own site.
            _ => origins::of_value(module, value).is_empty(),
        }
    }

    /// Records what emitting a term costs and needs.
    fn note(&mut self, term: Id, anchor: &mut Anchor) -> Result<(), Failure> {
        if !anchor.noted.insert(term) {
            return Ok(());
        }
        let node = self.graph.analysis.term(term).clone();
        node.children.iter().try_for_each(|&child| self.note(child, anchor))?;
        match node.head {
            Head::Variable(variable) => {
                let known = self
                    .mentions
                    .entry((variable, anchor.function))
                    .or_insert_with(|| anchor.runners.clone());
                if *known != anchor.runners {
                    *known = union([&*known, &anchor.runners]);
                }
            }
            Head::Input(Value::Inst(inst)) => {
                self.rely_on(Site::Result(inst));
                for variable in origins::of_term(&self.graph.analysis, term) {
                    self.rely_on(Site::Address(variable, anchor.function));
                }
            }
            Head::KernelId => self.firing.id_readers.push(anchor.runners.clone()),
            Head::Table(column) | Head::ByKernel(column) => {
                if let Some(keys) = &self.graph.analysis.columns[column as usize].keys {
                    if let Some(&missing) =
                        anchor.reachers.iter().find(|kernel| keys.binary_search(kernel).is_err())
                    {
                        let kernel = self.input.function_name(missing);
                        return fail(
                            anchor.span,
                            format!("kernel `{kernel}` can run this lookup, but is not in its list"),
                        );
                    }
                    self.firing.columns.push(column);
                }
            }
            Head::Effect(..) => {
                let types = &self.graph.analysis.types;
                let pointers = node
                    .children
                    .iter()
                    .filter(|&&child| types.space(self.graph.analysis.term(child).ty).is_some());
                let touched: Vec<_> =
                    pointers.flat_map(|&pointer| origins::of_term(&self.graph.analysis, pointer)).collect();
                self.firing.demands.touches.extend(touched.into_iter().map(|variable| variable.0));
            }
            _ => {}
        }
        self.charge(term, &node, anchor);
        Ok(())
    }

    fn charge(&mut self, term: Id, node: &Node, anchor: &Anchor) {
        let state = &mut self.graph.analysis;
        let operation = match &node.head {
            Head::KernelId => Operation::KernelId,
            Head::ByKernel(_) => Operation::ByKernel,
            Head::Pure(Op::IntToPtr | Op::PtrToInt | Op::BitCast) => return,
            Head::Pure(_) | Head::Compare(_) | Head::Offset => Operation::Arithmetic,
            Head::Effect(effect, _) => match **effect {
                Effect::Load { .. } => match state.types.space(state.term(node.children[0]).ty) {
                    Some(space::CONSTANT) => Operation::ConstantLoad,
                    Some(space::LDS) => Operation::LdsLoad,
                    _ => Operation::Load,
                },
                Effect::Store { .. } => Operation::Store,
                Effect::Memcpy { .. } | Effect::Memset { .. } => Operation::Copy,
                Effect::Fence { .. } | Effect::LdsFence { .. } => Operation::Fence,
                Effect::Intrinsic(_) => Operation::Intrinsic,
            },
            _ => return,
        };
        let (index, is_new) = state.operations.insert_full((anchor.function, term));
        if is_new {
            state.prices.push(
                state.cost.price(operation, if operation == Operation::KernelId { 0 } else { anchor.loops }),
            );
        }
        self.firing.demands.operations.push(index as u32);
    }
}
