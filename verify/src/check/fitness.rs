//! Checks, without running anything, that AFTER can be compiled and launched wherever BEFORE can.

use super::{Pair, Side};
use crate::program::{Kernel, Variable, space};
use crate::report::{Fault, FaultKind};
use crate::run::MAX_LDS;

impl Kernel {
    pub(super) fn allows(&self, group: [u32; 3]) -> bool {
        let (least, most) = self.group_range;
        self.required_group.is_none_or(|required| required == group)
            && (least..=most).contains(&group.iter().product())
    }

    pub(super) fn has_one_size(&self) -> bool {
        self.required_group.is_some() || self.group_range.0 == self.group_range.1
    }

    pub(super) fn describe_groups(&self) -> String {
        match (self.required_group, self.group_range) {
            (Some(group @ [x, y, z]), _) if self.allows(group) => {
                format!("requires the group size {x},{y},{z}")
            }
            (_, (least, most)) => format!("allows only groups of {least} to {most} work-items"),
        }
    }

    fn sizes(&self) -> Vec<Vec<(u64, u8)>> {
        let parameters = self.parameters.iter();
        parameters.map(|p| p.parts.iter().map(|part| (p.offset + part.offset, part.bits)).collect()).collect()
    }
}

impl<'a> Side<'a> {
    /// The least static LDS with which it can be launched.
    fn static_lds(self) -> u64 {
        let variables = self.reach.direct_variables.iter().map(|&id| &self.program.variables[id as usize]);
        let unplaced =
            variables.filter(|variable| variable.space == space::LDS && variable.absolute.is_none());
        unplaced.fold(self.kernel().lds_size.unwrap_or(0), |sum, variable| sum.saturating_add(variable.size))
    }

    /// What is wrong with the place of a variable, if anything.
    pub(super) fn flaw(
        self,
        name: &str,
        [address, size, align]: [u64; 3],
        frame: u64,
    ) -> Option<(String, Fault)> {
        let (kind, flaw) = if address % align != 0 {
            (FaultKind::Misaligned, format!("is not aligned to {align} bytes"))
        } else if size > 0 && address.saturating_add(size) > frame {
            (FaultKind::OutsideFrame, format!("has {size} bytes, and ends outside the frame of {frame}"))
        } else {
            return None;
        };
        let reason = format!("{} puts `{name}` at LDS address {address}, where it {flaw}", self.name);
        Some((reason, Fault { kind, at: None, variables: vec![name.into()] }))
    }

    /// A variable that the kernel itself names at an address that the back end refuses.
    fn misplaced(self) -> Option<(String, Fault)> {
        let frame = self.kernel().lds_size.unwrap_or(0);
        let flaw = |variable: &Variable| {
            // Named barriers have addresses beyond all LDS.
            let address =
                variable.absolute.filter(|&address| address < MAX_LDS && variable.space == space::LDS)?;
            self.flaw(&variable.name, [address, variable.size, variable.align], frame)
        };
        let mut named = self.program.functions[self.kernel].variables.iter();
        named.find_map(|&id| flaw(&self.program.variables[id as usize]))
    }
}

impl Pair<'_> {
    /// Why a launch that BEFORE allows is not possible with AFTER.
    pub(super) fn lost_launch(&self) -> Option<String> {
        let (before, after) = (self.before.kernel(), self.after.kernel());
        if before.sizes() != after.sizes() {
            return Some("AFTER's kernel has other parameters".into());
        }
        let (least, most) = before.group_range;
        let groups =
            self.fixed_group().map_or(vec![[least, 1, 1], [most, 1, 1], [1, most, 1]], |group| vec![group]);
        if let Some([x, y, z]) =
            groups.into_iter().find(|&group| before.allows(group) && !after.allows(group))
        {
            return Some(format!(
                "BEFORE can have the group size {x},{y},{z}, but AFTER {}",
                after.describe_groups()
            ));
        }
        if let Some(axis) = (0..3).find(|&axis| after.max_groups[axis] < before.max_groups[axis]) {
            let (most, axis) = (after.max_groups[axis], ["x", "y", "z"][axis]);
            return Some(format!("AFTER allows only {most} groups in {axis}, and BEFORE more"));
        }
        if after.processor.or(before.processor) != before.processor.or(after.processor) {
            return Some("AFTER's kernel is for another processor".into());
        }
        self.lack_of_lds(self.options.dynamic_lds.map_or(0, u64::from))
    }

    /// Why these bytes of dynamic LDS fit beside BEFORE's variables, but not beside AFTER's.
    pub(super) fn lack_of_lds(&self, dynamic: u64) -> Option<String> {
        let (before, after) = (self.before.kernel(), self.after.kernel());
        let limit = after.processor.or(before.processor).or(self.options.processor()).lds_limit();
        let [old, new] = [self.before, self.after].map(|side| side.static_lds().saturating_add(dynamic));
        (old <= limit && limit < new)
            .then(|| format!("AFTER needs {new} bytes of LDS, over the limit of {limit}"))
    }

    pub(super) fn misplaced_variable(&self) -> Option<(String, Fault)> {
        self.after.misplaced().filter(|_| self.before.misplaced().is_none())
    }
}
