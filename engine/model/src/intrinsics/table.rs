//! The rows. `tests/intrinsics.rs` holds them to LLVM's own definitions.

use super::PointerUse::{Broadcast, Escapes, Inspected, Masked, Returned};
use super::{FloatFunction, IntegerFunction, Intrinsic, Meaning, PointerUse, Size, Synchronisation, Touch};

type Pointers = &'static [(u32, PointerUse)];

/// An intrinsic that makes no wave wait for another, and whose result may differ between work-items.
const fn row(name: &'static str) -> Intrinsic {
    Intrinsic { name, sync: Synchronisation::None, ..Intrinsic::UNKNOWN }
}

const fn uniform(name: &'static str) -> Intrinsic {
    Intrinsic { is_uniform: true, ..row(name) }
}

const fn integer(name: &'static str, function: IntegerFunction) -> Intrinsic {
    uniform(name).means(Meaning::Integer(function))
}

const fn float(name: &'static str, function: FloatFunction) -> Intrinsic {
    row(name).means(Meaning::Float(function))
}

impl Intrinsic {
    const fn means(self, meaning: Meaning) -> Self {
        Self { meaning, ..self }
    }

    const fn takes(self, pointers: Pointers) -> Self {
        Self { pointers, ..self }
    }

    const fn syncs(self, sync: Synchronisation) -> Self {
        Self { sync, ..self }
    }

    const fn needs(self, inputs: &'static [&'static str]) -> Self {
        Self { inputs, ..self }
    }
}

const fn touch(reads: bool, writes: bool, size: Size, align: u64) -> PointerUse {
    PointerUse::Access(Touch { reads, writes, size, align, is_async: false })
}

/// The LDS side of a copy that the memory system makes. Each lane adds its own offset.
const fn dma(writes: bool, align: u64) -> PointerUse {
    PointerUse::Access(Touch { reads: !writes, writes, size: Size::Unknown, align, is_async: true })
}

const FILL: Pointers = &[(0, touch(false, true, Size::Argument(2), 1))];
const COPY: Pointers = &[FILL[0], (1, touch(true, false, Size::Argument(2), 1))];
const TRANSPOSE_8: Pointers = &[(0, touch(true, false, Size::OfResult, 8))];
const TRANSPOSE_16: Pointers = &[(0, touch(true, false, Size::OfResult, 16))];
const COUNTER: Pointers = &[(0, touch(true, true, Size::OfResult, 4))];
const TO_LDS: Pointers = &[(0, Escapes), (1, dma(true, 4))];
const ASYNC_TO_LDS: Pointers = &[(1, dma(true, 1))];
const ASYNC_FROM_LDS: Pointers = &[(1, dma(false, 1))];
const RETURNED: Pointers = &[(0, Returned)];
const INSPECTED: Pointers = &[(0, Inspected)];
const ESCAPES: Pointers = &[(0, Escapes)];

/// The apertures of flat addresses, and the trap handler's queue, come by one of these.
const QUEUE: &[&str] = &["queue-ptr", "implicitarg-ptr"];
/// Which of the hidden arguments the pointer is for is not known.
#[rustfmt::skip]
const HIDDEN_ARGUMENTS: &[&str] = &[
    "queue-ptr", "implicitarg-ptr", "hostcall-ptr", "heap-ptr", "multigrid-sync-arg", "default-queue",
    "completion-action",
];
/// With clusters, each of the two ids is computed from the other's register.
const GROUP: [&[&str]; 3] = [
    &["workgroup-id-x", "cluster-id-x"],
    &["workgroup-id-y", "cluster-id-y"],
    &["workgroup-id-z", "cluster-id-z"],
];

/// Waves can signal each other through it, so it is no plain access.
const fn signalling(name: &'static str) -> Intrinsic {
    row(name).takes(ESCAPES).syncs(Synchronisation::Unknown)
}

#[rustfmt::skip]
pub(super) static ROWS: &[Intrinsic] = &[
    // Accesses.
    row("memcpy").means(Meaning::Memcpy { inline: false }).takes(COPY),
    row("memcpy.inline").means(Meaning::Memcpy { inline: true }).takes(COPY),
    row("memmove").means(Meaning::Memmove).takes(COPY),
    row("memset").means(Meaning::Memset { inline: false }).takes(FILL),
    row("memset.inline").means(Meaning::Memset { inline: true }).takes(FILL),
    row("amdgcn.ds.append").takes(COUNTER).syncs(Synchronisation::Unknown),
    row("amdgcn.ds.consume").takes(COUNTER).syncs(Synchronisation::Unknown),
    row("amdgcn.ds.read.tr4.b64").takes(TRANSPOSE_8),
    row("amdgcn.ds.read.tr8.b64").takes(TRANSPOSE_8),
    row("amdgcn.ds.read.tr16.b64").takes(TRANSPOSE_8),
    row("amdgcn.ds.read.tr6.b96").takes(TRANSPOSE_16),
    row("amdgcn.ds.load.tr4.b64").takes(TRANSPOSE_8),
    row("amdgcn.ds.load.tr8.b64").takes(TRANSPOSE_8),
    row("amdgcn.ds.load.tr6.b96").takes(TRANSPOSE_16),
    row("amdgcn.ds.load.tr16.b128").takes(TRANSPOSE_16),

    // Copies between device memory and LDS.
    row("amdgcn.load.to.lds").takes(TO_LDS),
    row("amdgcn.global.load.lds").takes(TO_LDS),
    row("amdgcn.raw.buffer.load.lds").takes(TO_LDS),
    row("amdgcn.raw.ptr.buffer.load.lds").takes(TO_LDS),
    row("amdgcn.struct.buffer.load.lds").takes(TO_LDS),
    row("amdgcn.struct.ptr.buffer.load.lds").takes(TO_LDS),
    row("amdgcn.global.load.async.to.lds.b8").takes(ASYNC_TO_LDS),
    row("amdgcn.global.load.async.to.lds.b32").takes(ASYNC_TO_LDS),
    row("amdgcn.global.load.async.to.lds.b64").takes(ASYNC_TO_LDS),
    row("amdgcn.global.load.async.to.lds.b128").takes(ASYNC_TO_LDS),
    row("amdgcn.global.store.async.from.lds.b8").takes(ASYNC_FROM_LDS),
    row("amdgcn.global.store.async.from.lds.b32").takes(ASYNC_FROM_LDS),
    row("amdgcn.global.store.async.from.lds.b64").takes(ASYNC_FROM_LDS),
    row("amdgcn.global.store.async.from.lds.b128").takes(ASYNC_FROM_LDS),
    // These also write the LDS of other work-groups, at the same address.
    row("amdgcn.cluster.load.async.to.lds.b8").takes(ASYNC_TO_LDS),
    row("amdgcn.cluster.load.async.to.lds.b32").takes(ASYNC_TO_LDS),
    row("amdgcn.cluster.load.async.to.lds.b64").takes(ASYNC_TO_LDS),
    row("amdgcn.cluster.load.async.to.lds.b128").takes(ASYNC_TO_LDS),

    // Pointers that are passed on or only looked at. `invariant.start` is not among them: its promise would
    // come to cover whatever shares the bytes.
    row("launder.invariant.group").takes(RETURNED),
    row("strip.invariant.group").takes(RETURNED),
    row("amdgcn.addrspacecast.nonnull").takes(RETURNED).needs(&["queue-ptr", "implicitarg-ptr", "flat-scratch-init"]),
    row("ptrmask").takes(&[(0, Masked)]),
    uniform("amdgcn.readfirstlane").means(Meaning::FirstLane).takes(&[(0, Broadcast)]),
    row("amdgcn.readlane").takes(&[(0, Broadcast)]),
    row("lifetime.start").means(Meaning::Lifetime).takes(INSPECTED),
    row("lifetime.end").means(Meaning::Lifetime).takes(INSPECTED),
    row("assume").means(Meaning::Assume),
    row("donothing").means(Meaning::Marker),
    row("sideeffect").means(Meaning::Marker),
    row("experimental.noalias.scope.decl"),
    row("fake.use").takes(INSPECTED),
    row("objectsize").takes(INSPECTED),
    row("amdgcn.is.shared").takes(INSPECTED).needs(QUEUE),
    row("amdgcn.is.private").takes(INSPECTED).needs(QUEUE),

    // Pointers that are not followed.
    row("amdgcn.make.buffer.rsrc").takes(ESCAPES),
    row("amdgcn.flat.prefetch").takes(ESCAPES),
    row("amdgcn.s.prefetch.data").takes(ESCAPES),
    signalling("amdgcn.flat.load.monitor.b32"),
    signalling("amdgcn.flat.load.monitor.b64"),
    signalling("amdgcn.flat.load.monitor.b128"),
    signalling("amdgcn.flat.atomic.fmin.num"),
    signalling("amdgcn.flat.atomic.fmax.num"),
    signalling("amdgcn.global.atomic.fmin.num"),
    signalling("amdgcn.global.atomic.fmax.num"),
    signalling("amdgcn.cooperative.atomic.load.32x4B"),
    signalling("amdgcn.cooperative.atomic.load.16x8B"),
    signalling("amdgcn.cooperative.atomic.load.8x16B"),
    signalling("amdgcn.cooperative.atomic.store.32x4B"),
    signalling("amdgcn.cooperative.atomic.store.16x8B"),
    signalling("amdgcn.cooperative.atomic.store.8x16B"),
    signalling("amdgcn.ds.atomic.async.barrier.arrive.b64"),
    signalling("amdgcn.ds.atomic.barrier.arrive.rtn.b64"),

    // Barriers.
    row("amdgcn.s.barrier").syncs(Synchronisation::Barrier),
    row("amdgcn.s.barrier.signal").syncs(Synchronisation::Signal),
    row("amdgcn.s.barrier.signal.isfirst").syncs(Synchronisation::Signal),
    row("amdgcn.s.barrier.wait").syncs(Synchronisation::Wait),
    signalling("amdgcn.s.barrier.init"),
    signalling("amdgcn.s.barrier.join"),
    signalling("amdgcn.s.barrier.signal.var"),
    signalling("amdgcn.s.get.named.barrier.state"),
    signalling("amdgcn.s.wakeup.barrier"),

    // These concern one wave, although LLVM's attributes do not say so.
    row("amdgcn.wave.barrier"),
    row("amdgcn.sched.barrier"),
    row("amdgcn.sched.group.barrier"),
    row("amdgcn.iglp.opt"),
    row("amdgcn.s.waitcnt"),
    row("amdgcn.s.wait.dscnt"),
    row("amdgcn.s.wait.kmcnt"),
    row("amdgcn.s.wait.loadcnt"),
    row("amdgcn.s.wait.storecnt"),
    row("amdgcn.s.wait.asynccnt"),
    row("amdgcn.s.sleep.var"),
    row("amdgcn.s.memrealtime"),
    row("readcyclecounter"),
    row("readsteadycounter"),
    row("trap").needs(QUEUE),
    row("debugtrap").needs(QUEUE),
    row("ubsantrap").needs(QUEUE),

    // Calls.
    signalling("amdgcn.call.whole.wave").means(Meaning::Call),
    signalling("amdgcn.cs.chain").means(Meaning::Call),

    // The kernel's implicit inputs.
    row("amdgcn.workitem.id.x").means(Meaning::WorkItemId(0)).needs(&["workitem-id-x"]),
    row("amdgcn.workitem.id.y").means(Meaning::WorkItemId(1)).needs(&["workitem-id-y"]),
    row("amdgcn.workitem.id.z").means(Meaning::WorkItemId(2)).needs(&["workitem-id-z"]),
    uniform("amdgcn.workgroup.id.x").means(Meaning::GroupId(0)).needs(GROUP[0]),
    uniform("amdgcn.workgroup.id.y").means(Meaning::GroupId(1)).needs(GROUP[1]),
    uniform("amdgcn.workgroup.id.z").means(Meaning::GroupId(2)).needs(GROUP[2]),
    uniform("amdgcn.cluster.id.x").needs(GROUP[0]),
    uniform("amdgcn.cluster.id.y").needs(GROUP[1]),
    uniform("amdgcn.cluster.id.z").needs(GROUP[2]),
    uniform("amdgcn.dispatch.ptr").means(Meaning::DispatchPacket).needs(&["dispatch-ptr"]),
    uniform("amdgcn.dispatch.id").needs(&["dispatch-id"]),
    uniform("amdgcn.queue.ptr").needs(QUEUE),
    uniform("amdgcn.implicitarg.ptr").means(Meaning::HiddenArguments).needs(HIDDEN_ARGUMENTS),
    uniform("amdgcn.lds.kernel.id").means(Meaning::KernelId).needs(&["lds-kernel-id"]),
    uniform("amdgcn.groupstaticsize").means(Meaning::StaticSize),
    uniform("amdgcn.kernarg.segment.ptr"),
    uniform("amdgcn.wavefrontsize").means(Meaning::WaveSize),
    row("amdgcn.mbcnt.lo").means(Meaning::LanesBelow(0)),
    row("amdgcn.mbcnt.hi").means(Meaning::LanesBelow(32)),

    // Arithmetic.
    uniform("smin").means(Meaning::Minimum { signed: true }),
    uniform("smax").means(Meaning::Maximum { signed: true }),
    uniform("umin").means(Meaning::Minimum { signed: false }),
    uniform("umax").means(Meaning::Maximum { signed: false }),
    uniform("expect").means(Meaning::Expect),
    uniform("expect.with.probability").means(Meaning::Expect),
    integer("abs", IntegerFunction::Absolute),
    integer("ctlz", IntegerFunction::LeadingZeros),
    integer("cttz", IntegerFunction::TrailingZeros),
    integer("ctpop", IntegerFunction::Ones),
    integer("fshl", IntegerFunction::Funnel { left: true }),
    integer("fshr", IntegerFunction::Funnel { left: false }),
    integer("usub.sat", IntegerFunction::SaturatingSub),
    row("bitreverse").means(Meaning::Integer(IntegerFunction::Reversed)),
    uniform("uadd.sat"), uniform("sadd.sat"), uniform("ssub.sat"),
    uniform("uadd.with.overflow"), uniform("usub.with.overflow"),
    uniform("sadd.with.overflow"), uniform("ssub.with.overflow"),
    uniform("fmuladd").means(Meaning::Float(FloatFunction::MultiplyAdd)),
    float("minnum", FloatFunction::Minimum),
    float("minimum", FloatFunction::Minimum),
    float("minimumnum", FloatFunction::Minimum),
    float("maxnum", FloatFunction::Maximum),
    float("maximum", FloatFunction::Maximum),
    float("maximumnum", FloatFunction::Maximum),
    float("fabs", FloatFunction::Absolute),
    float("floor", FloatFunction::Floor),
    float("ceil", FloatFunction::Ceiling),
    float("trunc", FloatFunction::Truncated),
    float("round", FloatFunction::Rounded),
    float("rint", FloatFunction::RoundedToEven),
    float("nearbyint", FloatFunction::RoundedToEven),
    float("roundeven", FloatFunction::RoundedToEven),
    float("amdgcn.rcp", FloatFunction::Reciprocal),
    float("sqrt", FloatFunction::SquareRoot),
    float("log2", FloatFunction::Log2),
    float("exp2", FloatFunction::Exp2),
    float("fma", FloatFunction::MultiplyAdd),
];
