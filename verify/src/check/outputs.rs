//! Compares what two runs left in global memory.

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

/// Makes both runs know a variable that either has at `address`. It fails if one module lacks it.
fn share_variable(a: &mut Memory, b: &mut Memory, address: u64) -> bool {
    match (a.variable_at(address), b.variable_at(address)) {
        (Some(variable), None) => b.address_of(&variable.name).is_some(),
        (None, Some(variable)) => a.address_of(&variable.name).is_some(),
        _ => true,
    }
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
        // A variable that one module lacks is internal, so the host cannot see it.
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
