//! Translates a function's blocks and edges, and hands out its registers.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::constants::{Constants, ZERO};
use super::llvm::{Block, LLVMOpcode::*, Layout, Value};
use super::order::{Position, order};
use super::sync;
use crate::program::{Access, ConstantId, Edge, Function, Instruction, Op, Operand, space};
use crate::scalar::{Kind, Pure};

/// Stands for an operand that an operation lacks. It is every function's first constant, 0.
pub const NONE: Operand = Operand::Constant(0);

/// What a function's translation needs to know of its module.
pub struct Surroundings {
    pub function_ids: FxHashMap<Value, u32>,
    pub has_direct_loads: bool,
}

pub struct Body<'a, 'l> {
    pub layout: &'l Layout,
    pub constants: &'a mut Constants<'l>,
    pub surroundings: &'a Surroundings,
    function: Function,
    registers: FxHashMap<Value, Range<u32>>,
    constant_slots: FxHashMap<ConstantId, u32>,
    blocks: Vec<Block>,
    successors: Vec<Vec<usize>>,
    phis: Vec<Vec<Value>>,
    /// Pointers that are computed from an LDS pointer.
    lds_pointers: FxHashSet<Value>,
    /// The instruction being translated.
    origin: u32,
}

impl<'a, 'l> Body<'a, 'l> {
    /// `printed` is the function's text.
    pub fn translate(
        function: Value,
        printed: &str,
        constants: &'a mut Constants<'l>,
        surroundings: &'a Surroundings,
    ) -> Function {
        let blocks = function.blocks();
        let numbers: FxHashMap<Block, usize> = blocks.iter().copied().zip(0..).collect();
        let is_phi = |value: &Value| value.opcode() == Some(LLVMPHI);
        let mut body = Body {
            layout: constants.layout,
            constants,
            surroundings,
            function: Function::default(),
            registers: FxHashMap::default(),
            constant_slots: FxHashMap::default(),
            successors: blocks
                .iter()
                .map(|b| b.successors().iter().map(|to| numbers[to]).collect())
                .collect(),
            phis: blocks.iter().map(|b| b.instructions().into_iter().take_while(is_phi).collect()).collect(),
            blocks,
            lds_pointers: FxHashSet::default(),
            origin: 0,
        };
        body.constant(ZERO);
        body.parameters(function);
        let firsts = body.describe(printed);
        body.code(&firsts);
        body.function
    }

    fn parameters(&mut self, function: Value) {
        let parameters = function.parameters();
        if parameters.iter().filter(|&&parameter| self.result(parameter).is_none()).count() > 0 {
            self.emit(Op::Unknown);
        }
        self.function.parameter_registers = self.function.registers;
        for (parameter, index) in parameters.into_iter().zip(0..) {
            let Some(pointee) = function.parameter_pointee(index, "byval") else { continue };
            let Some(from) = self.access(parameter, 1) else { continue };
            let (to, size) = (self.fresh(1), self.layout.size(pointee));
            let (count, length) = (self.number(1), self.number(size));
            self.emit(Op::Alloca { to, size, count });
            self.emit(Op::Copy { to: Access { pointer: Operand::Register(to), ..from }, from, length });
            self.registers.insert(parameter, to..to + 1);
        }
    }

    /// Records each instruction's text, and returns the number of each block's first instruction.
    fn describe(&mut self, printed: &str) -> Vec<u32> {
        let lines =
            printed.lines().take_while(|&line| line != "}").filter_map(|line| line.strip_prefix("  "));
        let mut lines = lines.filter(|line| !line.starts_with([' ', ']']));
        let (instructions, needs_scopes) =
            (&mut self.function.instructions, self.surroundings.has_direct_loads);
        let describe_block = |block: &Block| {
            let first = instructions.len() as u32;
            instructions.extend(block.instructions().into_iter().map(|value| {
                let line = lines.next().unwrap_or_default();
                let text = line.split_once(", !").map_or(line, |(text, _)| text);
                let scopes = needs_scopes.then(|| sync::scopes(value)).flatten();
                Instruction {
                    text: text.into(),
                    source: value.source().map(Box::new),
                    call: value.inlined_call().map(Box::new),
                    accesses_lds: false,
                    scopes,
                }
            }));
            first
        };
        self.blocks.iter().map(describe_block).collect()
    }

    fn code(&mut self, firsts: &[u32]) {
        let mut starts = vec![0; self.blocks.len()];
        let mut latches = starts.clone();
        for position in order(&self.successors) {
            let here = self.function.ops.len() as u32;
            match position {
                Position::Block(block) => {
                    starts[block] = here;
                    self.block(block, firsts[block]);
                }
                Position::Latch(header) => {
                    latches[header] = here;
                    let default = Edge { target: header as u32, moves: Box::default() };
                    self.emit(Op::Branch { on: NONE, cases: Box::default(), default });
                }
            }
        }
        // Edges still name blocks. One that goes back passes through its loop's latch.
        for (op, here) in self.function.ops.iter_mut().zip(0..) {
            let Op::Branch { cases, default, .. } = op else { continue };
            for edge in cases.iter_mut().map(|(_, edge)| edge).chain([default]) {
                let (start, latch) = (starts[edge.target as usize], latches[edge.target as usize]);
                edge.target = if start <= here && here < latch { latch } else { start };
            }
        }
    }

    fn block(&mut self, block: usize, first: u32) {
        for (value, origin) in self.blocks[block].instructions().into_iter().zip(first..) {
            self.origin = origin;
            let translated = match value.opcode() {
                Some(LLVMBr | LLVMSwitch) => self.branch(value, block),
                Some(opcode) => self.instruction(value, opcode),
                None => None,
            };
            if translated.is_none() {
                self.emit(Op::Unknown);
            }
        }
    }

    fn branch(&mut self, branch: Value, block: usize) -> Option<()> {
        let targets = self.successors[block].clone();
        let mut edges: Vec<Edge> = targets.iter().map(|&to| self.edge(block, to)).collect::<Option<_>>()?;
        let is_switch = branch.opcode() == Some(LLVMSwitch);
        let default = edges.remove(0);
        let on = if edges.is_empty() { NONE } else { self.single(branch.operand(0))? };
        let value = |index| if is_switch { Some(branch.case_value(index).number()? as u64) } else { Some(0) };
        let cases =
            edges.into_iter().zip(1..).map(|(edge, i)| Some((value(i)?, edge))).collect::<Option<_>>()?;
        self.emit(Op::Branch { on, cases, default })
    }

    fn edge(&mut self, from: usize, to: usize) -> Option<Edge> {
        let mut moves = Vec::new();
        for phi in self.phis[to].clone() {
            moves.extend(self.result(phi)?.zip(self.operands(phi.incoming(self.blocks[from])?)?));
        }
        // Phis take their values at once, so one that another phi reads is saved first.
        let written: FxHashSet<u32> = moves.iter().map(|&(to, _)| to).collect();
        let mut saves = Vec::new();
        for (_, source) in &mut moves {
            if matches!(*source, Operand::Register(register) if written.contains(&register)) {
                let saved = self.fresh(1);
                saves.push((saved, std::mem::replace(source, Operand::Register(saved))));
            }
        }
        Some(Edge { target: to as u32, moves: [saves, moves].concat().into() })
    }

    /// Appends an operation. It returns `Some`, so that a translation can end with it.
    pub fn emit(&mut self, op: Op) -> Option<()> {
        self.function.ops.push(op);
        self.function.origins.push(self.origin);
        Some(())
    }

    pub fn assign(&mut self, to: u32, pure: Pure, args: &[Operand]) -> Option<()> {
        let args = std::array::from_fn(|index| args.get(index).copied().unwrap_or(NONE));
        self.emit(Op::Pure { pure, to, args })
    }

    /// Computes an intermediate value.
    pub fn compute(&mut self, pure: Pure, args: &[Operand]) -> Operand {
        let to = self.fresh(1);
        self.assign(to, pure, args);
        Operand::Register(to)
    }

    /// Makes `scalars` the result of an instruction.
    pub fn copy(&mut self, value: Value, scalars: &[Operand]) -> Option<()> {
        let registers = self.result(value).filter(|registers| registers.len() == scalars.len())?;
        registers
            .zip(scalars)
            .try_for_each(|(to, &from)| self.assign(to, Pure::new(Kind::Copy, 64, 64), &[from]))
    }

    pub fn fresh(&mut self, count: u32) -> u32 {
        self.function.registers += count;
        self.function.registers - count
    }

    /// The registers of a parameter or an instruction.
    pub fn result(&mut self, value: Value) -> Option<Range<u32>> {
        if !self.registers.contains_key(&value) {
            let count = self.layout.parts(value.ty())?.len() as u32;
            let first = self.fresh(count);
            self.registers.insert(value, first..first + count);
        }
        self.registers.get(&value).cloned()
    }

    pub fn constant(&mut self, id: ConstantId) -> Operand {
        Operand::Constant(*self.constant_slots.entry(id).or_insert_with(|| {
            self.function.constants.push(id);
            self.function.constants.len() as u32 - 1
        }))
    }

    pub fn number(&mut self, bits: u64) -> Operand {
        let id = self.constants.number(bits);
        self.constant(id)
    }

    pub fn operands(&mut self, value: Value) -> Option<Vec<Operand>> {
        if value.is_constant() {
            return Some(self.constants.scalars(value)?.iter().map(|&id| self.constant(id)).collect());
        }
        Some(self.result(value)?.map(Operand::Register).collect())
    }

    pub fn flatten(&mut self, values: &[Value]) -> Option<Vec<Operand>> {
        Some(values.iter().map(|&value| self.operands(value)).collect::<Option<Vec<_>>>()?.concat())
    }

    pub fn single(&mut self, value: Value) -> Option<Operand> {
        self.operands(value).filter(|scalars| scalars.len() == 1)?.pop()
    }

    /// Notes that `value` points to LDS if `base` does.
    pub fn derive(&mut self, value: Value, base: Value) {
        if self.points_to_lds(base) {
            self.lds_pointers.insert(value);
        }
    }

    fn points_to_lds(&self, mut pointer: Value) -> bool {
        while pointer.is_constant() && matches!(pointer.opcode(), Some(LLVMGetElementPtr | LLVMAddrSpaceCast))
        {
            pointer = pointer.operand(0);
        }
        pointer.ty().space() == Some(space::LDS) || self.lds_pointers.contains(&pointer)
    }

    pub fn access(&mut self, pointer: Value, align: u32) -> Option<Access> {
        let space = pointer.ty().space().filter(|&space| space != space::REGION)?;
        let is_lds = self.points_to_lds(pointer);
        if let Some(instruction) = self.function.instructions.get_mut(self.origin as usize) {
            instruction.accesses_lds |= is_lds;
        }
        Some(Access::plain(self.single(pointer)?, space, align))
    }
}
