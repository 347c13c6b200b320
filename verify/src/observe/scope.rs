//! What there is to observe in a kernel, by its code alone.

use std::collections::BTreeSet;

use super::Site;
use crate::check::Reach;
use crate::program::{Class, Input, Parameter, Program};

/// What a kernel and the functions that it can call may do.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Scope {
    /// The instructions that visibly access LDS.
    pub lds_accesses: BTreeSet<Site>,
    /// Whether it has those, or may access LDS through a flat pointer.
    pub may_access_lds: bool,
    /// Whether it has a barrier.
    pub has_barrier: bool,
    /// The indices of the parameters that it uses and that hold numbers, alone or in a struct.
    pub numbers: Vec<usize>,
    /// Whether it reads a work-item's y or z id.
    pub reads_rows: bool,
    /// Whether it may read the size of the grid.
    pub reads_grid: bool,
}

impl Scope {
    /// That of the kernel with this symbol, if there is one.
    pub fn of(program: &Program, kernel: &str) -> Option<Scope> {
        let (id, _, kernel) = program.kernels().find(|(_, function, _)| function.name == kernel)?;
        let reach = Reach::of(program, id);
        let holds_number = |parameter: &Parameter| {
            (parameter.is_used || reach.reads(&[Input::Arguments]))
                && parameter.parts.iter().any(|part| matches!(part.class, Class::Integer | Class::Float(_)))
        };
        Some(Scope {
            may_access_lds: reach.may_access_lds(),
            has_barrier: reach.has_barrier,
            numbers: (0..kernel.parameters.len())
                .filter(|&index| holds_number(&kernel.parameters[index]))
                .collect(),
            reads_rows: reach.reads(&[Input::ItemY, Input::ItemZ]),
            reads_grid: reach.reads(&[Input::Dispatch, Input::ImplicitArguments]),
            lds_accesses: reach.sites,
        })
    }
}
