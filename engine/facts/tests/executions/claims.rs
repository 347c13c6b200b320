//! Holds each proof to what a run did. Each function returns how many claims it checked.

use crate::record::Record;
use lds_facts::Facts;

/// Every access is traced, and its offset has the bits that are known of it.
pub fn offsets(facts: &Facts, record: &Record) -> usize {
    let mut checked = 0;
    for (touch, object, start) in record.in_lds().filter(|it| facts.traced(it.1).escape.is_none()) {
        let mut accesses = facts.traced(object).list.iter();
        let access =
            accesses.find(|it| it.inst == touch.inst && it.writes == touch.writes).expect("not traced");
        let pointer = facts.module.insts[touch.inst].operation.operands[access.operand as usize];
        let known = facts.known_offset(pointer);
        for &(_, address) in &touch.lanes {
            assert!(known.allows(address - start), "{:?} at {}: {known:?}", touch.inst, address - start);
            checked += 1;
        }
    }
    checked
}
