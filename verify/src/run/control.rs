//! Runs a wave: branches, calls and returns, with lanes that part and meet again.

use super::rows::{Mask, Row, Rows, lanes};
use super::{Goal, Machine, Stop};
use crate::observe::Use;
use crate::program::{Callee, Edge, Inputs, Op, Operand, WaveOp};
use crate::scalar::{Value, mask};

/// A wave that has polled memory this often lets the others run.
pub const POLLS_PER_TURN: u32 = 128;
/// The most that the registers and private memory of a group may take.
const MAX_STACK_BYTES: usize = 1 << 30;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pause {
    Barrier,
    Waiting,
    Ended,
}

/// A call of a function by some lanes of a wave.
#[derive(Default)]
pub struct Frame {
    pub function: u32,
    /// The next operation of the active lanes.
    pub next: u32,
    pub active: Mask,
    /// The other lanes and their next operations, latest first.
    parked: Vec<(u32, Mask)>,
    /// Lanes that have yet to make the current indirect call.
    calling: Mask,
    pub registers: usize,
    constants: usize,
    /// The caller's rows for the result.
    results: std::ops::Range<usize>,
    /// How many allocas the callers own.
    allocas: usize,
    /// The inputs that this function, a caller or one of the calls denies.
    pub denied: Inputs,
}

impl Frame {
    #[inline(always)]
    pub fn row<'r>(&self, registers: &'r Rows, constants: &'r Rows, operand: Operand) -> Row<'r> {
        match operand {
            Operand::Register(index) => registers.row(self.registers + index as usize),
            Operand::Constant(index) => constants.row(self.constants + index as usize),
        }
    }

    fn park(&mut self, next: u32, mask: Mask) {
        match self.parked.binary_search_by(|(other, _)| next.cmp(other)) {
            Ok(index) => self.parked[index].1 |= mask,
            Err(index) => self.parked.insert(index, (next, mask)),
        }
    }

    /// Continues with the lanes that are furthest behind, if any are left.
    fn resume(&mut self) -> bool {
        self.parked.pop().map(|parked| (self.next, self.active) = parked).is_some()
    }
}

impl Machine<'_, '_> {
    #[inline(always)]
    pub(super) fn row(&self, operand: Operand) -> Row<'_> {
        self.wave.frame.row(&self.wave.rows, self.constants, operand)
    }

    /// Writes the output to the active lanes of a register.
    #[inline]
    pub(super) fn finish(&mut self, register: u32) {
        let frame = &self.wave.frame;
        self.wave.rows.write(frame.registers + register as usize, &self.output, frame.active);
    }

    fn copy(&mut self, row: usize, from: Operand, mask: Mask) {
        self.output.copy(self.wave.frame.row(&self.wave.rows, self.constants, from));
        self.wave.rows.write(row, &self.output, mask);
    }

    pub(super) fn start_wave(&mut self, index: usize, arguments: &[Value]) -> Result<(), Stop> {
        let first = index * self.width;
        let active = mask((self.launch.items() - first).min(self.width) as u8);
        let wave = &mut self.wave;
        wave.first_item = first as u32;
        wave.rows.reset(self.width);
        wave.private.truncate(0);
        wave.allocas.clear();
        wave.callers.clear();
        wave.in_flight = Default::default();
        wave.frame = Frame { function: self.kernel, ..Frame::default() };
        self.wave.frame = self.new_frame(self.kernel, 0, active)?;
        for (&value, register) in arguments.iter().zip(0..self.kernel_function().parameter_registers) {
            self.output.fill(value);
            self.finish(register);
        }
        Ok(())
    }

    pub(super) fn run_wave(&mut self) -> Result<Pause, Stop> {
        self.wave.polls = 0;
        while self.wave.polls < POLLS_PER_TURN {
            let frame = &mut self.wave.frame;
            let op = &self.program.functions[frame.function as usize].ops[frame.next as usize];
            frame.next += 1;
            self.lane = frame.active.trailing_zeros() as usize;
            self.charge(1)?;
            match op {
                Op::Pure { pure, to, args } => self.compute(*pure, *to, args),
                Op::Input { input, to } => self.input(*input, *to)?,
                Op::Alloca { to, size, count } => self.alloca(*to, *size, *count)?,
                Op::Load { from, to, parts } => self.load(from, *to, parts)?,
                Op::Store { to, values } => self.store(to, values)?,
                Op::Update { at, to, update, values } => self.update(at, *to, *update, values)?,
                Op::CompareExchange { at, to, part, expected, new } => {
                    self.compare_exchange(at, *to, *part, [*expected, *new])?;
                }
                Op::Copy { to, from, length } => self.copy_bytes(to, from, *length)?,
                Op::Fill { to, byte, length } => self.fill_bytes(to, *byte, *length)?,
                Op::Lanes { .. } | Op::Wave { .. } | Op::DirectLoad(_) | Op::WaveBarrier
                    if self.setup.splits_waves =>
                {
                    return Err(Stop::Limit("whole waves"));
                }
                Op::Lanes { op, to, args } => self.cross_lane(*op, *to, args)?,
                Op::Wave { op: WaveOp::Multiply(product), to, args } => self.multiply(product, *to, args)?,
                Op::Wave { op: WaveOp::Transpose(transpose), to, args } => {
                    self.transpose(*transpose, *to, args)
                }
                Op::Wide(wide) => self.compute_wide(wide),
                Op::Opaque(opaque) => self.compute_opaque(opaque),
                Op::Assume(condition) => self.assume(*condition),
                Op::WaveBarrier => self.tell_at(|observer, origin| observer.wave_barrier(origin)),
                Op::Sleep => self.wave.polls += 1,
                Op::DirectLoad(load) => self.direct_load(load)?,
                Op::Fence { ordering, only } => self.fence(*ordering, *only),
                Op::Wait(counts) => self.wait(*counts),
                Op::Arrive => self.arrive(),
                Op::Barrier => return Ok(Pause::Barrier),
                Op::Branch { on, cases, default } => self.branch(*on, cases, default)?,
                Op::Call { callee, args, to, results, denied } => {
                    self.call(*callee, args, *to..to + results, *denied)?
                }
                Op::Return(values) => {
                    if !self.leave(values) {
                        return Ok(Pause::Ended);
                    }
                }
                Op::Trap => return Err(Stop::Trap),
                Op::Unknown => return Err(Stop::Unknown),
            }
        }
        Ok(Pause::Waiting)
    }

    #[inline]
    pub(super) fn charge(&mut self, steps: u64) -> Result<(), Stop> {
        self.record.steps = self.record.steps.saturating_add(steps);
        if self.record.steps > self.setup.steps { Err(Stop::Steps) } else { Ok(()) }
    }

    pub(super) fn charge_stack(&mut self, bytes: usize) -> Result<(), Stop> {
        self.stack_bytes = self.stack_bytes.saturating_add(bytes);
        if self.stack_bytes > MAX_STACK_BYTES { Err(Stop::Limit("stack")) } else { Ok(()) }
    }

    fn assume(&mut self, condition: Operand) {
        let row = self.row(condition);
        let broken = lanes(self.wave.frame.active & !row.marks.undefined).find(|&lane| row.bits[lane] == 0);
        if let Some(lane) = broken.filter(|_| self.record.false_assumption.is_none()) {
            self.record.false_assumption = Some(self.place(lane));
            self.doubt("assumes what is false");
        }
    }

    fn branch(&mut self, on: Operand, cases: &[(u64, Edge)], default: &Edge) -> Result<(), Stop> {
        let (mut rest, function, op) =
            (self.wave.frame.active, self.wave.frame.function, self.wave.frame.next - 1);
        if let Some(goal) = self.setup.goal.filter(|goal| (goal.function, goal.op) == (function, op)) {
            self.record.gap = Some(self.gap(on, cases, goal.edge as usize));
            return Err(Stop::Steps);
        }
        if self.observer.is_some() && !self.program.functions[function as usize].is_latch(op as usize) {
            self.tell_at(|observer, origin| observer.branch(origin, rest));
        }
        let undefined = self.row(on).marks.undefined & rest;
        if undefined != 0 {
            self.tell_undefined(undefined, Use::Branch);
            self.doubt("branches on an undefined value");
        }
        // An edge's moves write only its own lanes, so the other lanes still find their condition.
        for ((value, edge), index) in cases.iter().zip(0..) {
            let bits = self.row(on).bits.iter().enumerate();
            let taken = rest & bits.fold(0, |mask, (lane, bits)| mask | Mask::from(bits == value) << lane);
            self.take(edge, taken);
            rest &= !taken;
            self.record.edges.extend((taken != 0).then_some(Goal { function, op, edge: index }));
        }
        self.take(default, rest);
        if rest != 0 && !cases.is_empty() {
            self.record.edges.insert(Goal { function, op, edge: cases.len() as u32 });
        }
        self.wave.frame.resume();
        Ok(())
    }

    fn take(&mut self, edge: &Edge, mask: Mask) {
        if mask != 0 {
            for &(to, from) in &edge.moves {
                self.copy(self.wave.frame.registers + to as usize, from, mask);
            }
            self.wave.frame.park(edge.target, mask);
        }
    }

    fn call(
        &mut self,
        callee: Callee,
        args: &[Operand],
        to: std::ops::Range<u32>,
        denied: Inputs,
    ) -> Result<(), Stop> {
        let (id, active, later) = match callee {
            Callee::Direct(id) => (id, self.wave.frame.active, 0),
            Callee::Indirect(pointer) => self.next_target(pointer)?,
        };
        let caller = self.wave.frame.registers;
        let first = caller + self.program.functions[self.wave.frame.function as usize].registers as usize;
        let mut frame = self.new_frame(id, first, active)?;
        frame.denied |= self.wave.frame.denied | denied;
        frame.results = caller + to.start as usize..caller + to.end as usize;
        for index in 0..self.program.functions[id as usize].parameter_registers as usize {
            match args.get(index) {
                Some(&arg) => self.copy(first + index, arg, active),
                None => self.clear(first + index, active),
            }
        }
        self.wave.frame.calling = later;
        self.wave.frame.next -= u32::from(later != 0);
        self.wave.callers.push(std::mem::replace(&mut self.wave.frame, frame));
        Ok(())
    }

    fn clear(&mut self, row: usize, mask: Mask) {
        self.output.fill(Value { undefined: u64::MAX, ..Value::default() });
        self.wave.rows.write(row, &self.output, mask);
    }

    /// One target of an indirect call, the lanes that call it, and the lanes left for other targets.
    fn next_target(&mut self, pointer: Operand) -> Result<(u32, Mask, Mask), Stop> {
        let frame = &self.wave.frame;
        let callers = if frame.calling == 0 { frame.active } else { frame.calling };
        self.lane = callers.trailing_zeros() as usize;
        let pointers = self.row(pointer).bits;
        let alike =
            lanes(callers).filter(|&lane| pointers[lane] == pointers[self.lane]).map(|lane| 1 << lane).sum();
        let id = self.memory.function_at(pointers[self.lane]).ok_or(Stop::NoFunction)?;
        Ok((id, alike, callers & !alike))
    }

    fn new_frame(&mut self, id: u32, registers: usize, active: Mask) -> Result<Frame, Stop> {
        let function = &self.program.functions[id as usize];
        if function.ops.is_empty() {
            return Err(Stop::NoBody { function: id });
        }
        let end = registers + function.registers as usize;
        self.charge_stack(end.saturating_sub(self.wave.rows.len()) * self.width * size_of::<u64>())?;
        self.check_depth()?;
        self.wave.rows.reserve(end);
        let constants = self.constant_rows.get(&id).copied().unwrap_or_else(|| self.load_constants(id));
        let allocas = self.wave.allocas.len();
        Ok(Frame {
            function: id,
            active,
            registers,
            constants,
            allocas,
            denied: function.denied,
            ..Frame::default()
        })
    }

    /// A frame takes memory even if its function has no registers.
    fn check_depth(&self) -> Result<(), Stop> {
        if self.wave.callers.len() < 1 << 20 { Ok(()) } else { Err(Stop::Limit("stack")) }
    }

    fn load_constants(&mut self, id: u32) -> usize {
        let function = &self.program.functions[id as usize];
        let is_lowered = self.setup.reference.is_some() && self.kernel().lds_size.is_some();
        let loses_dynamic = is_lowered && id != self.kernel && function.dynamic_align.is_some();
        let first = self.constants.len();
        self.constants.reserve(first + function.constants.len());
        for (&constant, row) in function.constants.iter().zip(first..) {
            self.output.fill(self.memory.evaluate(constant, loses_dynamic));
            self.constants.write(row, &self.output, mask(self.width as u8));
        }
        self.constant_rows.insert(id, first);
        first
    }

    /// Returns from the function in the active lanes. The result says whether the wave goes on.
    fn leave(&mut self, values: &[Operand]) -> bool {
        let active = self.wave.frame.active;
        for (index, row) in self.wave.frame.results.clone().enumerate() {
            match values.get(index) {
                Some(&value) => self.copy(row, value, active),
                None => self.clear(row, active),
            }
        }
        let wave = &mut self.wave;
        if wave.frame.resume() {
            return true;
        }
        if let Some(&(start, _)) = wave.allocas.get(wave.frame.allocas) {
            self.stack_bytes -= wave.private.len() - start;
            wave.private.truncate(start);
            wave.allocas.truncate(wave.frame.allocas);
        }
        wave.callers.pop().map(|caller| wave.frame = caller).is_some()
    }
}
