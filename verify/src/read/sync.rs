//! Translates fences, waits, barriers and direct-to-LDS loads.

use super::body::Body;
use super::llvm::{LLVMAtomicOrdering::*, Value};
use crate::observe::{Ordering, Space};
use crate::program::{Access, Counts, DirectLoad, Op, Operand, Scopes};
use crate::scalar::{Kind, Pure};

/// The scopes that hold no other wave.
const NARROW_SCOPES: [&str; 4] = ["singlethread", "singlethread-one-as", "wavefront", "wavefront-one-as"];

/// The ordering of a memory instruction or a fence, if it is atomic.
pub fn ordering(instruction: Value) -> Option<Ordering> {
    Some(match instruction.ordering() {
        LLVMAtomicOrderingNotAtomic => return None,
        _ if NARROW_SCOPES.iter().any(|scope| instruction.has_scope(scope)) => Ordering::Relaxed,
        LLVMAtomicOrderingUnordered | LLVMAtomicOrderingMonotonic => Ordering::Relaxed,
        LLVMAtomicOrderingAcquire => Ordering::Acquire,
        LLVMAtomicOrderingRelease => Ordering::Release,
        _ => Ordering::AcquireRelease,
    })
}

/// An instruction's alias scopes, if it is in any.
pub fn scopes(instruction: Value) -> Option<Box<Scopes>> {
    let list = |kind| -> Vec<_> {
        let scopes = instruction.attachment(kind).map_or(Vec::new(), Value::fields);
        scopes.into_iter().filter_map(|s| Some((s.fields().get(1)?.identity(), s.identity()))).collect()
    };
    let own = list("alias.scope");
    (!own.is_empty()).then(|| Box::new(Scopes::new(own, list("noalias"))))
}

/// Whether a function's name is that of a direct-to-LDS load.
pub fn is_direct_load(name: &str) -> bool {
    name.starts_with("llvm.amdgcn.") && (name.contains(".load.lds") || name.contains(".load.to.lds"))
}

/// The one memory that a fence's `!mmra` tags name.
fn confinement(fence: Value) -> Option<Space> {
    let node = fence.attachment("mmra")?;
    let tags = if node.fields().first()?.string().is_some() { vec![node] } else { node.fields() };
    let has = |space: &str| {
        tags.iter().any(|tag| match &Vec::from_iter(tag.fields().into_iter().filter_map(Value::string))[..] {
            [key, value] => ["amdgpu-synchronize-as", "amdgpu-as"].contains(&&key[..]) && value == space,
            _ => false,
        })
    };
    match (has("local"), has("global")) {
        (true, false) => Some(Space::Lds),
        (false, true) => Some(Space::Global),
        _ => None,
    }
}

impl Body<'_, '_> {
    pub fn fence(&mut self, fence: Value) -> Option<()> {
        match ordering(fence)? {
            Ordering::Relaxed => Some(()),
            ordering => self.emit(Op::Fence { ordering, only: confinement(fence) }),
        }
    }

    pub fn barrier(&mut self) -> Option<()> {
        self.emit(Op::Arrive);
        self.emit(Op::Barrier)
    }

    pub fn fenced_barrier(&mut self) -> Option<()> {
        self.emit(Op::Fence { ordering: Ordering::Release, only: None });
        self.barrier();
        self.emit(Op::Fence { ordering: Ordering::Acquire, only: None })
    }

    /// An `llvm.amdgcn.s` intrinsic.
    pub fn synchronise(&mut self, name: &str, args: &[Value]) -> Option<()> {
        let number = args.first().and_then(|arg| arg.number()).map(|number| number as u32);
        // The whole group's barrier has the number -1.
        let is_group = matches!(number, Some(0xffff | 0xffff_ffff));
        match name {
            "barrier" => self.barrier(),
            "barrier.signal" if is_group => self.emit(Op::Arrive),
            "barrier.wait" if is_group => self.emit(Op::Barrier),
            "sleep" | "sleep.var" => self.emit(Op::Sleep),
            "waitcnt" => self.emit(Op::Wait(Counts::Packed(number?))),
            "wait.dscnt" => self.emit(Op::Wait(Counts::Named { loads: None, lds: number })),
            "wait.loadcnt" => self.emit(Op::Wait(Counts::Named { loads: number, lds: None })),
            "wait.asynccnt" => self.emit(Op::Wait(Counts::Async(number?))),
            _ => name.starts_with("wait.").then_some(()),
        }
    }

    /// `global.load.lds` and `load.to.lds`. The offset moves both addresses.
    pub fn global_to_lds(&mut self, args: &[Value]) -> Option<()> {
        let (size, offset) = (u8::try_from(args[2].number()?).ok()?, self.single(args[3])?);
        let from = self.access(args[0], 1)?;
        let from = self.moved(from, offset, 64);
        self.direct_load(from, args[1], size, offset, false)
    }

    /// `global.load.async.to.lds`, in which each lane has an LDS address of its own.
    pub fn async_to_lds(&mut self, bits: &str, args: &[Value]) -> Option<()> {
        let (from, offset) = (self.access(args[0], 1)?, self.single(args[2])?);
        let from = self.moved(from, offset, 64);
        self.direct_load(from, args[1], bits.parse::<u8>().ok()? / 8, offset, true)
    }

    pub fn direct_load(
        &mut self,
        from: Access,
        to: Value,
        size: u8,
        offset: Operand,
        is_async: bool,
    ) -> Option<()> {
        (1..=16).contains(&size).then_some(())?;
        let align = if is_async { size.min(4) } else { size.next_power_of_two().max(4) };
        let to = Access { is_for_hardware: true, ..self.access(to, align.into())? };
        let to = self.moved(to, offset, 32);
        self.emit(Op::DirectLoad(Box::new(DirectLoad { from, to, size, is_async })))
    }

    fn moved(&mut self, access: Access, offset: Operand, bits: u8) -> Access {
        let args = [access.pointer, offset, self.number(1)];
        Access { pointer: self.compute(Pure::new(Kind::Index, 32, bits), &args), ..access }
    }
}
