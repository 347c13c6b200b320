//! The ways in which each file is imported.

use super::Findings;
use crate::imports::Program;
use crate::limits;
use crate::problem::{Code, Problem};
use crate::syntax::{Import, ItemKind};
use std::collections::BTreeSet;

/// An `import` with a `where`: its module, and its index among that module's items.
pub type Narrowing = (usize, usize);

/// The narrowings along one chain of imports.
pub type Way = BTreeSet<Narrowing>;

/// The import that `narrowing` stands for.
pub fn import(program: &Program, (module, index): Narrowing) -> &Import {
    match &*program.modules[module].tree.items[index].node {
        ItemKind::Import(import) => import,
        _ => unreachable!("a module lists only its imports"),
    }
}

/// Adds a way, and keeps only those that allow more than any other.
pub fn add_way(ways: &mut Vec<Way>, way: Way) {
    if !ways.iter().any(|wider| wider.is_subset(&way)) {
        ways.retain(|narrower| !way.is_subset(narrower));
        ways.push(way);
    }
}

/// How a module is reached from the roots.
#[derive(Clone, Default)]
pub struct Reach {
    pub ways: Vec<Way>,
    /// Every narrowing on any way to it, needed or not.
    pub narrowings: BTreeSet<Narrowing>,
}

/// How each module is reached.
pub fn reaches(program: &Program, findings: &mut Findings) -> Vec<Reach> {
    let mut reaches = vec![Reach::default(); program.modules.len()];
    for &id in program.order.iter().rev() {
        if program.modules[id].is_root || program.prelude == Some(id) {
            add_way(&mut reaches[id].ways, Way::new());
        }
        let Reach { ways, narrowings } = reaches[id].clone();
        for &(index, target) in &program.modules[id].imports {
            let import = import(program, (id, index));
            let own = (!import.conditions.is_empty()).then_some((id, index));
            let reach = &mut reaches[target];
            reach.narrowings.extend(narrowings.iter().copied().chain(own));
            for way in &ways {
                add_way(&mut reach.ways, way.iter().copied().chain(own).collect());
            }
            if reach.ways.len() > limits::IMPORT_WAYS {
                let message = format!(
                    "a file is imported in more than {} differently narrowed ways",
                    limits::IMPORT_WAYS
                );
                findings
                    .errors
                    .push(Problem::new(Code::Limit, message).at(import.target.span, "imported here"));
                return vec![Reach::default(); program.modules.len()];
            }
        }
    }
    reaches
}
