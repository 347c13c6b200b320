//! Random modules, as a structure that proptest can shrink. Indices wrap, so every shrunken one is valid.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

#[derive(Clone, Debug)]
pub struct Shape {
    pub cpu: &'static str,
    pub variables: Vec<Variable>,
    pub functions: Vec<Vec<Op>>,
    pub kernels: Vec<Vec<Op>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Variable {
    /// 0 for a dynamic one.
    pub size: u32,
    pub align: u32,
    pub is_zeroed: bool,
}

/// How an address is spelled.
#[derive(Clone, Copy, Debug)]
pub enum Spelling {
    Plain,
    Flat,
    ConstantOffset,
    /// Through a call, so that it escapes.
    Passed,
}

/// How a callee is found.
#[derive(Clone, Copy, Debug)]
pub enum Route {
    Direct,
    Argument,
    ConstantTable,
    Memory,
}

#[derive(Clone, Debug)]
pub enum Op {
    Write(usize, Spelling),
    Read(usize, Spelling),
    /// A write to one of two variables, which the mode selects.
    WriteEither(u8, usize, usize),
    /// A write, a barrier, a read and a barrier: what `overlay` looks for.
    Phase(usize),
    Barrier {
        is_fenced: bool,
    },
    /// With `mode` as given, or else the caller's.
    Call {
        callee: usize,
        route: Route,
        mode: Option<u8>,
    },
    IfMode(u8, Vec<Op>),
    Twice(Vec<Op>),
    /// A value that is loaded, overwritten and stored back: what `buffer` looks for.
    SaveAndRestore(Vec<Op>),
    /// A private array with a variable index.
    Stack,
    /// A write down a column of a tile, and a read along a row.
    Transpose,
}

pub fn shapes() -> impl Strategy<Value = Shape> {
    let cpus = select(&["gfx942", "gfx1100", "gfx950"][..]);
    // Most functions use a variable and most kernels call some, so that the sets of callers differ.
    let phase = (0..8usize).prop_map(Op::Phase);
    let call = (0..6usize, 0..3u8).prop_map(|(callee, mode)| Op::Call {
        callee,
        route: Route::Direct,
        mode: Some(mode),
    });
    let functions = (vec(phase, 0..3), bodies()).prop_map(|(own, rest)| [own, rest].concat());
    let kernels = (bodies(), vec(call, 0..4)).prop_map(|(own, calls)| [own, calls].concat());
    (cpus, vec(variables(), 1..9), vec(functions, 1..7), vec(kernels, 1..7))
        .prop_map(|(cpu, variables, functions, kernels)| Shape { cpu, variables, functions, kernels })
}

fn variables() -> impl Strategy<Value = Variable> {
    let sizes = select(&[4, 1, 2, 3, 12, 64, 129, 512, 1000, 4096, 0][..]);
    (sizes, select(&[4, 1, 2, 8, 16, 64, 512][..]), prop::bool::weighted(0.1))
        .prop_map(|(size, align, is_zeroed)| Variable { size, align, is_zeroed })
}

fn bodies() -> impl Strategy<Value = Vec<Op>> {
    use {Route::*, Spelling::*};
    let spellings = || select(&[Plain, Plain, Flat, Flat, ConstantOffset, ConstantOffset, Passed][..]);
    let routes = select(&[Direct, Direct, Direct, Direct, Argument, ConstantTable, Memory][..]);
    let simple = prop_oneof![
        6 => (0..8usize, spellings()).prop_map(|(variable, spelling)| Op::Write(variable, spelling)),
        6 => (0..8usize, spellings()).prop_map(|(variable, spelling)| Op::Read(variable, spelling)),
        6 => (0..8usize).prop_map(Op::Phase),
        3 => prop::bool::weighted(0.8).prop_map(|is_fenced| Op::Barrier { is_fenced }),
        8 => (0..6usize, routes, prop::option::of(0..3u8)).prop_map(|(callee, route, mode)| Op::Call { callee, route, mode }),
        3 => (0..3u8, 0..8usize, 0..8usize).prop_map(|(mode, a, b)| Op::WriteEither(mode, a, b)),
        1 => Just(Op::Stack),
        1 => Just(Op::Transpose),
    ];
    let op = simple.clone().prop_recursive(2, 6, 3, |inner| {
        prop_oneof![
            3 => (0..3u8, vec(inner.clone(), 1..4)).prop_map(|(mode, body)| Op::IfMode(mode, body)),
            1 => vec(inner.clone(), 1..4).prop_map(Op::Twice),
            1 => vec(inner, 0..2).prop_map(Op::SaveAndRestore),
        ]
    });
    vec(prop_oneof![simple, op], 0..5)
}
