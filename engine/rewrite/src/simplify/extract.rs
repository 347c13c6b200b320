//! Picks the cheapest spelling of each term, and the place for each of its parts.

use super::places::Places;
use super::{Root, node_of, price};
use crate::graph::search::integer_of;
use crate::graph::{Build, Graph, Head, Node};
use egg::{Id, Language};
use itertools::Itertools;
use lds_model::InstId;
use lds_model::ir::Op;
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;

/// A price counts for this much against the size of a term, which breaks ties.
const SCALE: u64 = 1 << 10;
/// The most passes over a term's classes.
const MAX_PASSES: usize = 32;

pub struct Extractor<'e, 'a> {
    graph: &'e mut Graph<'a>,
    /// By term as it was written.
    classes: &'e FxHashMap<Id, Id>,
    /// By class: the code that earlier terms have for it.
    shared: FxHashMap<Id, Vec<Built>>,
    /// The same for code that stays where it is written, by the instruction that it goes before.
    pinned: FxHashMap<(Id, InstId), Built>,
}

/// A finished term.
#[derive(Clone)]
struct Built {
    term: Id,
    level: usize,
    /// The inputs and effects that it is made from.
    sources: Rc<[Node]>,
}

/// The best way to get a class so far.
#[derive(Clone)]
struct Choice {
    cost: u64,
    level: usize,
    way: Way,
}

#[derive(Clone)]
enum Way {
    Compute(Node),
    Reuse(Built),
}

/// The work on one root.
struct Scope<'s, 'a> {
    root: &'s Root,
    places: Places<'s, 'a>,
    /// The inputs and effects that the term was written with. Any other may be poison here, or missing.
    own: FxHashSet<Node>,
    choices: FxHashMap<Id, Choice>,
    /// `None` while a class is being built.
    built: FxHashMap<Id, Option<Built>>,
}

impl<'e, 'a> Extractor<'e, 'a> {
    pub fn new(graph: &'e mut Graph<'a>, classes: &'e FxHashMap<Id, Id>) -> Self {
        Self { graph, classes, shared: FxHashMap::default(), pinned: FxHashMap::default() }
    }

    /// `None` if no spelling is found.
    pub fn root(&mut self, root: &Root) -> Option<Id> {
        let (input, class) = (self.graph.analysis.input.clone(), self.graph.find(self.classes[&root.term]));
        let (places, own) = (Places::of(&input, root.at), self.sources(root.term));
        let mut scope =
            Scope { root, places, own, choices: FxHashMap::default(), built: FxHashMap::default() };
        let classes = self.below(class);
        for _ in 0..MAX_PASSES {
            if classes.iter().filter(|&&class| self.improve(class, &mut scope)).count() == 0 {
                break;
            }
        }
        Some(self.build(class, &mut scope)?.term)
    }

    fn sources(&self, term: Id) -> FxHashSet<Node> {
        let (state, mut work, mut seen) = (&self.graph.analysis, vec![term], FxHashSet::default());
        let mut sources = FxHashSet::default();
        while let Some(term) = work.pop() {
            work.extend(
                node_of(state, term, |term| term).children.into_iter().filter(|&child| seen.insert(child)),
            );
            let node = node_of(state, term, |term| self.graph.find(self.classes[&term]));
            sources.extend((!self.is_harmless(&node)).then_some(node));
        }
        sources
    }

    /// Whether a node can be computed anywhere, and is poison only if an operand is.
    fn is_harmless(&self, node: &Node) -> bool {
        let (second, bits) = (
            node.children.get(1).and_then(|&it| integer_of(self.graph, it)),
            self.graph.analysis.types.bits(node.ty),
        );
        match node.head {
            Head::Pure(Op::UDiv | Op::SDiv | Op::URem | Op::SRem) => {
                second.is_some_and(|divisor| divisor > 0)
            }
            Head::Pure(Op::Shl | Op::LShr | Op::AShr) => {
                second.zip(bits).is_some_and(|(by, bits)| (0..bits.into()).contains(&by))
            }
            Head::Int(_) | Head::Pure(_) | Head::Compare(_) | Head::Offset => true,
            _ => false,
        }
    }

    /// The classes that a class can be made from, operands first.
    fn below(&self, class: Id) -> Vec<Id> {
        let (mut order, mut work, mut seen) = (Vec::new(), vec![(class, false)], FxHashSet::default());
        while let Some((class, is_done)) = work.pop() {
            if is_done {
                order.push(class);
            } else if seen.insert(class) {
                work.push((class, true));
                let operands = self.graph[class].iter().flat_map(|node| &node.children);
                work.extend(operands.map(|&operand| (self.graph.find(operand), false)));
            }
        }
        order
    }

    /// Says whether it found a cheaper way.
    fn improve(&self, class: Id, scope: &mut Scope) -> bool {
        let earlier = self.shared.get(&class).into_iter().flatten().filter_map(|built| {
            let Head::At(home) = self.graph.analysis.term(built.term).head else { return None };
            let level =
                scope.places.of_home(home).filter(|_| home != scope.root.at || scope.root.is_adjacent)?;
            built
                .sources
                .iter()
                .all(|source| scope.own.contains(source))
                .then(|| Built { level, ..built.clone() })
        });
        let pinned = self
            .pinned
            .get(&(class, scope.root.at))
            .filter(|built| built.sources.iter().all(|it| scope.own.contains(it)));
        let reused = earlier.chain(pinned.cloned()).map(|built| Choice {
            cost: 0,
            level: built.level,
            way: Way::Reuse(built),
        });
        let computed = self.graph[class].iter().filter_map(|node| {
            let node = node.clone().map_children(|child| self.graph.find(child));
            let operands: Vec<_> =
                node.children.iter().map(|child| scope.choices.get(child)).collect::<Option<_>>()?;
            let level = self.level(&node, operands.iter().map(|it| it.level).max().unwrap_or(0), scope)?;
            let runs = scope.places.homes[level.min(scope.places.last())].1.clamp(1, 1 << 30);
            let own =
                price::of_node(&self.graph.analysis, &node, |child| self.plainest(child)) * runs * SCALE + 1;
            Some(Choice {
                cost: operands.iter().map(|it| it.cost).fold(own, u64::saturating_add),
                level,
                way: Way::Compute(node),
            })
        });
        let best = reused.chain(computed).min_by_key(|choice| (choice.cost, choice.level));
        let better = best.filter(|best| scope.choices.get(&class).is_none_or(|old| best.cost < old.cost));
        better.map(|best| scope.choices.insert(class, best)).is_some()
    }

    /// Where a node goes, if its operands are there from level `first` on. Past the last, it stays as it is written.
    fn level(&self, node: &Node, first: usize, scope: &Scope) -> Option<usize> {
        let pinned = scope.places.last() + 1;
        match node.head {
            Head::Int(_) => Some(0),
            _ if self.is_harmless(node) => Some(match scope.places.cheapest(first) {
                level if level == scope.places.last() && !scope.root.is_adjacent => pinned,
                level => level,
            }),
            _ if !scope.own.contains(node) => None,
            Head::Variable(_) => Some(0),
            Head::Input(value) => Some(scope.places.of_value(value).unwrap_or(pinned)),
            Head::Finished(term) if let Head::At(home) = self.graph.analysis.term(term).head => {
                Some(scope.places.of_home(home).unwrap_or(pinned))
            }
            _ => Some(pinned),
        }
    }

    fn plainest(&self, class: Id) -> Head {
        let heads = || self.graph[class].iter().map(|node| &node.head);
        heads().find(|head| matches!(head, Head::Int(_) | Head::Variable(_))).cloned().unwrap_or(Head::Offset)
    }

    fn build(&mut self, class: Id, scope: &mut Scope) -> Option<Built> {
        if let Some(built) = scope.built.get(&class) {
            return built.clone();
        }
        let node = match scope.choices.get(&class)?.way.clone() {
            Way::Reuse(built) => return Some(built),
            Way::Compute(node) => node,
        };
        scope.built.insert(class, None);
        let operands: Vec<_> =
            node.children.iter().map(|&child| self.build(child, scope)).collect::<Option<_>>()?;
        let level = self.level(&node, operands.iter().map(|it| it.level).max().unwrap_or(0), scope)?;
        let own = Some(&node).filter(|node| !self.is_harmless(node));
        let sources = operands.iter().flat_map(|it| it.sources.iter()).chain(own).unique().cloned().collect();
        // A constant stays beside its access, where the back end folds it.
        let is_folded = node.head == Head::Offset && integer_of(self.graph, node.children[1]).is_some();
        let home = scope.places.homes.get(level).filter(|_| !operands.is_empty() && !is_folded);
        let state = &mut self.graph.analysis;
        let mut term = match node.head {
            Head::Finished(term) => term,
            _ => state.make(Node::new(node.head.clone(), node.ty, operands.iter().map(|it| it.term))),
        };
        if let Some(&(home, _)) = home {
            term = state.make(Node::new(Head::At(home), node.ty, [term]));
        }
        let built = Built { term, level, sources };
        match home {
            Some(_) => self.shared.entry(class).or_default().push(built.clone()),
            None if level > scope.places.last() => {
                _ = self.pinned.insert((class, scope.root.at), built.clone())
            }
            None => {}
        }
        scope.built.insert(class, Some(built.clone()));
        Some(built)
    }
}
