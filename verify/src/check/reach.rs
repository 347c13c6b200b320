//! The LDS accesses that a kernel can reach.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use crate::program::{Callee, Op, Program, Site};

/// The instructions that visibly access LDS. An indirect call may reach any function whose address is taken.
pub fn lds_accesses(program: &Program, kernel: usize) -> BTreeSet<Site> {
    let mut sites = BTreeSet::new();
    let mut seen = FxHashSet::default();
    let mut work = vec![kernel as u32];
    let mut taken =
        (0..).zip(&program.functions).filter(|(_, f)| f.address_taken && f.kernel.is_none()).map(|f| f.0);
    while let Some(id) = work.pop() {
        if !seen.insert(id) {
            continue;
        }
        let function = &program.functions[id as usize];
        let accesses = (0..).zip(&function.instructions).filter(|(_, instruction)| instruction.accesses_lds);
        sites.extend(accesses.map(|(instruction, _)| Site { function: id, instruction }));
        for op in &function.ops {
            match op {
                Op::Call { callee: Callee::Direct(callee), .. } => work.push(*callee),
                Op::Call { .. } => work.extend(&mut taken),
                _ => {}
            }
        }
    }
    sites
}
