//! What a kernel can reach, by its code alone.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use crate::program::{Callee, Constant, Input, Inputs, Op, Operand, Program, Site, space};

#[derive(Default)]
pub struct Reach {
    /// The instructions that visibly access LDS.
    pub sites: BTreeSet<Site>,
    /// The variables that it names, and those that it names without an indirect call.
    pub variables: BTreeSet<u32>,
    pub direct_variables: BTreeSet<u32>,
    /// The numbers that it compares with.
    pub compared: BTreeSet<u64>,
    inputs: Inputs,
    has_flat_access: bool,
    has_lds_pointer: bool,
    /// Whether it may write to global memory, or do what the interpreter does not know.
    pub may_write: bool,
    pub has_barrier: bool,
}

impl Reach {
    /// An indirect call may reach any function whose address is taken.
    pub fn of(program: &Program, kernel: usize) -> Reach {
        let (mut reach, mut seen) = (Reach::default(), FxHashSet::default());
        let calls_indirectly = reach.visit(program, vec![kernel as u32], &mut seen);
        reach.direct_variables = reach.variables.clone();
        if calls_indirectly {
            let taken = (0..).zip(&program.functions).filter(|(_, f)| f.address_taken && f.kernel.is_none());
            reach.visit(program, taken.map(|(id, _)| id).collect(), &mut seen);
        }
        reach
    }

    pub fn reads(&self, inputs: &[Input]) -> bool {
        inputs.iter().any(|input| self.inputs & input.bit() != 0)
    }

    /// Whether it accesses LDS visibly, or may do so through a flat pointer.
    pub fn may_access_lds(&self) -> bool {
        !self.sites.is_empty() || (self.has_flat_access && self.has_lds_pointer)
    }

    /// Follows direct calls, and says whether it met an indirect one.
    fn visit(&mut self, program: &Program, mut work: Vec<u32>, seen: &mut FxHashSet<u32>) -> bool {
        let mut calls_indirectly = false;
        while let Some(id) = work.pop() {
            if !seen.insert(id) {
                continue;
            }
            let function = &program.functions[id as usize];
            let accesses =
                (0..).zip(&function.instructions).filter(|(_, instruction)| instruction.accesses_lds);
            self.sites.extend(accesses.map(|(instruction, _)| Site { function: id, instruction }));
            self.variables.extend(&function.variables);
            self.may_write |= function.ops.is_empty();
            let number = |operand: &Operand| match *operand {
                Operand::Constant(slot) => {
                    match program.constants[function.constants[slot as usize] as usize] {
                        Constant::Bits(bits) => Some(bits),
                        _ => None,
                    }
                }
                Operand::Register(_) => None,
            };
            for op in &function.ops {
                match op {
                    Op::Call { callee: Callee::Direct(callee), .. } => work.push(*callee),
                    Op::Call { .. } => calls_indirectly = true,
                    Op::Input { input, .. } => self.inputs |= input.bit(),
                    Op::Pure { pure, args, .. } => {
                        self.has_lds_pointer |= pure.makes_lds_flat();
                        self.compared.extend(args.iter().filter(|_| pure.is_test()).filter_map(number));
                    }
                    Op::Branch { cases, .. } => self.compared.extend(cases.iter().map(|case| case.0)),
                    Op::Load { from, .. } => self.has_flat_access |= from.space == space::FLAT,
                    Op::Store { to, .. }
                    | Op::Update { at: to, .. }
                    | Op::CompareExchange { at: to, .. }
                    | Op::Copy { to, .. }
                    | Op::Fill { to, .. } => {
                        self.has_flat_access |= to.space == space::FLAT;
                        self.may_write |= ![space::LDS, space::PRIVATE].contains(&to.space);
                    }
                    Op::Unknown => self.may_write = true,
                    Op::Arrive => self.has_barrier = true,
                    _ => {}
                }
            }
            let is_lds = |&id: &u32| program.variables[id as usize].space == space::LDS;
            self.has_lds_pointer |= function.variables.iter().any(is_lds);
        }
        calls_indirectly
    }
}
