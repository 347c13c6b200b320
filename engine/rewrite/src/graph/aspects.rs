//! The parts of a module that a firing's decision rests on, and those that it changes.

use super::node::Head;
use super::state::{Action, Aspect, Firing, Site, State};
use crate::input::has_effects;
use egg::Id;
use lds_facts::Object;
use lds_model::ir::{Module, Op, Value};
use lds_model::plan::{Effect, Point, Step};
use lds_model::types::space;
use lds_model::{FunctionId, InstId};
use lds_solver::Placement;
use rustc_hash::FxHashSet;

/// All that a firing relies on.
pub fn read(state: &State, firing: &Firing, shares: &[(u32, u32, u32)]) -> Vec<Aspect> {
    let mut aspects = firing.notes().reads.clone();
    aspects.extend(
        shares.iter().map(|&(.., kernel)| Aspect::Ordering(state.input.kernels[kernel as usize].function)),
    );
    let changed = firing.actions.iter().filter_map(|action| match *state.site(action.site()?) {
        Site::Inst(inst) | Site::Operand(inst, _) | Site::Align(inst, _) => Some(Aspect::Inst(inst)),
        _ => None,
    });
    aspects.extend(changed);
    for index in 0..aspects.len() {
        let Aspect::Object(object) = aspects[index] else { continue };
        for access in state.input.accesses(object).list {
            aspects.extend([
                Aspect::Inst(access.inst),
                Aspect::Stray(state.input.module.function_of(access.inst)),
            ]);
        }
    }
    aspects
}

/// All that it changes, but for the addresses that it gives.
pub fn written(
    state: &State,
    firing: &Firing,
    shares: &[(u32, u32, u32)],
    placements: &[Placement],
) -> Vec<Aspect> {
    let mut writer =
        Writer { state, module: state.input.module, aspects: Vec::new(), seen: FxHashSet::default() };
    for action in firing.actions.iter().filter(|_| firing.notes().layouts.is_empty()) {
        writer.action(action, placements);
    }
    let shared = shares.iter().map(|&(.., kernel)| state.input.kernels[kernel as usize].function);
    writer.aspects.extend(shared.map(Aspect::Traffic));
    // A layout moves all accesses alike, so the same ones meet as before.
    for subject in firing.notes().layouts.iter().map(|layout| &layout.subject) {
        writer.aspects.extend(subject.variables.iter().map(|it| Aspect::Object(it.object)));
        for inst in subject.accesses.iter().map(|it| it.access.inst) {
            writer.aspects.extend([Aspect::Inst(inst), Aspect::Body(writer.module.function_of(inst))]);
        }
    }
    writer.aspects
}

struct Writer<'w, 'a> {
    state: &'w State<'a>,
    module: &'a Module,
    aspects: Vec<Aspect>,
    seen: FxHashSet<(Id, FunctionId)>,
}

impl Writer<'_, '_> {
    fn action(&mut self, action: &Action, placements: &[Placement]) {
        let site = action.site().map(|site| self.state.site(site));
        let term = if let Action::Replace(_, term) = *action { Some(term) } else { None };
        match (action, site) {
            (Action::Insert(point, code), _) => self.insertion(*point, code),
            (_, Some(&Site::Attribute(function, _))) => self.aspects.push(Aspect::Attributes(function)),
            (_, Some(&Site::Align(inst, _))) => self.aspects.push(Aspect::Inst(inst)),
            (_, Some(&Site::Inst(inst))) => self.change(inst, has_effects(self.module, inst), term),
            (_, Some(&Site::Operand(inst, _))) => self.change(inst, true, term),
            (_, Some(&Site::Uses { variable, function, .. }))
                if placements.iter().all(|placement| placement.variable != variable.0) =>
            {
                let global = self.state.variables[variable].global();
                self.aspects.extend(global.map(|global| Aspect::Object(Object::Variable(global))));
                term.into_iter().for_each(|term| self.access(term, function));
            }
            _ => {}
        }
    }

    fn change(&mut self, inst: InstId, is_visible: bool, term: Option<Id>) {
        let function = self.module.function_of(inst);
        if is_visible {
            self.aspects.extend([Aspect::Inst(inst), Aspect::Body(function)]);
        }
        if matches!(self.module.insts[inst].operation.op, Op::Fence | Op::Call | Op::Br | Op::Switch) {
            self.in_kernels(function, Aspect::Ordering);
        }
        if matches!(self.module.insts[inst].operation.op, Op::Br | Op::Switch) {
            self.in_kernels(function, Aspect::Traffic);
        }
        if self.module.types.space(self.module.insts[inst].ty).is_some() {
            self.origins(Value::Inst(inst), function);
        }
        let Some(term) = term else { return };
        if self.state.types.space(self.state.term(term).ty).is_some() {
            self.access(term, function);
        }
        self.term(term, function, Some(inst));
    }

    fn insertion(&mut self, point: Point, code: &[Step<Id>]) {
        let (function, before) = match point {
            Point::Entry(function) => (function, None),
            Point::Before(inst) => (self.module.function_of(inst), Some(inst)),
            Point::After(inst) => (self.module.function_of(inst), Some(InstId(inst.0 + 1))),
        };
        for step in code {
            let _ = step.try_map(&mut |&term| {
                self.term(term, function, before);
                Ok::<_, ()>(())
            });
        }
    }

    fn term(&mut self, term: Id, function: FunctionId, before: Option<InstId>) {
        let (state, mut work) = (self.state, vec![term]);
        let mut seen = FxHashSet::default();
        while let Some(node) = work.pop().map(|term| state.term(term)) {
            work.extend(node.children.iter().filter(|&&child| seen.insert(child)));
            let pointers = node.children.iter().filter(|&&it| state.types.space(state.term(it).ty).is_some());
            match &node.head {
                &Head::Input(Value::Inst(inst)) => self.aspects.push(Aspect::Users(inst)),
                Head::Effect(effect, _) => {
                    self.aspects.extend(before.map(Aspect::Gap).into_iter().chain([Aspect::Body(function)]));
                    pointers.for_each(|&pointer| self.access(pointer, function));
                    // A wave that signals or ends can unsettle what barriers were taken to order.
                    if matches!(&**effect, Effect::Intrinsic(name) if may_synchronise(name)) {
                        self.in_kernels(function, Aspect::Traffic);
                    }
                }
                Head::Pure(Op::PtrToInt) => pointers.for_each(|&pointer| self.access(pointer, function)),
                _ => {}
            }
        }
    }

    /// Notes that memory is reached through a pointer.
    fn access(&mut self, pointer: Id, function: FunctionId) {
        let node = self.state.term(pointer);
        let at = self.state.types.space(node.ty);
        if at == Some(space::CONSTANT) || !self.seen.insert((pointer, function)) {
            return;
        }
        if at != Some(space::PRIVATE) {
            self.in_kernels(function, Aspect::Traffic);
        }
        match node.head {
            Head::Variable(variable) => {
                let global = self.state.variables[variable].global();
                self.aspects.extend(global.map(|global| Aspect::Object(Object::Variable(global))));
            }
            Head::Input(value) => self.origins(value, function),
            Head::Offset | Head::At(_) | Head::Pure(Op::AddrSpaceCast) => {
                self.access(node.children[0], function)
            }
            Head::Pure(Op::Select) => node.children[1..].iter().for_each(|&arm| self.access(arm, function)),
            Head::Private(..) => {}
            _ => {
                let placed = super::origins::of_term(self.state, pointer).into_iter();
                let globals = placed.filter_map(|variable| self.state.variables[variable].global());
                let known = self.aspects.len();
                self.aspects.extend(globals.map(|global| Aspect::Object(Object::Variable(global))));
                if self.aspects.len() == known && !matches!(node.head, Head::Late(_)) {
                    self.aspects.push(Aspect::Stray(function));
                }
            }
        }
    }

    /// Notes the objects that a pointer of the input comes from.
    fn origins(&mut self, pointer: Value, function: FunctionId) {
        let (module, mut work, mut seen) = (self.module, vec![pointer], FxHashSet::default());
        let is_pointer =
            |value: &Value| module.type_of(*value).is_some_and(|ty| module.types.space(ty).is_some());
        while let Some(value) = work.pop() {
            let aspect = match (value, module.operation(value)) {
                (Value::Global(global), _) if !module.globals[global].is_alias => {
                    Aspect::Object(Object::Variable(global))
                }
                (Value::Inst(inst), Some(it)) if it.op == Op::Alloca => Aspect::Object(Object::Alloca(inst)),
                (Value::Argument(owner, index), _) if self.state.input.kernel_id(owner).is_some() => {
                    Aspect::Object(Object::Argument(owner, index))
                }
                (_, Some(it))
                    if matches!(it.op, Op::GetElementPtr | Op::AddrSpaceCast | Op::Phi | Op::Select) =>
                {
                    work.extend(
                        it.operands.iter().filter(|&operand| is_pointer(operand) && seen.insert(*operand)),
                    );
                    continue;
                }
                _ => Aspect::Stray(function),
            };
            self.aspects.push(aspect);
        }
    }

    fn in_kernels(&mut self, function: FunctionId, aspect: fn(FunctionId) -> Aspect) {
        self.aspects.extend(self.state.input.facts.reachers(function).iter().copied().map(aspect));
    }
}

fn may_synchronise(name: &str) -> bool {
    use lds_model::intrinsics::{Intrinsic, Synchronisation};
    Intrinsic::named(name)
        .is_none_or(|it| !matches!(it.sync, Synchronisation::None | Synchronisation::Barrier))
}
