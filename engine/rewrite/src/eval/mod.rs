//! Runs a rule's conditions and body for one match.

mod builtin;
mod code_facts;
mod expr;
mod facts;
mod flow_facts;
mod lane_facts;
mod lists;
mod operators;
mod placing;
mod retype;
mod stmt;
mod terms;

pub use crate::graph::{Access, Hazard, List, Term, Val, scalar_type};
pub use terms::fits;

use crate::diagnosis::Diagnosis;
use crate::graph::Aspect;
use crate::graph::Node;
use crate::graph::{Action, Bindings, Firing, Graph, Match, SiteId, State, Verdict, seed};
use crate::input::Input;
use crate::maps::Request;
use egg::Id;
use lds_dsl::checked::{Expr, Local, Rule};
use lds_dsl::source::Span;
use lds_model::InstId;
use lds_model::ir::{Detail, Value};
use lds_model::plan::Step;
use rustc_hash::FxHashSet;
use std::rc::Rc;

/// The most steps that one match may take.
const MAX_STEPS: u64 = 20_000_000;
/// How many values behind the matched instructions count as matched too.
const MAX_SPELLINGS: usize = 64;

/// Why a rule cannot be applied to a match. It is the rule's fault, so the module is refused.
#[derive(Debug)]
pub struct Failure {
    span: Span,
    message: String,
}

pub type Evaluated<T = Val> = Result<T, Failure>;

pub fn fail<T>(span: Span, message: impl Into<String>) -> Evaluated<T> {
    Err(Failure::new(span, message))
}

impl Failure {
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self { span, message: message.into() }
    }

    pub fn in_match(self, state: &State, found: &Match) -> Diagnosis {
        let rule = &state.rules.rules[found.rule];
        let site = found.site(state);
        Diagnosis::error("rule", format!("rule `{}` fails on {site}: {}", rule.name, self.message))
            .at_rule(&state.rules.sources, self.span, "here")
            .with_help("mend the rule, or add a condition that keeps it from this case")
    }
}

/// What a body asked for. Its terms are still classes of the graph.
#[derive(Default)]
pub struct Draft {
    pub firing: Firing,
    pub actions: Vec<(Action, Span)>,
    /// The values of the input that the rule matched or named.
    pub spellings: Vec<Value>,
    /// The operations that the rule wrote.
    pub written: FxHashSet<Node>,
    /// The layouts that it states, one for each variable.
    pub layouts: Vec<Request>,
}

impl Draft {
    /// Whether all that it does is let the input's variables overlap.
    pub fn only_shares(&self) -> bool {
        let demands = &self.firing.demands;
        let others =
            [demands.parents.len(), demands.placements.len(), demands.reserves.len(), demands.requires.len()];
        let own = [self.actions.len(), self.firing.notes().amounts.len(), self.firing.notes().layouts.len()];
        !demands.shares.is_empty() && demands.gain == 0 && others == [0; 4] && own == [0; 3]
    }
}

/// The state of one application.
pub struct Eval<'g, 'a> {
    pub graph: &'g mut Graph<'a>,
    input: Rc<Input<'a>>,
    /// Of the rule, or of the definition that is running.
    pub locals: Vec<Val>,
    uses: &'g [SiteId],
    matched: Vec<InstId>,
    draft: Draft,
    /// The blocks of inserted code that are open, innermost last.
    code: Vec<Vec<Step<Id>>>,
    steps: u64,
    /// What the conditions and the body have asked about.
    reads: Vec<Aspect>,
}

impl<'g, 'a> Eval<'g, 'a> {
    pub fn new(graph: &'g mut Graph<'a>, locals: &[Local], bindings: &Bindings, uses: &'g [SiteId]) -> Self {
        let input = graph.analysis.input.clone();
        let matched = bindings.iter().filter_map(|(_, value)| value.inst(&graph.analysis)).collect();
        let locals = vec![Val::Unit; locals.len()];
        let mut eval = Self {
            graph,
            input,
            locals,
            uses,
            matched,
            draft: Draft::default(),
            code: vec![],
            steps: 0,
            reads: vec![],
        };
        for (local, value) in bindings {
            eval.locals[*local] = match *value {
                Val::Term(term) => Val::Term(Term { align: eval.claimed_align(term.class), ..term }),
                _ => value.clone(),
            };
        }
        eval
    }

    /// Why the rule does not apply to the match; `None` if it does.
    pub fn screen(&mut self, rule: &Rule) -> Evaluated<Option<Verdict>> {
        if let Some(failed) = self.first_false(&rule.conditions)? {
            return Ok(Some(Verdict::Failed(failed)));
        }
        for conditions in &rule.narrowings {
            if self.first_false(conditions)?.is_none() {
                return Ok(None);
            }
        }
        Ok((!rule.narrowings.is_empty()).then_some(Verdict::Narrowed))
    }

    pub fn first_false(&mut self, conditions: &[Expr]) -> Evaluated<Option<usize>> {
        for (index, condition) in conditions.iter().enumerate() {
            if !self.holds(condition)? {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }

    /// Runs the body of the rule with this index.
    pub fn apply(mut self, rule: usize) -> Evaluated<Draft> {
        self.draft.firing.rule = rule;
        self.run(&self.graph.analysis.rules.rules[rule].body)?;
        Ok(self.finish())
    }

    pub fn finish(mut self) -> Draft {
        let mut behind: Vec<Value> = self.matched.iter().map(|&inst| Value::Inst(inst)).collect();
        let mut next = 0;
        while next < behind.len() && (next < self.matched.len() || behind.len() < MAX_SPELLINGS) {
            behind.extend(
                self.input
                    .module
                    .operation(behind[next])
                    .into_iter()
                    .flat_map(|operation| &operation.operands),
            );
            next += 1;
        }
        self.draft.spellings.extend(behind);
        self.reads.extend(self.matched.iter().copied().map(Aspect::Inst));
        self.reads.sort_unstable();
        self.reads.dedup();
        if !self.reads.is_empty() {
            self.draft.firing.notes_mut().reads = self.reads;
        }
        self.draft
    }

    fn state(&mut self) -> &mut State<'a> {
        &mut self.graph.analysis
    }

    fn spend(&mut self, steps: usize, span: Span) -> Evaluated<()> {
        self.steps = self.steps.saturating_add(steps as u64);
        if self.steps > MAX_STEPS {
            fail(span, format!("it takes more than {MAX_STEPS} steps"))
        } else {
            Ok(())
        }
    }

    /// Spends a step on each item at any depth. Lists can share their items, and so be far larger than their memory.
    fn weigh(&mut self, value: &Val, span: Span) -> Evaluated<()> {
        let Val::List(list) = value else { return Ok(()) };
        self.spend(list.len(), span)?;
        let List::Items { items, .. } = list else { return Ok(()) };
        items.iter().try_for_each(|item| self.weigh(item, span))
    }

    /// The least alignment that the matched accesses claim for a pointer.
    fn claimed_align(&mut self, class: Id) -> u64 {
        let mut claims = Vec::new();
        for &inst in &self.matched {
            let operands = &self.input.module.insts[inst].operation.operands;
            for (index, align) in code_facts::addresses(self.input.module, inst) {
                let address = seed::value_class(self.graph, operands[index as usize]);
                let is_cast = |node: &crate::graph::Node| {
                    node.head == crate::graph::Head::Pure(lds_model::ir::Op::AddrSpaceCast)
                        && self.graph.find(node.children[0]) == self.graph.find(class)
                };
                let is_alloca =
                    matches!(self.input.module.insts[inst].operation.detail, Detail::Alloca { .. });
                if !is_alloca
                    && (address == self.graph.find(class) || self.graph[address].iter().any(is_cast))
                {
                    claims.push(align);
                }
            }
        }
        claims.into_iter().min().unwrap_or(1)
    }
}
