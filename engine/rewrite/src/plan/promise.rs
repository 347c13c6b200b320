//! Binds a kernel to its promised launch. Runtimes do not all enforce attributes, so it also checks on entry.

use super::Planner;
use crate::cost::GROUP_SIZE;
use crate::diagnosis::Diagnosis;
use crate::input::{Kernel, lds_arguments};
use crate::launch::{PACKET_LDS_BYTES, PROMISE, spell_promise};
use crate::names::{bytes, quoted};
use lds_model::TermId;
use lds_model::intrinsics::{DISPATCH_PACKET, STATIC_SIZE, TRAP};
use lds_model::ir::{Op, Predicate};
use lds_model::plan::{Edit, Effect, Point, Step, TermKind};
use lds_model::types::space;

/// Offsets in the HSA dispatch packet. The group's extents have 16 bits each, and the others 32.
const GROUP_XY: i64 = 4;
const GROUP_Z: i64 = 8;
const GRID: [i64; 3] = [12, 16, 20];
/// A runtime may pad before each LDS pointer argument, up to the alignment of OpenCL's widest type.
const MOST_PADDING: i64 = 127;

impl Planner<'_, '_> {
    /// It comes before the rules' edits, so that the check is the kernel's first code.
    pub(super) fn bind_promised_launches(&mut self) {
        let (input, module) = (&self.state.input, self.state.input.module);
        for (kernel, frame) in input.kernels.iter().zip(&self.analysis.solution.frames) {
            let (id, function) = (kernel.function, &module.functions[kernel.function]);
            self.warnings.extend(crowded(kernel, &function.name, frame.size));
            let is_new =
                |launch: &&lds_model::ir::Launch| launch.is_promised && function.attribute(PROMISE).is_none();
            let Some(launch) = module.launches.get(&id).filter(is_new) else { continue };
            let attribute = |name: &str, value| Edit::Attribute { function: id, name: name.into(), value };
            self.plan.edits.push(attribute(PROMISE, spell_promise(launch)));
            let mut breaches = Vec::new();
            if let Some(shape) = launch.group_shape {
                let size = function.attribute(GROUP_SIZE).unwrap_or_default().into();
                self.plan.edits.extend([attribute(GROUP_SIZE, size), Edit::GroupShape { kernel: id, shape }]);
                breaches =
                    self.other_shapes(shape, function.attribute("uniform-work-group-size") == Some("true"));
            }
            if let Some(bytes) = launch.dynamic_bytes.filter(|_| kernel.budget.dynamic) {
                breaches.push(self.other_dynamic_bytes(kernel, frame.size, bytes));
            }
            let (bit, void) = (self.plan.types.int(1), self.plan.types.void());
            if let Some(condition) =
                breaches.into_iter().reduce(|a, b| self.term(bit, TermKind::Pure(Op::Or, vec![a, b])))
            {
                let then = vec![Step::Compute(self.intrinsic(TRAP, void))];
                let code = vec![Step::If { condition, then, otherwise: vec![] }];
                self.plan.edits.push(Edit::Insert { at: Point::Entry(id), code });
            }
        }
    }

    /// LLVM would fold a load of one extent to the promised one, so each load here has two.
    fn other_shapes(&mut self, [x, y, z]: [u32; 3], is_uniform: bool) -> Vec<TermId> {
        let (xy, z_and_more) = (self.packet_word(GROUP_XY), self.packet_word(GROUP_Z));
        let only_z = self.arithmetic(Op::And, z_and_more, u16::MAX.into());
        let mut breaches = vec![
            self.compare(Predicate::Ne, xy, (x | y << 16).into()),
            self.compare(Predicate::Ne, only_z, z.into()),
        ];
        // A grid that is no multiple of the group has smaller groups at its edge.
        for (at, extent) in GRID.into_iter().zip([x, y, z]).filter(|&(_, extent)| extent > 1 && !is_uniform) {
            let grid = self.packet_word(at);
            let rest = self.arithmetic(Op::URem, grid, extent.into());
            breaches.push(self.compare(Predicate::Ne, rest, 0));
        }
        breaches
    }

    fn other_dynamic_bytes(&mut self, kernel: &Kernel, frame: u64, dynamic: u64) -> TermId {
        let (word, total) = (self.plan.types.int(32), self.packet_word(PACKET_LDS_BYTES));
        // Only then may the back end still add to the frame.
        let frame = match kernel.reads_static_size {
            true => self.intrinsic(STATIC_SIZE, word),
            false => self.constant(frame as i64),
        };
        let given = self.term(word, TermKind::Pure(Op::Sub, vec![total, frame]));
        let surplus = self.arithmetic(Op::Sub, given, dynamic as i64);
        self.compare(
            Predicate::Ugt,
            surplus,
            MOST_PADDING * lds_arguments(self.state.input.module, kernel.function) as i64,
        )
    }

    fn packet_word(&mut self, offset: i64) -> TermId {
        let (pointer, word) = (self.plan.types.pointer(space::CONSTANT), self.plan.types.int(32));
        let (packet, offset) = (self.intrinsic(DISPATCH_PACKET, pointer), self.constant(offset));
        let operands = vec![self.term(pointer, TermKind::Offset(packet, offset))];
        self.term(word, TermKind::Effect { effect: Effect::Load { align: 4 }, operands, serial: 0 })
    }

    fn arithmetic(&mut self, op: Op, term: TermId, value: i64) -> TermId {
        let (word, value) = (self.plan.types.int(32), self.constant(value));
        self.term(word, TermKind::Pure(op, vec![term, value]))
    }
}

/// A warning if the hinted dynamic LDS does not fit beside the frame.
fn crowded(kernel: &Kernel, name: &str, frame: u64) -> Option<Diagnosis> {
    let dynamic = kernel
        .expected
        .dynamic_bytes
        .filter(|&dynamic| frame.saturating_add(dynamic) > kernel.launch.limit)?;
    let message = format!(
        "kernel {} cannot be launched with {} of dynamic LDS: its frame has {}, and {} allows {}",
        quoted(name),
        bytes(dynamic),
        bytes(frame),
        kernel.cpu,
        bytes(kernel.launch.limit),
    );
    Some(Diagnosis::warning("launch", message).about(kernel.function))
}
