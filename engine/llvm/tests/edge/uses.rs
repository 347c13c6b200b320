//! Replacing variables.

use crate::case::Case;
use lds_llvm::EmitError;
use lds_model::ir::{Op, Value};
use lds_model::plan::{Edit, Effect, Point, Step, TermKind};

fn constants() -> Case {
    let mut case = Case::new("constants");
    case.frame("k", 36);
    case.place("a", "k", TermKind::Frame(0));
    case.plan.dead_functions.push(case.function("unused"));
    case
}

#[test]
fn constants_stay_constants() {
    let mut case = constants();
    case.place("a", "f", TermKind::Int(0));
    case.place("b", "f", TermKind::Int(32));
    insta::assert_snapshot!(case.compile());
}

#[test]
fn constants_over_computed_addresses_become_instructions() {
    let mut case = constants();
    case.plan.kernel_ids.push((case.function("k"), 0));
    let (a, b) = (case.lookup(&[0]), case.lookup(&[32]));
    case.replace("a", "f", a, false);
    case.replace("b", "f", b, false);
    insta::assert_snapshot!(case.compile());
}

#[test]
fn an_address_can_be_computed_at_each_use() {
    let mut case = constants();
    let a = case.lookup(&[0]);
    case.replace("a", "f", a, true);
    case.place("b", "f", TermKind::Int(32));
    assert_eq!(case.compile().matches("call i32 @llvm.amdgcn.lds.kernel.id").count(), 3);
}

#[test]
fn new_code_and_other_replacements_can_name_a_variable() {
    let mut case = constants();
    let (a, variable, end) =
        (case.lookup(&[0]), case.input(Value::Global(case.global("a"))), case.word(TermKind::Int(32)));
    let b = case.lds(TermKind::Offset(variable, end));
    case.replace("a", "f", a, false);
    case.replace("b", "f", b, false);
    let store = case.void(Effect::Store { align: 4 }, &[end, variable]);
    case.plan
        .edits
        .push(Edit::Insert { at: Point::Entry(case.function("f")), code: vec![Step::Compute(store)] });
    assert!(!case.compile().contains("@a"));
}

#[test]
fn a_variable_that_is_still_used_is_not_removed() {
    assert!(
        matches!(constants().try_apply(), Err(EmitError::StillUsed { user, .. }) if user.contains("`f`"))
    );
}

#[test]
fn the_kernel_id_reaches_its_reader() {
    let mut case = Case::new("attributes");
    case.frame("k", 4);
    case.plan.kernel_ids.push((case.function("k"), 3));
    let address = case.lookup(&[0, 0, 0, 0]);
    case.replace("v", "address", address, false);
    insta::assert_snapshot!(case.compile());
}

#[test]
fn a_function_that_loads_a_cell_reads_memory() {
    let mut case = Case::new("attributes");
    case.frame("k", 8);
    let cell = case.lds(TermKind::Int(4));
    let loaded = case.word(case.effect(Effect::Load { align: 4 }, &[cell]));
    let address = case.lds(TermKind::Pure(Op::IntToPtr, vec![loaded]));
    case.replace("v", "address", address, false);
    insta::assert_snapshot!(case.compile());
}

#[test]
fn debug_records_get_the_address_and_zero_is_not_promised_to_be_nonnull() {
    let mut case = Case::new("debug");
    case.frame("k", 4);
    case.place("v", "k", TermKind::Int(0));
    let text = case.compile();
    assert!(text.contains("#dbg_value(ptr addrspace(3) null"), "{text}");
    assert!(!text.contains("nonnull") && !text.contains("comdat"), "{text}");
}

#[test]
fn long_call_chains_need_no_stack() {
    const DEPTH: usize = 100_000;
    let link = |n| format!("define void @f{n}() #0 {{\n  call void @f{}()\n  ret void\n}}\n", n + 1);
    let last = format!("define void @f{DEPTH}() #0 {{\n  store i8 0, ptr addrspace(3) @v\n  ret void\n}}\n");
    let rest = "@v = addrspace(3) global i8 poison\nattributes #0 = { \"amdgpu-no-lds-kernel-id\" }";
    let mut case = Case::of_text(&((0..DEPTH).map(link).collect::<String>() + &last + rest));
    let address = case.lookup(&[0]);
    case.replace("v", &format!("f{DEPTH}"), address, false);
    assert!(!case.apply().contains("amdgpu-no-lds-kernel-id"));
}
