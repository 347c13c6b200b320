//! Compares what two runs left in global memory.

use std::collections::BTreeSet;

use crate::program::{Program, Variable};
use crate::run::{Memory, PAGE};
use crate::scalar::Value;

/// How many of the bytes that a run wrote can be compared.
#[derive(Clone, Copy, Default)]
pub struct Written {
    pub comparable: u64,
    pub undefined: u64,
    pub addresses: u64,
}

pub fn byte(memory: &mut Memory, address: u64) -> Value {
    let at = memory.find_global(address);
    memory.global.load(at, 1)
}

pub fn written(memory: &mut Memory) -> Written {
    let mut written = Written::default();
    for page in Vec::from_iter(memory.written_pages()) {
        let start = memory.find_global(page);
        for at in (start..start + PAGE).filter(|&at| memory.global.is_written(at)) {
            match memory.global.load(at, 1) {
                Value { undefined: 0xff, .. } => written.undefined += 1,
                Value { address: true, .. } => written.addresses += 1,
                _ => written.comparable += 1,
            }
        }
    }
    written
}

/// Whether `after` is one of the values that `before` allows.
fn allows(before: Value, after: Value) -> bool {
    before.address || ((before.bits ^ after.bits) | after.undefined) & !before.undefined == 0
}

/// Whether AFTER may keep an internal variable in another form, or not at all.
fn is_reshaped(variable: &Variable, after: &Program) -> bool {
    let namesake = after.variable_ids.get(&variable.name).map(|&id| &after.variables[id as usize]);
    let shape = |variable: &Variable| (variable.size, variable.integer_bits);
    variable.is_internal && namesake.is_none_or(|namesake| shape(namesake) != shape(variable))
}

/// The reshaped variables that BEFORE wrote, and that a later launch can read.
pub fn hidden_variables(before: &Memory, after: &Memory) -> BTreeSet<u32> {
    let written = before.written_pages().filter_map(|page| before.variable_at(page));
    let hidden = written.filter(|variable| variable.is_read && is_reshaped(variable, after.program));
    hidden.map(|variable| before.program.variable_ids[&variable.name]).collect()
}

/// Makes both runs know a variable that either has at `address`, and says whether its bytes must agree.
fn share_variable(before: &mut Memory, after: &mut Memory, address: u64) -> bool {
    if let Some(variable) = after.variable_at(address)
        && before.address_of(&variable.name).is_none()
    {
        return false;
    }
    before.variable_at(address).is_none_or(|variable| {
        after.address_of(&variable.name);
        !is_reshaped(variable, after.program) && (variable.is_read || !variable.is_internal)
    })
}

/// Whether two runs of one module left the same byte.
pub fn is_steady(a: &mut Memory, b: &mut Memory, address: u64) -> bool {
    share_variable(a, b, address) && byte(a, address) == byte(b, address)
}

/// The addresses of the bytes that differ, in order.
pub fn differences(before: &mut Memory, after: &mut Memory) -> Vec<u64> {
    let mut pages = Vec::from_iter(before.written_pages().chain(after.written_pages()));
    pages.sort_unstable();
    pages.dedup();
    let mut differences = Vec::new();
    for page in pages {
        if !share_variable(before, after, page) {
            continue;
        }
        let (old, new) = (before.find_global(page), after.find_global(page));
        for word in (0..PAGE).step_by(8) {
            if before.global.load(old + word, 8) == after.global.load(new + word, 8) {
                continue;
            }
            let differs = |&offset: &usize| {
                (before.global.is_written(old + offset) || after.global.is_written(new + offset))
                    && !allows(before.global.load(old + offset, 1), after.global.load(new + offset, 1))
            };
            differences.extend((word..word + 8).filter(differs).map(|offset| page + offset as u64));
        }
    }
    differences
}
