//! Whether waves can wait for each other by other means than the work-group's barrier.

use crate::Facts;
use crate::query::constant;
use lds_model::intrinsics::Synchronisation;
use lds_model::ir::{ConstantKind, Detail, Function, Op};
use lds_model::{FunctionId, InstId};

/// Whether a fence's scope holds a whole work-group. The `-one-as` forms do not wait for LDS.
pub(crate) fn is_wide_scope(scope: &str) -> bool {
    matches!(scope, "workgroup" | "cluster" | "agent" | "")
}

/// How a call of a declaration makes waves wait. Without a row in the table, LLVM's attributes decide.
pub(crate) fn synchronisation_of(declaration: &Function) -> Synchronisation {
    match declaration.intrinsic() {
        Some(intrinsic) if intrinsic.is_known() => intrinsic.sync,
        _ if declaration.attribute("memory") == Some("none") || declaration.attribute("nosync").is_some() => {
            Synchronisation::None
        }
        _ => Synchronisation::Unknown,
    }
}

impl Facts<'_> {
    /// Whether some kernel that runs `function` can make a wave wait for a signal from elsewhere.
    pub(crate) fn runs_with_signals(&self, function: FunctionId) -> bool {
        let marked = self.signalled.get_or_init(|| {
            let (module, graph) = (self.module, self.graph());
            let receives: Vec<_> =
                module.functions.iter().map(|it| it.inst_ids().any(|inst| self.may_receive(inst))).collect();
            let is_receiver = |&node: &usize| match graph.nodes[node].function {
                Some(id) if module.functions[id].is_declaration() => {
                    synchronisation_of(&module.functions[id]) != Synchronisation::None
                }
                Some(id) => receives[id.index()],
                None => true,
            };
            let leads = graph.leading_to((0..graph.nodes.len()).filter(is_receiver));
            let is_signalled = |id| self.reachers(id).iter().any(|kernel| leads[kernel.index()]);
            module.function_ids().map(is_signalled).collect()
        });
        marked[function.index()]
    }

    /// Whether a wave can learn by `inst` that another has got somewhere.
    fn may_receive(&self, inst: InstId) -> bool {
        let (module, operation) = (self.module, &self.module.insts[inst].operation);
        match (operation.op, &operation.detail) {
            // An atomic whose result is unused only sends.
            (_, &Detail::Memory { volatile, atomic, .. }) => (volatile || atomic) && !self.users(inst).is_empty(),
            (Op::Call, _) => match module.callee(inst).map(|callee| &module.functions[callee]) {
                Some(callee) => callee.is_intrinsic() && synchronisation_of(callee) == Synchronisation::Unknown,
                None => operation.operands.last().is_some_and(|&callee| {
                    matches!(constant(module, callee), Some(ConstantKind::Assembly(text)) if !text.is_empty())
                }),
            },
            _ => false,
        }
    }
}
