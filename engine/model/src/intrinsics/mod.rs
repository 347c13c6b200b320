//! What intrinsics do. No other code of the engine tells them apart by name.
//!
//! An intrinsic without a row is [`Intrinsic::UNKNOWN`]: it does the worst that LLVM's own attributes on its
//! declaration allow.

mod table;

use rustc_hash::FxHashMap;
use std::sync::LazyLock;

/// The full name of the intrinsic that gives the running kernel's id.
pub const KERNEL_ID: &str = "llvm.amdgcn.lds.kernel.id";
/// The full name of the intrinsic that gives the address of the HSA dispatch packet.
pub const DISPATCH_PACKET: &str = "llvm.amdgcn.dispatch.ptr";
/// The full name of the intrinsic that gives the size of the kernel's static frame.
pub const STATIC_SIZE: &str = "llvm.amdgcn.groupstaticsize";
/// The full name of the intrinsic that only carries operand bundles.
pub const MARKER: &str = "llvm.donothing";
/// The full name of the intrinsic that ends a kernel with an error.
pub const TRAP: &str = "llvm.trap";

/// One intrinsic, in all its overloads.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Intrinsic {
    /// Without `llvm.` and the overloaded types.
    pub name: &'static str,
    pub meaning: Meaning,
    /// What becomes of the pointer in each of these arguments. Any other pointer escapes.
    pub pointers: &'static [(u32, PointerUse)],
    pub sync: Synchronisation,
    /// Its result depends on nothing but its arguments and the work-group.
    pub is_uniform: bool,
    /// The implicit inputs that it needs, as `"amdgpu-no-..."` attributes name them.
    pub inputs: &'static [&'static str],
}

/// What an intrinsic computes, where some analysis knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Meaning {
    Other,
    Memcpy {
        inline: bool,
    },
    Memmove,
    Memset {
        inline: bool,
    },
    Lifetime,
    Assume,
    Marker,
    /// Its first argument.
    Expect,
    Minimum {
        signed: bool,
    },
    Maximum {
        signed: bool,
    },
    Integer(IntegerFunction),
    Float(FloatFunction),
    /// Its argument in the first active lane.
    FirstLane,
    /// Its second argument, plus the lower lanes in its first: the half of a mask that starts at this lane.
    LanesBelow(u32),
    WaveSize,
    /// The addresses of these.
    DispatchPacket,
    HiddenArguments,
    /// Along axis 0, 1 or 2.
    WorkItemId(usize),
    GroupId(usize),
    KernelId,
    /// Where dynamic LDS starts.
    StaticSize,
    /// It calls one of its arguments.
    Call,
}

/// A function of integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IntegerFunction {
    Absolute,
    LeadingZeros,
    TrailingZeros,
    Ones,
    Reversed,
    Funnel { left: bool },
    SaturatingSub,
}

impl IntegerFunction {
    /// The number of its arguments, without the flags that only say when it is poison.
    pub fn inputs(self) -> usize {
        match self {
            Self::Funnel { .. } => 3,
            Self::SaturatingSub => 2,
            _ => 1,
        }
    }
}

/// A function of floating-point numbers. Intrinsics that differ only in precision or for NaN share one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatFunction {
    Minimum,
    Maximum,
    Absolute,
    Floor,
    Ceiling,
    Truncated,
    Rounded,
    RoundedToEven,
    Reciprocal,
    SquareRoot,
    Log2,
    Exp2,
    MultiplyAdd,
}

/// What an intrinsic does with a pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PointerUse {
    Access(Touch),
    /// It is the result.
    Returned,
    /// The result is it with some bits cleared.
    Masked,
    /// The result is some lane's copy of it.
    Broadcast,
    /// The memory is not touched, and the pointer is not kept.
    Inspected,
    Escapes,
}

/// An intrinsic's access of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Touch {
    pub reads: bool,
    pub writes: bool,
    pub size: Size,
    /// What the hardware needs, whatever the call claims.
    pub align: u64,
    /// It goes on after the instruction, as a copy between device memory and LDS does.
    pub is_async: bool,
}

/// How many bytes an access has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Size {
    OfResult,
    /// The value of this argument.
    Argument(u32),
    Unknown,
}

/// How an intrinsic makes waves wait for each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Synchronisation {
    None,
    /// The work-group's barrier.
    Barrier,
    /// The halves of the barrier that its first argument names.
    Signal,
    Wait,
    /// In any way.
    Unknown,
}

impl Intrinsic {
    /// What is assumed of an intrinsic without a row.
    pub const UNKNOWN: Self = Self {
        name: "",
        meaning: Meaning::Other,
        pointers: &[],
        sync: Synchronisation::Unknown,
        is_uniform: false,
        inputs: &[],
    };

    /// Every row.
    pub fn all() -> &'static [Self] {
        table::ROWS
    }

    /// The row for a function's name, if that is an intrinsic's.
    pub fn named(symbol: &str) -> Option<&'static Self> {
        static ROWS: LazyLock<FxHashMap<&str, &Intrinsic>> =
            LazyLock::new(|| table::ROWS.iter().map(|row| (row.name, row)).collect());
        let mut stems = std::iter::successors(Some(symbol.strip_prefix("llvm.")?), |name| {
            name.rsplit_once('.').filter(|(_, last)| is_type(last)).map(|(stem, _)| stem)
        });
        Some(stems.find_map(|stem| ROWS.get(stem).copied()).unwrap_or(&Self::UNKNOWN))
    }

    /// Whether it has a row.
    pub fn is_known(&self) -> bool {
        !self.name.is_empty()
    }

    /// What becomes of the pointer in an argument.
    pub fn pointer(&self, argument: u32) -> PointerUse {
        self.pointers.iter().find(|(at, _)| *at == argument).map_or(PointerUse::Escapes, |&(_, used)| used)
    }

    /// Whether it starts a copy into LDS that goes on after it.
    pub fn loads_to_lds(&self) -> bool {
        let is_load = |used| matches!(used, PointerUse::Access(Touch { is_async: true, writes: true, .. }));
        self.pointers.iter().any(|&(_, used)| is_load(used))
    }

    /// Whether it is `memcpy`, `memmove` or `memset`, in any form.
    pub fn is_bulk(&self) -> bool {
        matches!(self.meaning, Meaning::Memcpy { .. } | Meaning::Memmove | Meaning::Memset { .. })
    }
}

/// Whether a part of a name is an overloaded type, as `p3`, `i32`, `bf16` and `v4f32` are.
fn is_type(part: &str) -> bool {
    let after_kind = ["bf", "p", "i", "f", "v"].iter().find_map(|kind| part.strip_prefix(kind));
    after_kind.is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
}
