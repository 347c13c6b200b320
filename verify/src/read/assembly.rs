//! Translates inline assembly that only waits, synchronises, or keeps the optimiser from moving code.

use super::body::Body;
use super::llvm::Value;
use crate::program::{Counts, Op};

/// Instructions that change no value and order no LDS access, by the start of their names.
const IDLE: [&str; 10] = [
    "s_nop",
    "v_nop",
    "s_setprio",
    "s_wait",
    "s_delay_alu",
    "s_dcache_",
    "buffer_wb",
    "buffer_inv",
    "buffer_gl",
    "global_inv",
];

/// The operands of a piece of assembly, numbered as its text numbers them.
struct Operands<'v> {
    outputs: usize,
    inputs: &'v [Value],
}

impl Operands<'_> {
    /// A literal, or `$N` for an input that is a number.
    fn number(&self, text: &str) -> Option<u32> {
        let text = text.trim();
        if let Some(reference) = text.strip_prefix('$') {
            let index = reference.trim_matches(['{', '}']).split(':').next()?.parse::<usize>().ok()?;
            return Some(self.inputs.get(index.checked_sub(self.outputs)?)?.number()? as u32);
        }
        match text.strip_prefix("0x") {
            Some(digits) => u32::from_str_radix(digits, 16).ok(),
            None => text.parse::<i32>().ok().map(i32::cast_unsigned),
        }
    }

    /// The operand of `s_waitcnt`: a number, or counters such as `vmcnt(2) & lgkmcnt(0)`.
    fn counts(&self, text: &str) -> Option<Counts> {
        if let Some(packed) = self.number(text) {
            return Some(Counts::Packed(packed));
        }
        let (mut loads, mut lds) = (None, None);
        for counter in text.split_terminator(')') {
            let (name, count) = counter.split_once('(')?;
            match name.trim_matches([' ', '\t', '&', ',']) {
                "vmcnt" => loads = Some(self.number(count)?),
                "lgkmcnt" => lds = Some(self.number(count)?),
                _ => {}
            }
        }
        Some(Counts::Named { loads, lds })
    }
}

impl Body<'_, '_> {
    pub fn assembly(&mut self, call: Value, args: &[Value]) -> Option<()> {
        let (text, constraints) = call.callee().assembly();
        let constraints = Vec::from_iter(constraints.split(',').filter(|c| !c.starts_with('~')));
        let outputs = constraints.iter().take_while(|constraint| constraint.starts_with('=')).count();
        let operands = Operands { outputs, inputs: args };
        for line in text.to_lowercase().lines() {
            let statement = line.split(';').next()?.split("//").next()?.trim();
            let (name, rest) = statement.split_once([' ', '\t']).unwrap_or((statement, ""));
            self.statement(name, rest, &operands)?;
        }
        if self.result(call)?.is_empty() {
            return Some(());
        }
        // Nothing above computes a value, so each output must be an input that is tied to it.
        let tied = |output: usize| {
            args.get(constraints[outputs..].iter().position(|input| input.parse() == Ok(output))?).copied()
        };
        let scalars = self.flatten(&(0..outputs).map(tied).collect::<Option<Vec<_>>>()?)?;
        self.copy(call, &scalars)
    }

    fn statement(&mut self, name: &str, rest: &str, operands: &Operands) -> Option<()> {
        let number = operands.number(rest.trim_start().trim_start_matches("null,"));
        let counts = match name {
            "" => return Some(()),
            "s_barrier" => return self.barrier(),
            "s_barrier_signal" if number == Some(u32::MAX) => return self.emit(Op::Arrive),
            "s_barrier_wait" if matches!(number, Some(0xffff | u32::MAX)) => return self.emit(Op::Barrier),
            "s_sleep" => return self.emit(Op::Sleep),
            "s_waitcnt" => operands.counts(rest)?,
            "s_wait_dscnt" | "s_waitcnt_lgkmcnt" => Counts::Named { loads: None, lds: Some(number?) },
            "s_wait_loadcnt" | "s_waitcnt_vmcnt" => Counts::Named { loads: Some(number?), lds: None },
            "s_wait_loadcnt_dscnt" | "s_wait_storecnt_dscnt" => {
                Counts::Named { loads: None, lds: Some(number? & 0x3f) }
            }
            "s_wait_asynccnt" => Counts::Async(number?),
            _ => return IDLE.iter().any(|start| name.starts_with(start)).then_some(()),
        };
        self.emit(Op::Wait(counts))
    }
}
