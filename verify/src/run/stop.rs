//! Why a run ends early.

use super::Memory;
use crate::program::Input;

#[derive(Clone, Debug)]
pub enum Stop {
    OutsideLds { address: u64, size: u64 },
    Misaligned { address: u64, align: u32, is_for_hardware: bool },
    OutsidePrivate,
    Denied { input: Input, function: u32 },
    NoKernelId,
    Trap,
    NoFunction,
    Deadlock,
    Unknown,
    NoBody { function: u32 },
    Steps,
    Limit(&'static str),
}

impl Stop {
    /// Whether it only shows a limit of the interpreter, and no fault of the program.
    pub fn is_the_interpreters(&self) -> bool {
        matches!(self, Stop::Unknown | Stop::NoBody { .. } | Stop::Steps | Stop::Limit(_))
    }

    /// Words that follow a subject.
    pub fn describe(&self, memory: &Memory) -> String {
        let name = |function: u32| &memory.program.functions[function as usize].name;
        match *self {
            Stop::OutsideLds { address, size } => match memory.lds.nearest(address) {
                Some((variable, offset)) if !memory.is_lowered() => format!(
                    "accesses {size} bytes at offset {offset} of `{}`, which has {} bytes",
                    variable.name, variable.size
                ),
                _ if memory.is_lowered() => format!(
                    "accesses {size} bytes at LDS address {}, outside the frame of {} bytes",
                    address as i32,
                    memory.lds.frame_size()
                ),
                _ => "accesses LDS outside its variables".into(),
            },
            Stop::Misaligned { address, align, .. } => {
                format!("accesses LDS address {address}, which is not aligned to {align} bytes")
            }
            Stop::OutsidePrivate => "accesses private memory outside its allocas".into(),
            Stop::Denied { input, function } => {
                let attribute =
                    Input::ATTRIBUTES.iter().find(|&&(known, _)| known == input).map_or("", |entry| entry.1);
                format!("uses an input that \"{attribute}\" denies, on @{} or the call of it", name(function))
            }
            Stop::NoKernelId => {
                "reads the kernel id, but the kernel has no !llvm.amdgcn.lds.kernel.id".into()
            }
            Stop::Trap => "traps or reaches `unreachable`".into(),
            Stop::NoFunction => "calls an address that is no function".into(),
            Stop::Deadlock => "waits for memory that nothing changes".into(),
            Stop::Unknown => "executes an unknown operation".into(),
            Stop::NoBody { function } => format!("calls the unknown function @{}", name(function)),
            Stop::Steps => "reaches the step limit".into(),
            Stop::Limit(what) => format!("exceeds the interpreter's limit on {what}"),
        }
    }
}
