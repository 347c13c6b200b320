//! What the test targets share.

use lds_facts::Annotations;
use lds_llvm::Ir;
use lds_model::InstId;
use lds_model::ir::{Module, Op};

/// The annotations of `module`, from the text of its IR.
pub fn annotations(ir: &Ir, module: &Module) -> Annotations {
    let (text, mut annotations) = (ir.to_text(), Annotations::default());
    let bodies = module.function_ids().filter(|&id| !module.functions[id].is_declaration());
    for (function, line) in bodies.zip(text.lines().filter(|line| line.starts_with("define "))) {
        let parameters = line.split_once('@').unwrap().1.split('%').zip(0..);
        annotations
            .noalias
            .extend(parameters.filter(|it| it.0.contains(" noalias ")).map(|it| (function, it.1)));
    }
    let fences =
        (0..module.insts.len()).map(InstId::new).filter(|&it| module.insts[it].operation.op == Op::Fence);
    let lines = text.lines().filter(|line| line.starts_with("  fence "));
    annotations.global_fences.extend(fences.zip(lines).filter(|it| !it.1.contains("!mmra")).map(|it| it.0));
    annotations
}
