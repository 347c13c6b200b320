//! Tells a debugger where the variables went: each is described as an offset into a frame.

use super::Emitter;
use crate::raw::{Md, Val};
use lds_model::plan::Edit;
use rustc_hash::{FxHashMap, FxHashSet};

const DEBUG: &str = "dbg";
const PLUS: u64 = 0x23;
/// The operations of DWARF with which compilers describe a variable in LDS, or a piece of one.
const OPERATIONS: [(&str, u64); 5] = [
    ("DW_OP_constu", 0x10),
    ("DW_OP_swap", 0x16),
    ("DW_OP_xderef", 0x18),
    ("DW_OP_plus_uconst", PLUS),
    ("DW_OP_LLVM_fragment", 0x1000),
];

/// The `DIGlobalVariableExpression`s of a variable.
pub fn descriptions(variable: Val) -> impl Iterator<Item = Md> {
    let kind = variable.ty().context().kind(DEBUG);
    variable.attachments().into_iter().filter(move |&(found, _)| found == kind).map(|(_, node)| node)
}

impl Emitter<'_> {
    pub(super) fn locate_for_debugger(&mut self) {
        if self.target.debug_version() == 0 {
            return;
        }
        for edit in &self.plan.edits {
            // No location is better than one at which the elements are in another order.
            if let Edit::Rearranged { variable } = edit {
                self.handles.globals[variable.index()].detach(self.context.kind(DEBUG));
            }
        }
        let (places, mut defined) = (self.single_places(), FxHashSet::default());
        for &id in self.plan.dead_variables.iter().filter(|_| self.module.places_declarations()) {
            let Some(&Some((frame, address))) = places.get(self.module.globals[id].name.as_str()) else {
                continue;
            };
            let variable = self.handles.globals[id.index()];
            let mut is_described = false;
            while let Some(description) = self.moved_description(variable, address) {
                frame.add_debug_info(description);
                is_described = true;
            }
            // Debug info names the frame's symbol, which the back end does not define. A loader would look for it.
            if is_described && defined.insert(frame) {
                self.target.append_assembly(&format!(".set \"{}\", 0", frame.name()));
            }
        }
    }

    /// For each name, a frame and the address there, unless it has another address in another frame.
    fn single_places(&self) -> FxHashMap<&str, Option<(Val, u64)>> {
        let mut places = FxHashMap::default();
        let is_plain = |frame: &Val| {
            frame.raw_name().iter().all(|byte| byte.is_ascii_graphic() && !b"\"\\".contains(byte))
        };
        for frame in &self.plan.frames {
            let holder = self.areas[&frame.kernel].frame.filter(is_plain);
            for content in &frame.contents {
                let first = places.entry(content.name.as_str()).or_insert(holder.zip(Some(content.address)));
                *first = first.filter(|&(_, address)| address == content.address);
            }
        }
        places
    }

    /// Takes one description from the variable, and adds `address` to its location.
    fn moved_description(&self, variable: Val, address: u64) -> Option<Md> {
        let first = descriptions(variable).next()?;
        let expression = self.context.wrap(first).items().get(1)?.print();
        let words =
            expression.split_once('(')?.1.strip_suffix(')')?.split(", ").filter(|word| !word.is_empty());
        let code = |word: &str| OPERATIONS.iter().find(|(name, _)| *name == word).map(|&(_, code)| code);
        let old: Vec<u64> = words.map(|word| code(word).or(word.parse().ok())).collect::<Option<_>>()?;
        let offset = [PLUS, address].into_iter().filter(|_| address > 0);
        self.context
            .wrap(first)
            .set_item(1, self.target.debug_expression(&Vec::from_iter(offset.chain(old))));

        // The change may have merged the node with an equal one, so the handle is fetched again.
        let mut all = descriptions(variable).collect::<Vec<_>>().into_iter();
        variable.detach(self.context.kind(DEBUG));
        let moved = all.next();
        all.for_each(|rest| variable.add_debug_info(rest));
        moved
    }
}
