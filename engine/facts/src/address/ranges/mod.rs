//! The values that an integer can have at a place.

pub(crate) mod guards;
mod interval;

pub(crate) use interval::Interval;

use crate::Facts;
use crate::address::low_bits::{step_or_start, trailing_zeros};
use crate::calls::{Callee, callee};
use crate::integers::no_wrap;
use crate::locals::{Locals, Term};
use crate::query::{arguments, terminator};
use crate::values::Node;
use guards::Guard;
use lds_model::intrinsics::Meaning;
use lds_model::ir::{Op, Operation, Predicate, Role, Value};
use lds_model::{BlockId, FunctionId, InstId};
use smallvec::SmallVec;

/// One question may take so many steps, nested so deep.
const STEPS: u32 = 256;
const MAX_DEPTH: u32 = 32;
/// Calls of larger functions, and phis with more inputs, are not looked into.
const SMALL_FUNCTION: usize = 128;
const MAX_INPUTS: usize = 16;
/// The most work-items that a work-group can have.
const MAX_GROUP_SIZE: u32 = 1024;

/// Answers questions about the integers of one function.
pub(crate) struct Ranges<'f, 'm> {
    facts: &'f Facts<'m>,
    /// The function asked about, whose kernels bound the work-item's id.
    outermost: FunctionId,
    /// The function being looked into, and what is known of its arguments.
    function: FunctionId,
    locals: &'f Locals,
    arguments: Vec<Option<Interval>>,
    /// What is supposed of loop counters while it is being proved.
    assumed: Vec<(Term, Interval)>,
    steps: u32,
    depth: u32,
}

impl<'f, 'm> Ranges<'f, 'm> {
    pub fn new(facts: &'f Facts<'m>, function: FunctionId) -> Self {
        let locals = facts.locals(function);
        Self {
            facts,
            outermost: function,
            function,
            locals,
            arguments: Vec::new(),
            assumed: Vec::new(),
            steps: 0,
            depth: 0,
        }
    }

    /// The range of `value`, an integer of `bits` bits, where `guards` hold.
    pub fn ask(&mut self, value: Value, bits: u32, guards: &[Guard]) -> Interval {
        self.ask_term(self.locals.resolve(value), bits, guards)
    }

    pub fn ask_term(&mut self, term: Term, bits: u32, guards: &[Guard]) -> Interval {
        self.steps = STEPS;
        Some(self.of(term, bits, guards)).filter(|range| !range.is_empty()).unwrap_or(Interval::full(bits))
    }

    /// The width of `value`, if it is an integer of at most 64 bits.
    pub fn bits(&self, value: Value) -> Option<u32> {
        let module = self.facts.module;
        module.types.bits(module.type_of(value)?).filter(|&bits| bits <= 64)
    }

    fn of_value(&mut self, value: Value, bits: u32, guards: &[Guard]) -> Interval {
        self.of(self.locals.resolve(value), bits, guards)
    }

    fn of(&mut self, term: Term, bits: u32, guards: &[Guard]) -> Interval {
        if let Some(integer) = self.integer(term) {
            return Interval::point(integer);
        } else if self.steps == 0 || self.depth == MAX_DEPTH {
            return Interval::full(bits);
        }
        (self.steps, self.depth) = (self.steps - 1, self.depth + 1);
        let mut range = self.defined(term, bits, guards).unwrap_or(Interval::full(bits));
        let identity = |term| self.facts.identity(Node::of(self.function, term));
        let own = guards.first().map(|_| identity(term));
        let telling: SmallVec<[_; 4]> =
            guards.iter().filter(|guard| Some(identity(guard.left)) == own).collect();
        // The farthest come first, as `!=` only tells something about a range that is already narrow.
        for guard in telling.into_iter().rev() {
            let narrowed = range.satisfying(guard.predicate, self.of(guard.right, bits, &[]));
            range = if narrowed.max < range.max { self.rounded(term, narrowed) } else { narrowed };
        }
        self.depth -= 1;
        range
    }

    /// Lowers the end of `range` to a value that has the low zero bits of `term`.
    fn rounded(&self, term: Term, range: Interval) -> Interval {
        let module = self.facts.module;
        let of_input = |&(_, input): &(BlockId, Term)| {
            let Term::Value(value) = input else { return 0 };
            trailing_zeros(module, step_or_start(module, value, |it| self.locals.resolve(it) == term))
        };
        let zeros = match term {
            Term::Value(value) => trailing_zeros(module, value),
            Term::Merge(merge) if self.locals.merges[merge].inputs.len() <= MAX_INPUTS => {
                self.locals.merges[merge].inputs.iter().map(of_input).min().unwrap_or(0)
            }
            _ => 0,
        };
        Interval::new(range.min, range.max - range.max.rem_euclid(1 << zeros))
    }

    fn integer(&self, term: Term) -> Option<i64> {
        if let Term::Value(value) = term { self.facts.module.integer(value) } else { None }
    }

    /// The range that follows from how `term` is computed.
    fn defined(&mut self, term: Term, bits: u32, guards: &[Guard]) -> Option<Interval> {
        let module = self.facts.module;
        if let Some(&(_, range)) = self.assumed.iter().rfind(|(assumed, _)| *assumed == term) {
            return Some(range);
        } else if let Some(incoming) = self.locals.incoming(module, term) {
            return (incoming.len() <= MAX_INPUTS).then(|| self.phi(term, bits, &incoming)).flatten();
        }
        let inst = match term {
            Term::Value(Value::Argument(_, index)) => {
                return self
                    .arguments
                    .get(index as usize)
                    .copied()
                    .unwrap_or_else(|| self.passed(index, bits));
            }
            Term::Value(Value::Inst(inst)) => inst,
            _ => return None,
        };
        let operation = &module.insts[inst].operation;
        let range = match (operation.op, &operation.operands[..]) {
            (Op::Call, _) => self.call(inst, bits, guards)?,
            (Op::SExt | Op::Trunc, &[source]) => self.of_value(source, self.bits(source)?, guards),
            (Op::ZExt, &[source]) => {
                self.of_value(source, self.bits(source)?, guards).unsigned(self.bits(source)?)
            }
            (Op::Select, &[_, yes, no]) => {
                self.of_value(yes, bits, guards).join(self.of_value(no, bits, guards))
            }
            (_, &[a, b]) if self.bits(a) == Some(bits) => self.binary(operation, [a, b], bits, guards)?,
            _ => return None,
        };
        range.within(Interval::full(bits)).then_some(range)
    }

    /// The range of all that is passed for a parameter, if the function's calls are known.
    fn passed(&mut self, index: u32, bits: u32) -> Option<Interval> {
        let (facts, mut range) = (self.facts, Interval::EMPTY);
        for &call in facts.known_calls(self.function).filter(|calls| calls.len() <= MAX_INPUTS)? {
            let steps = self.steps.checked_sub(1)?;
            let mut caller =
                Self { steps, depth: self.depth, ..Self::new(facts, facts.module.function_of(call)) };
            let passed = facts.module.insts[call].operation.operands[index as usize];
            range = range.join(caller.of_value(passed, bits, &guards::at(facts, call)));
            self.steps = caller.steps;
        }
        Some(range)
    }

    fn binary(
        &mut self,
        operation: &Operation,
        [a, b]: [Value; 2],
        bits: u32,
        guards: &[Guard],
    ) -> Option<Interval> {
        // A mask or a divisor is on the right, and is worth the last steps.
        let (b, a) = (self.of_value(b, bits, guards), self.of_value(a, bits, guards));
        if a.is_empty() || b.is_empty() {
            return Some(Interval::EMPTY);
        }
        let range = a.apply(operation.op, b, bits)?;
        Some(if no_wrap(operation).0 { range.meet(Interval::full(bits)) } else { range })
    }

    fn phi(&mut self, phi: Term, bits: u32, incoming: &[(BlockId, Term)]) -> Option<Interval> {
        let block = self.locals.block(self.facts.module, self.locals.slot(phi)?);
        let flow = self.facts.flow(self.facts.module.blocks[block].function);
        let (mut start, mut repeats) = (Interval::EMPTY, Vec::new());
        for &(from, input) in incoming {
            self.steps = self.steps.checked_sub(1)?;
            let guards = guards::on_edge(self.facts, from, block);
            if flow.dominates(block, from) {
                repeats.push((input, guards));
            } else if self.can_hold(&guards) {
                start = start.join(self.of(input, bits, &guards));
            }
        }
        if repeats.is_empty() || start.is_empty() {
            return Some(start);
        }
        let range = self.counted(phi, start, &repeats).or_else(|| self.induce(phi, bits, start, &repeats))?;
        Some(self.rounded(phi, range))
    }

    /// The range of a counter that goes in constant steps until it equals a constant.
    fn counted(&self, phi: Term, start: Interval, repeats: &[(Term, Vec<Guard>)]) -> Option<Interval> {
        let [(next @ Term::Value(value), guards)] = repeats else { return None };
        let Value::Inst(inst) = *value else { return None };
        let (function, bits) = (self.facts.module.function_of(inst), self.bits(*value)?);
        let step = i128::from(self.facts.step(function, phi, *next, bits).filter(|&step| step != 0)?);
        let last = guards.iter().filter(|guard| guard.predicate == Predicate::Ne).find_map(|guard| {
            let end = i128::from(self.integer(guard.right)?);
            if guard.left == *next { Some(end - step) } else { (guard.left == phi).then_some(end) }
        })?;
        let is_hit = |first: i128| (last - first) % step == 0 && (last - first) / step >= 0;
        let are_all_hit =
            (step.abs() == 1 || start.single().is_some()) && is_hit(start.min) && is_hit(start.max);
        let range = start.join(Interval::point(last));
        (are_all_hit && range.within(Interval::full(bits))).then_some(range)
    }

    /// Supposes that a counter only rises, or only falls, and checks that a round of the loop keeps that true.
    fn induce(
        &mut self,
        phi: Term,
        bits: u32,
        start: Interval,
        repeats: &[(Term, Vec<Guard>)],
    ) -> Option<Interval> {
        let full = Interval::full(bits);
        let mut round = |assumed| {
            self.assumed.push((phi, assumed));
            let range = repeats
                .iter()
                .fold(start, |range, (input, guards)| range.join(self.of(*input, bits, guards)));
            self.assumed.pop();
            range
        };
        let bounded = round(full);
        let guesses = [Interval::new(start.min, bounded.max), Interval::new(bounded.min, start.max)];
        guesses
            .into_iter()
            .find_map(|guess| Some(round(guess)).filter(|range| range.within(guess)))
            .or(Some(bounded))
    }

    /// Whether the known arguments let all of `guards` hold.
    fn can_hold(&self, guards: &[Guard]) -> bool {
        guards.iter().all(|guard| match (guard.left, self.integer(guard.right)) {
            (Term::Value(Value::Argument(_, index)), Some(right)) => {
                let argument = self.arguments.get(index as usize).copied().flatten();
                argument.is_none_or(|argument| {
                    !argument.satisfying(guard.predicate, Interval::point(right)).is_empty()
                })
            }
            _ => true,
        })
    }

    fn call(&mut self, inst: InstId, bits: u32, guards: &[Guard]) -> Option<Interval> {
        let module = self.facts.module;
        let passed = arguments(&module.insts[inst].operation);
        if let Some(Callee::Named { function, replaceable: false }) = callee(module, inst) {
            return self.result(function, passed, bits, guards);
        }
        let (pick, signed): (fn(i128, i128) -> i128, _) = match module.meaning(inst)? {
            Meaning::WorkItemId(axis) => {
                return Some(Interval::new(0, i128::from(self.facts.group_bounds(self.outermost)[axis]) - 1));
            }
            Meaning::Minimum { signed } => (i128::min, signed),
            Meaning::Maximum { signed } => (i128::max, signed),
            _ => return None,
        };
        let [a, b] = [passed[0], passed[1]].map(|value| self.of_value(value, bits, guards));
        let [a, b] = [a, b].map(|range| if signed { range } else { range.unsigned(bits) });
        Some(Interval::new(pick(a.min, b.min), pick(a.max, b.max)))
    }

    /// The range of a small function's result. At `-O0`, `threadIdx.x` is three calls deep.
    fn result(&mut self, id: FunctionId, passed: &[Value], bits: u32, guards: &[Guard]) -> Option<Interval> {
        let (module, function) = (self.facts.module, &self.facts.module.functions[id]);
        let fits = passed.iter().map(|&value| module.type_of(value)).eq(function
            .parameters
            .iter()
            .copied()
            .map(Some));
        let returns = module.types.bits(crate::query::result_type(module, id)?);
        if function.insts.len() > SMALL_FUNCTION || !fits || returns != Some(bits) {
            return None;
        }
        let arguments =
            passed.iter().map(|&value| Some(self.of_value(value, self.bits(value)?, guards))).collect();
        let mut inner =
            Self { function: id, locals: self.facts.locals(id), arguments, assumed: Vec::new(), ..*self };
        let mut range = Interval::EMPTY;
        for block in function.blocks.clone().map(BlockId) {
            let end = &module.insts[terminator(module, block)].operation;
            if let (Op::Ret, &[result]) = (end.op, &end.operands[..]) {
                let guards = guards::in_block(self.facts, block);
                range = if inner.can_hold(&guards) {
                    range.join(inner.of_value(result, bits, &guards))
                } else {
                    range
                };
            }
        }
        self.steps = inner.steps;
        Some(range)
    }
}

impl Facts<'_> {
    /// The shape of the kernel's work-groups, if it is required or promised.
    pub(crate) fn fixed_shape(&self, kernel: FunctionId) -> Option<[u32; 3]> {
        let promised = self.module.launches.get(&kernel).filter(|launch| launch.is_promised);
        self.module.functions[kernel].group_shape.or(promised.and_then(|launch| launch.group_shape))
    }

    /// The most work-items that the kernel's launch bounds allow.
    pub(crate) fn most_items(&self, kernel: FunctionId) -> u32 {
        let sizes = self.module.functions[kernel].attribute("amdgpu-flat-work-group-size");
        let sizes = sizes.and_then(|sizes| sizes.split_once(','));
        let sizes = sizes.and_then(|(min, max)| Some(min.trim().parse().ok()?..=max.trim().parse().ok()?));
        // The back end ignores a range that it cannot meet.
        let sizes = sizes.filter(|sizes| !sizes.is_empty() && *sizes.start() > 0);
        sizes.map_or(MAX_GROUP_SIZE, |sizes| MAX_GROUP_SIZE.min(*sizes.end()))
    }

    /// The most work-items along each axis, in any kernel that reaches `id`.
    pub(crate) fn group_bounds(&self, id: FunctionId) -> [u32; 3] {
        **self.group_bounds[id.index()].get_or_init(|| {
            let function = &self.module.functions[id];
            if function.role == Role::Kernel {
                let flat = self.most_items(id);
                return Box::new(
                    self.fixed_shape(id).unwrap_or([flat; 3]).map(|size| size.clamp(1, MAX_GROUP_SIZE)),
                );
            }
            let kernels = self.reachers(id).iter().map(|&kernel| self.group_bounds(kernel));
            Box::new(
                kernels
                    .reduce(|a, b| [0, 1, 2].map(|axis| a[axis].max(b[axis])))
                    .unwrap_or([MAX_GROUP_SIZE; 3]),
            )
        })
    }
}
