//! What a layout applies to: a variable, those that must take the same map, and all their accesses.

use super::figures::Estimate;
use super::form::Form;
use crate::input::op_name;
use crate::input::{Input, Variable, VariableId, WIDEST_ACCESS, initial_value};
use crate::names::quoted;
use itertools::Itertools;
use lds_facts::{Access, Known, Object};
use lds_model::intrinsics::Synchronisation;
use lds_model::ir::{Detail, Module, Op, Value};
use lds_model::{FunctionId, GlobalId, InstId};
use rustc_hash::FxHashMap;
use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

/// No processor has more LDS, and proofs go through every byte.
pub const MAX_BYTES: u32 = 1 << 20;

/// The remedy for an address that escapes.
pub const KEEP_ADDRESS: &str = "use the address there only to load and store: pass an index in its place, or define the callee in this module";
/// The remedy for a pointer with several origins.
pub const OWN_ACCESS: &str = "branch around one access for each array, in place of choosing the pointer";

/// The module, and the variables that rules see in it.
pub struct Scene<'s, 'm> {
    pub input: &'s Input<'m>,
    pub variables: &'s [Variable],
    pub variable_of: &'s FxHashMap<GlobalId, VariableId>,
    pub reachers_of: &'s dyn Fn(VariableId) -> Arc<[FunctionId]>,
}

/// Why a layout cannot be applied.
#[derive(Clone, Debug)]
pub struct Obstacle {
    pub message: String,
    /// The instruction to show.
    pub inst: Option<InstId>,
    /// What would take it away.
    pub remedy: &'static str,
}

#[derive(Debug)]
pub struct Subject {
    pub variables: Vec<Member>,
    /// Sorted by instruction and operand.
    pub accesses: Vec<Item>,
    pub extent: Extent,
    /// The alignment that the variables are likely to get.
    pub base_align: u32,
    /// What stands in the way of any map.
    pub obstacle: Option<Obstacle>,
    /// The traffic and the arithmetic that it has without one.
    pub traffic: OnceCell<Estimate>,
    pub arithmetic: OnceCell<u64>,
}

#[derive(Clone, Copy, Debug)]
pub struct Member {
    pub object: Object,
    /// `None` for a kernel's argument.
    pub id: Option<VariableId>,
}

/// The bytes that a map must be proven on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// Those of the largest variable, which may grow.
    Static(u32),
    /// Dynamic LDS of a promised size.
    Promised(u32),
    /// Dynamic LDS of any size up to this.
    Open(u32),
}

/// One access.
#[derive(Debug)]
pub struct Item {
    pub access: Access,
    pub bytes: u32,
    pub form: Form,
    pub root: Root,
    /// Accesses with one number differ only in their forms' constants.
    pub family: usize,
    /// The back end may merge accesses of one family with the same number.
    pub batch: usize,
    /// The variables that it can touch, as indices.
    pub members: Vec<usize>,
    /// Every offset that it can have.
    pub offsets: Rc<[u32]>,
}

/// Where in its variable a form's root points.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Root {
    At(u32),
    /// That is found by subtracting the variable's address.
    Somewhere(Known),
}

impl Extent {
    pub fn bytes(self) -> u32 {
        let (Self::Static(bytes) | Self::Promised(bytes) | Self::Open(bytes)) = self;
        bytes
    }
}

impl Scene<'_, '_> {
    /// The kernels that have a member's LDS.
    pub fn kernels(&self, member: Member) -> Arc<[FunctionId]> {
        match (member.id, member.object) {
            (Some(id), _) => (self.reachers_of)(id),
            (_, Object::Argument(kernel, _)) => [kernel].into(),
            _ => Arc::default(),
        }
    }

    fn variable(&self, member: &Member) -> Option<&Variable> {
        Some(&self.variables[member.id?.index()])
    }
}

impl Obstacle {
    pub fn new(message: impl Into<String>, inst: impl Into<Option<InstId>>, remedy: &'static str) -> Self {
        Self { message: message.into(), inst: inst.into(), remedy }
    }
}

impl Subject {
    pub fn new(scene: &Scene, object: Object) -> Self {
        let (input, mut obstacles) = (scene.input, Vec::new());
        let variables = members(scene, object, &mut obstacles);
        let extent = extent(scene, &variables, &mut obstacles);
        let mut touched = BTreeMap::<_, (Access, Vec<usize>)>::new();
        for (index, member) in variables.iter().enumerate() {
            for access in &input.facts.traced(member.object).list {
                touched
                    .entry((access.inst, access.operand))
                    .or_insert((access.clone(), Vec::new()))
                    .1
                    .push(index);
            }
        }
        let aligns = variables.iter().filter_map(|member| Some(scene.variable(member)?.preferred_align()));
        let mut subject = Self {
            base_align: aligns.fold(WIDEST_ACCESS, u64::min) as u32,
            variables,
            accesses: Vec::new(),
            extent,
            obstacle: None,
            traffic: OnceCell::new(),
            arithmetic: OnceCell::new(),
        };
        let (mut families, mut offsets) = (BTreeMap::new(), FxHashMap::default());
        for (access, members) in touched.into_values().filter(|(access, _)| access.size != Some(0)) {
            let mut item = subject.item(scene, access, members, &mut offsets);
            let next = families.len();
            let key = (input.module.function_of(item.access.inst), Form { constant: 0, ..item.form.clone() });
            item.family = *families.entry(key).or_insert(next);
            item.batch = subject
                .accesses
                .last()
                .map_or(0, |last| last.batch + usize::from(!may_merge(input, &last.access, &item.access)));
            obstacles.extend(subject.objection(scene, &item));
            subject.accesses.push(item);
        }
        Self { obstacle: obstacles.into_iter().next(), ..subject }
    }

    fn item(
        &self,
        scene: &Scene,
        access: Access,
        members: Vec<usize>,
        lists: &mut FxHashMap<[u64; 9], Rc<[u32]>>,
    ) -> Item {
        let (module, facts) = (scene.input.module, &scene.input.facts);
        let pointer = access.pointer(module);
        let mut form = Form::of(module, pointer);
        let root_of = |pointer: Value| match facts.known_offset(pointer) {
            known if let Some(offset) = known.as_constant() => Root::At(offset as u32),
            known => Root::Somewhere(known),
        };
        // Only the address itself is sure to be inside the variable that it belongs to.
        if matches!(root_of(form.root), Root::Somewhere(_))
            && members.len() > 1
            && matches!(self.extent, Extent::Static(_))
        {
            form = Form::whole(pointer);
        }
        let root = root_of(form.root);
        let mut rest = form.known(facts, module.function_of(access.inst));
        match root {
            Root::At(start) => form.constant = form.constant.wrapping_add(start),
            Root::Somewhere(known) => rest = Known::apply(Op::Add, rest, known, 32),
        }
        let variables = || members.iter().map(|&index| scene.variable(&self.variables[index]));
        let align = variables()
            .map(|it| it.map_or(1, |it| it.align))
            .fold(access.align, u64::min)
            .min(MAX_BYTES.into()) as u32;
        let size = variables().flatten().map(|it| it.size).max().filter(|&size| size > 0).unwrap_or(u64::MAX);
        let bytes = access.size.unwrap_or(1).min(MAX_BYTES.into()) as u32;
        let end = (size.min(self.extent.bytes().into()) as u32 + 1).saturating_sub(bytes);
        let whole = facts.known_offset(pointer);
        let key = [
            whole.zeros,
            whole.ones,
            whole.max,
            rest.zeros,
            rest.ones,
            rest.max,
            form.constant.into(),
            end.into(),
            align.into(),
        ];
        let offsets = lists.entry(key).or_insert_with(|| {
            let step = align.max(1 << whole.trailing_zeros().min(20));
            let is_possible = |&offset: &u32| {
                whole.allows(offset.into()) && rest.allows(offset.wrapping_sub(form.constant).into())
            };
            (0..end.min((whole.max.min(MAX_BYTES.into()) + 1) as u32))
                .step_by(step as usize)
                .filter(is_possible)
                .collect()
        });
        Item { access, bytes, offsets: offsets.clone(), form, root, family: 0, batch: 0, members }
    }

    fn objection(&self, scene: &Scene, item: &Item) -> Option<Obstacle> {
        let (input, inst) = (scene.input, item.access.inst);
        let runners = input.facts.reachers(input.module.function_of(inst));
        let lacks = |&index: &usize| {
            let reachers = scene.kernels(self.variables[index]);
            runners.iter().any(|kernel| reachers.binary_search(kernel).is_err())
        };
        let names_variable =
            matches!(item.root, Root::Somewhere(_)) || matches!(self.extent, Extent::Open(_));
        let (why, remedy) = match item.access {
            Access { dma: true, .. } => (
                "a direct load fills adjacent bytes, wherever the layout puts them",
                "fill the variable with a load and a store",
            ),
            Access { size: None, .. } => {
                ("the length of an access is not constant", "copy a constant length, or element by element")
            }
            _ if names_variable
                && matches!(self.variables[0].object, Object::Argument(kernel, _) if kernel != input.module.function_of(inst)) =>
            {
                (
                    "another function accesses it, and only the kernel knows where its argument starts and ends",
                    "inline that function into the kernel",
                )
            }
            _ if names_variable && item.members.iter().any(lacks) => (
                "a function gets a pointer into it from some kernels, and another pointer from others",
                "inline that function, or give each variable its own copy of it",
            ),
            _ => return None,
        };
        Some(Obstacle::new(why, inst, remedy))
    }
}

/// The variable, and all that one of its accesses may touch in its place, and so on.
fn members(scene: &Scene, first: Object, obstacles: &mut Vec<Obstacle>) -> Vec<Member> {
    let (input, mut work, mut seen) = (scene.input, vec![first], BTreeSet::new());
    let mut members = Vec::new();
    while let Some(object) = work.pop() {
        if !seen.insert(object) {
            continue;
        }
        let traced = input.facts.traced(object);
        let member = match object {
            Object::Variable(global) => {
                scene.variable_of.get(&global).map(|&id| Member { object, id: Some(id) })
            }
            Object::Argument(..) if object == first && traced.partners.is_empty() => {
                Some(Member { object, id: None })
            }
            _ => None,
        };
        let Some(member) = member else {
            let mixed = traced.list.iter().find(|access| !access.exclusive).map(|access| access.inst);
            obstacles.push(Obstacle::new(
                "an access may go to it or to memory that cannot take the same map",
                mixed,
                OWN_ACCESS,
            ));
            members.extend((object == first).then_some(Member { object, id: None }));
            continue;
        };
        let name = scene.variable(&member).map_or("the argument".into(), |it| quoted(&it.name));
        obstacles.extend(traced.escape.map(|at| {
            Obstacle::new(
                format!("{name} may be reached by an address that is not followed"),
                at,
                KEEP_ADDRESS,
            )
        }));
        if matches!(object, Object::Variable(global) if initial_value(input.module, global).is_some()) {
            obstacles.push(Obstacle::new(
                format!("{name} has an initialiser"),
                None,
                "store the values in the kernel",
            ));
        }
        work.extend(&traced.partners);
        members.push(member);
    }
    members.into_iter().sorted_by_key(|member| member.id).collect()
}

fn extent(scene: &Scene, members: &[Member], obstacles: &mut Vec<Obstacle>) -> Extent {
    let (input, variables) = (scene.input, || members.iter().filter_map(|member| scene.variable(member)));
    let clipped = |bytes: u64| bytes.min(MAX_BYTES.into()) as u32;
    let mut object = |why: &str, remedy| obstacles.push(Obstacle::new(why, None, remedy));
    let largest = variables().map(|variable| variable.size).max().unwrap_or(0);
    if largest > MAX_BYTES.into() {
        object("it is larger than any LDS", "make it smaller");
    }
    if largest > 0 {
        if variables().any(|variable| variable.is_dynamic()) {
            object("an access may go to static or to dynamic LDS", OWN_ACCESS);
        }
        return Extent::Static(clipped(largest));
    }
    let reachers = members.iter().flat_map(|&member| scene.kernels(member).to_vec());
    let kernels = reachers.filter_map(|id| Some(&input.kernels[input.kernel_id(id)? as usize])).collect_vec();
    let promised =
        kernels.iter().map(|it| it.expected.dynamic_bytes.filter(|_| it.expected.is_dynamic_promised));
    // A promise does not say how the bytes are divided among arguments.
    if let Some(bytes) =
        promised.dedup().exactly_one().ok().flatten().filter(|_| variables().next().is_some())
    {
        return Extent::Promised(clipped(bytes));
    } else if input.module.os() != "amdhsa" {
        object(
            "only with the `amdhsa` triple can a kernel ask how much dynamic LDS it has",
            "promise the launch's dynamic LDS, or make the variable static",
        );
    }
    Extent::Open(clipped(kernels.iter().map(|kernel| kernel.launch.limit).max().unwrap_or(0)))
}

/// A load or a store that is neither atomic nor volatile.
pub fn is_plain(module: &Module, inst: InstId) -> bool {
    matches!(op_name(module, inst), "load" | "store")
        && matches!(
            module.insts[inst].operation.detail,
            Detail::Memory { volatile: false, atomic: false, .. }
        )
}

/// Whether nothing keeps the back end from moving two neighbours in a subject's list together.
fn may_merge(input: &Input, first: &Access, second: &Access) -> bool {
    let module = input.module;
    let orders = |inst: InstId| match module.insts[inst].operation.op {
        Op::Call => module.intrinsic(inst).is_none_or(|it| it.sync != Synchronisation::None),
        op => op == Op::Fence,
    };
    module.insts[first.inst].block == module.insts[second.inst].block
        && first.writes == second.writes
        && is_plain(module, first.inst)
        && is_plain(module, second.inst)
        && !(first.inst.0..second.inst.0).map(InstId).any(orders)
}
