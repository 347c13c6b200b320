//! Random modules, as a structure that proptest can shrink. Indices wrap, so every shrunken one is valid.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

#[derive(Clone, Debug)]
pub struct Shape {
    pub cpu: &'static str,
    /// A barrier follows every access, as a race in the input can hide a fault of the output.
    pub is_race_free: bool,
    pub variables: Vec<Variable>,
    pub functions: Vec<Vec<Op>>,
    pub kernels: Vec<Vec<Op>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Variable {
    /// 0 for a dynamic one.
    pub size: u32,
    /// `None` leaves it to LLVM.
    pub align: Option<u32>,
    pub is_zeroed: bool,
}

impl Variable {
    /// The alignment that code may rely on.
    pub fn assumed_align(&self) -> u32 {
        self.align.unwrap_or(if self.size > 16 { 16 } else { 1 })
    }
}

/// How an address is spelled.
#[derive(Clone, Copy, Debug)]
pub enum Spelling {
    Plain,
    Flat,
    ConstantOffset,
    /// Through a call, so that it escapes.
    Passed,
    /// By a select of two pointers into it.
    Selected,
    /// By way of an integer.
    Integer,
    Frozen,
}

/// What a call gives as the mode.
#[derive(Clone, Copy, Debug)]
pub enum Mode {
    Callers,
    Fixed(u8),
    /// None that the code tests for, which lds-opt finds out and LLVM does not.
    Obscure,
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
    /// The same with a vector, which claims all the alignment that LLVM grants both.
    WideEither(u8, usize, usize),
    /// A direct-to-LDS load, a barrier and a read.
    DirectLoad(usize, Spelling),
    /// Every work-item sets a bit of one byte.
    Atomic(usize, Spelling),
    /// The waves take turns through a lock, and by their tickets use two variables at once.
    Turns,
    /// A call through a pointer that is set only in this mode, and frozen before it is tested.
    Callback(u8),
    /// A write, a barrier, a read and a barrier: what `overlay` looks for.
    Phase(usize),
    Barrier {
        is_fenced: bool,
    },
    Call {
        callee: usize,
        route: Route,
        mode: Mode,
    },
    IfMode(u8, Vec<Op>),
    Twice(Vec<Op>),
    /// A value that is loaded, overwritten and stored back: what `buffer` looks for.
    SaveAndRestore(Vec<Op>),
    /// A private array with a variable index, and a flat atomic that promises to stay out of LDS.
    Stack,
    /// A write down a column of a tile, and a read along a row.
    Transpose,
}

pub fn shapes() -> impl Strategy<Value = Shape> {
    let cpus = select(&["gfx942", "gfx1100", "gfx950"][..]);
    // Most functions use a variable and most kernels call some, so that the sets of callers differ.
    let phase = (0..8usize).prop_map(Op::Phase);
    let mode = prop_oneof![4 => (0..3u8).prop_map(Mode::Fixed), 1 => Just(Mode::Obscure)];
    let call = (0..6usize, mode).prop_map(|(callee, mode)| Op::Call { callee, route: Route::Direct, mode });
    let functions = (vec(phase, 0..3), bodies()).prop_map(|(own, rest)| [own, rest].concat());
    let kernels = (bodies(), vec(call, 0..4)).prop_map(|(own, calls)| [own, calls].concat());
    (cpus, prop::bool::weighted(0.7), vec(variables(), 1..9), vec(functions, 1..7), vec(kernels, 1..7))
        .prop_map(|(cpu, is_race_free, variables, functions, kernels)| Shape {
            cpu,
            is_race_free,
            variables,
            functions,
            kernels,
        })
}

/// The same, with a further kernel that is only a row of phases.
pub fn phased() -> impl Strategy<Value = Shape> {
    (shapes(), vec((0..8usize).prop_map(Op::Phase), 1..4)).prop_map(|(mut shape, phases)| {
        shape.kernels.push(phases);
        shape
    })
}

fn variables() -> impl Strategy<Value = Variable> {
    let sizes = select(&[4, 1, 2, 3, 12, 64, 129, 512, 515, 1000, 4096, 0][..]);
    (sizes, prop::option::weighted(0.7, select(&[4, 1, 2, 8, 16, 64, 512][..])), prop::bool::weighted(0.1))
        .prop_map(|(size, align, is_zeroed)| Variable { size, align, is_zeroed })
}

fn bodies() -> impl Strategy<Value = Vec<Op>> {
    use {Route::*, Spelling::*};
    let spellings = || {
        select(
            &[Plain, Plain, Flat, Flat, ConstantOffset, ConstantOffset, Passed, Selected, Integer, Frozen][..],
        )
    };
    let modes =
        prop_oneof![3 => Just(Mode::Callers), 3 => (0..3u8).prop_map(Mode::Fixed), 1 => Just(Mode::Obscure)];
    let routes = select(&[Direct, Direct, Direct, Direct, Argument, ConstantTable, Memory][..]);
    let simple = prop_oneof![
        6 => (0..8usize, spellings()).prop_map(|(variable, spelling)| Op::Write(variable, spelling)),
        6 => (0..8usize, spellings()).prop_map(|(variable, spelling)| Op::Read(variable, spelling)),
        6 => (0..8usize).prop_map(Op::Phase),
        3 => prop::bool::weighted(0.8).prop_map(|is_fenced| Op::Barrier { is_fenced }),
        8 => (0..6usize, routes, modes).prop_map(|(callee, route, mode)| Op::Call { callee, route, mode }),
        3 => (0..3u8, 0..8usize, 0..8usize).prop_map(|(mode, a, b)| Op::WriteEither(mode, a, b)),
        2 => (0..3u8, 0..8usize, 0..8usize).prop_map(|(mode, a, b)| Op::WideEither(mode, a, b)),
        2 => (0..8usize, spellings()).prop_map(|(variable, spelling)| Op::DirectLoad(variable, spelling)),
        1 => (0..8usize, spellings()).prop_map(|(variable, spelling)| Op::Atomic(variable, spelling)),
        1 => Just(Op::Turns),
        1 => (0..3u8).prop_map(Op::Callback),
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
