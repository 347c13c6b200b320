//! What the test targets share.

use lds_facts::Annotations;
use lds_llvm::Ir;
use lds_model::InstId;
use lds_model::ir::{ConstantKind, Module, Op, Value};
use lds_model::types::TypeKind;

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
    add_floats(ir, module, &mut annotations);
    annotations
}

/// The predicates of `fcmp`, in the order of LLVM's numbers.
const PREDICATES: &str =
    "PredicateFalse OEQ OGT OGE OLT OLE ONE ORD UNO UEQ UGT UGE ULT ULE UNE PredicateTrue";

fn add_floats(ir: &Ir, module: &Module, annotations: &mut Annotations) {
    let blocks = ir.module().get_functions().flat_map(|function| function.get_basic_blocks());
    for (index, inst) in blocks.flat_map(|block| block.get_instructions()).enumerate() {
        let operation = &module.insts[index].operation;
        if operation.op == Op::FCmp {
            let name = format!("{:?}", inst.get_fcmp_predicate().unwrap());
            let number = PREDICATES.split(' ').position(|it| it == name).unwrap();
            annotations.float_predicates.insert(InstId::new(index), number as u8);
        }
        for (at, &operand) in (0..).zip(&operation.operands) {
            if let Value::Constant(id) = operand
                && matches!(module.constants[id].kind, ConstantKind::Other(_))
                && matches!(module.types[module.constants[id].ty].kind, TypeKind::Float(_))
            {
                let float = inst.get_operand(at).unwrap().unwrap_value().into_float_value();
                annotations.floats.insert(id, float.get_constant().unwrap().0);
            }
        }
    }
}
