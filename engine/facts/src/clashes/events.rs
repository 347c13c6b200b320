//! The instructions that bear on sharing bytes: accesses, fences and barriers.

use super::assembly::{Statement, statements};
use crate::calls::{Callee, callee};
use crate::graph::Edge;
use crate::lists::Lists;
use crate::query::{constant, is_lds};
use crate::signals::{is_wide_scope, synchronisation_of};
use crate::{Facts, Object};
use lds_model::intrinsics::Synchronisation;
use lds_model::ir::{ConstantKind, Detail, Module, Ordering};
use lds_model::{GlobalId, InstId};

/// The id of the work-group's barrier in `s.barrier.signal` and `s.barrier.wait`.
const GROUP_BARRIER: i64 = -1;

/// Something that a work-item does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Event {
    Nothing,
    /// A branch on which work-items may part.
    Fork,
    /// An access of a variable, by its position in the list of them.
    Access(GlobalId, usize),
    Fence {
        releases: bool,
        acquires: bool,
    },
    /// The work-group's barrier, or a half of it. With neither half, code that may hold any barriers.
    Barrier {
        signals: bool,
        waits: bool,
    },
}

impl Event {
    pub const UNKNOWN_CODE: Self = Self::Barrier { signals: false, waits: false };
    pub const FENCED_BARRIER: [Self; 3] = [
        Self::Fence { releases: true, acquires: false },
        Self::Barrier { signals: true, waits: true },
        Self::Fence { releases: false, acquires: true },
    ];
}

/// The events of a module.
pub(crate) struct Events {
    pub(super) of_inst: Lists<Event>,
    /// The nodes of the graph in or below which something happens.
    pub(super) eventful: Vec<bool>,
    /// Whether something happens in a function that unknown code can call.
    has_eventful_callback: bool,
}

impl Events {
    pub(super) fn new(facts: &Facts) -> Self {
        let (module, graph) = (facts.module, facts.graph());
        let mut pairs = Vec::new();
        for variable in module.global_ids().filter(|&global| is_lds(&module.globals[global])) {
            let accesses = facts.traced(Object::Variable(variable)).list.iter().enumerate();
            pairs.extend(accesses.map(|(index, access)| (access.inst.0, Event::Access(variable, index))));
        }
        for inst in 0..module.insts.len() as u32 {
            match assembly_of(module, InstId(inst)) {
                Some(text) => pairs.extend(assembly_events(text).into_iter().map(|event| (inst, event))),
                None => pairs.extend(synchronisation(module, InstId(inst)).map(|event| (inst, event))),
            }
        }
        let mut has_events: Vec<_> =
            module.functions.iter().map(|function| function.is_declaration()).collect();
        for &(inst, _) in &pairs {
            has_events[module.function_of(InstId(inst)).index()] = true;
        }
        let sources = (0..graph.nodes.len())
            .filter(|&node| graph.nodes[node].function.is_none_or(|id| has_events[id.index()]));
        let eventful = graph.leading_to(sources);
        let has_eventful_callback = graph.edges[module.functions.len()].iter().any(|edge| eventful[edge.to]);
        Self { of_inst: Lists::new(module.insts.len(), &pairs), eventful, has_eventful_callback }
    }

    /// Whether something can happen by way of a call.
    pub(super) fn happen_in(&self, module: &Module, call: &Edge) -> bool {
        self.eventful[call.to] && !call.inst.is_some_and(|inst| self.is_quiet(module, inst))
    }

    /// Whether `inst` calls a declaration that promises to hold no barrier, and that cannot reach LDS.
    fn is_quiet(&self, module: &Module, inst: InstId) -> bool {
        let Some(Callee::Named { function, replaceable: false }) = callee(module, inst) else { return false };
        let function = &module.functions[function];
        let has = |name| function.attribute(name).is_some();
        let stays_away = has("nocallback") || !self.has_eventful_callback;
        function.is_declaration()
            && (function.attribute("memory") == Some("none")
                || has("nosync") && has("willreturn") && stays_away)
    }
}

/// The text of the assembly that `inst` runs, if that calls nothing.
fn assembly_of(module: &Module, inst: InstId) -> Option<&str> {
    match constant(module, *module.insts[inst].operation.operands.last()?)? {
        ConstantKind::Assembly(text) if callee(module, inst) == Some(Callee::Leaf) => Some(text),
        _ => None,
    }
}

fn assembly_events(text: &str) -> Vec<Event> {
    let text = text.to_ascii_lowercase();
    let Some(statements) = statements(&text) else {
        return Vec::from_iter(
            (text.contains("barrier") || text.contains("endpgm")).then_some(Event::UNKNOWN_CODE),
        );
    };
    // LDS has no cache, so assembly acquires by keeping later accesses behind it.
    let events = statements.into_iter().map(|statement| match statement {
        Statement::Complete => Event::Fence { releases: true, acquires: false },
        Statement::Barrier { signals, waits } => Event::Barrier { signals, waits },
    });
    let mut events: Vec<_> = events.collect();
    events.extend((!events.is_empty()).then_some(Event::Fence { releases: false, acquires: true }));
    events
}

fn synchronisation(module: &Module, inst: InstId) -> Option<Event> {
    let operation = &module.insts[inst].operation;
    if let Detail::Fence { ordering, scope, partial } = &operation.detail {
        let fence = Event::Fence {
            releases: *ordering != Ordering::Acquire,
            acquires: *ordering != Ordering::Release,
        };
        return (!partial && is_wide_scope(scope)).then_some(fence);
    } else if callee(module, inst)? != Callee::Leaf {
        return None;
    }
    let is_group = module.integer(operation.operands[0]) == Some(GROUP_BARRIER);
    Some(match synchronisation_of(&module.functions[module.callee(inst)?]) {
        Synchronisation::None => return None,
        Synchronisation::Barrier => Event::Barrier { signals: true, waits: true },
        Synchronisation::Signal if is_group => Event::Barrier { signals: true, waits: false },
        Synchronisation::Wait if is_group => Event::Barrier { signals: false, waits: true },
        _ => Event::UNKNOWN_CODE,
    })
}
