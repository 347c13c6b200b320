//! New code, and edits of instructions.

use crate::case::Case;
use lds_llvm::EmitError;
use lds_model::ir::{Ordering, Predicate, Value};
use lds_model::plan::{Aliasing, Edit, Effect, Point, Step, TermKind};

fn placed_loop() -> Case {
    let mut case = Case::new("loop");
    case.frame("k", 64);
    case.place("v", "k", TermKind::Frame(0));
    case
}

#[test]
fn control_flow_splits_blocks() {
    let mut case = placed_loop();
    let (kernel, bit) = (case.function("k"), case.plan.types.int(1));
    let [zero, four, counter] =
        [TermKind::Int(0), TermKind::Int(4), TermKind::Counter(0)].map(|kind| case.word(kind));
    let (lane, frame) = (case.intrinsic("llvm.amdgcn.workitem.id.x"), case.lds(TermKind::Frame(4)));
    let (out, end) = (case.input(Value::Argument(kernel, 0)), case.input(Value::Argument(kernel, 2)));
    let (condition, slot) = (
        case.term(bit, TermKind::Compare(Predicate::Eq, lane, zero)),
        case.lds(TermKind::Offset(frame, counter)),
    );
    let [clear, write] = [slot, out]
        .map(|pointer| vec![Step::Compute(case.void(Effect::Store { align: 4 }, &[zero, pointer]))]);
    let fence = case.void(Effect::Fence { ordering: Ordering::Release, scope: "wavefront".into() }, &[]);
    let barrier = case.void(Effect::Intrinsic("llvm.amdgcn.wave.barrier".into()), &[]);
    let body = vec![Step::If { condition, then: clear, otherwise: Vec::new() }];
    let on_entry = vec![
        Step::Loop { counter, start: zero, end, step: four, body },
        Step::Compute(fence),
        Step::Compute(barrier),
    ];
    let in_loop = vec![Step::If { condition, then: write.clone(), otherwise: write }];
    case.plan.edits.push(Edit::Insert { at: Point::After(case.inst("%i")), code: in_loop });
    case.plan.edits.push(Edit::Insert { at: Point::Entry(kernel), code: on_entry });
    insta::assert_snapshot!(case.compile());
}

#[test]
fn a_replaced_alloca_retypes_what_derives_from_it() {
    let mut case = Case::new("alloca");
    case.frame("k", 48);
    let with = case.lds(TermKind::Frame(16));
    case.plan.edits.push(Edit::Replace { inst: case.inst("%array"), with });
    case.plan.edits.push(Edit::Remove { inst: case.inst("call void @llvm.memset") });
    insta::assert_snapshot!(case.compile());
}

#[test]
fn a_merge_with_another_pointer_cannot_be_retyped() {
    let mut case = Case::new("alloca");
    let with = case.lds(TermKind::Int(16));
    case.plan.edits.push(Edit::Replace { inst: case.inst("%end"), with });
    assert!(matches!(case.try_apply(), Err(EmitError::Retype { user, space: 3 }) if user.contains("icmp")));
}

#[test]
fn an_access_can_move_to_another_space() {
    let mut case = placed_loop();
    let (inst, with) = (case.inst("%x"), case.lds(TermKind::Frame(8)));
    case.plan
        .edits
        .extend([Edit::Operand { inst, index: 0, with }, Edit::Align { inst, index: 0, align: 8 }]);
    let text = case.compile();
    assert!(
        text.contains("({ [8 x i8], i8 }, ptr addrspace(3) @k.lds.frame, i32 0, i32 1), align 8")
            && !text.contains("%p ="),
        "{text}"
    );
}

#[test]
fn a_removed_instruction_may_have_no_user_left() {
    let mut case = placed_loop();
    case.plan.edits.push(Edit::Remove { inst: case.inst("%x") });
    assert!(matches!(case.try_apply(), Err(EmitError::StillUsed { user, .. }) if user.contains("store")));
}

#[test]
fn scopes_join_those_that_an_access_may_keep() {
    let mut case = placed_loop();
    let (load, store) = (case.inst("%x"), case.inst("store i32 %x"));
    case.plan.overlapping.push(store);
    case.plan.aliasing.push(Aliasing { groups: vec![vec![load], vec![store]] });
    let text = case.compile();
    let lines = text.lines().filter(|line| line.starts_with('!') || line.contains("!alias.scope"));
    insta::assert_snapshot!(lines.collect::<Vec<_>>().join("\n"));
}

#[test]
fn a_wrong_intrinsic_is_an_error() {
    let error = |name| {
        let mut case = placed_loop();
        let code = vec![Step::Compute(case.intrinsic(name))];
        case.plan.edits.push(Edit::Insert { at: Point::Entry(case.function("k")), code });
        case.try_apply().unwrap_err()
    };
    assert_eq!(error("llvm.amdgcn.nothing"), EmitError::UnknownIntrinsic("llvm.amdgcn.nothing".into()));
    assert_eq!(error("k"), EmitError::UnknownIntrinsic("k".into()));
    for name in ["llvm.amdgcn.s.barrier", "llvm.memcpy.p3.p1.i32", "llvm.umin.i32", "llvm.lifetime.start.p5"]
    {
        assert!(matches!(error(name), EmitError::Invalid(message) if message.contains(name)), "{name}");
    }
}
