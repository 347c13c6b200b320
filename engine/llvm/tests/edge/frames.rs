//! Frames, and what was placed before.

use crate::case::{Case, input, run};
use lds_model::ir::Content;
use lds_model::plan::TermKind;

fn content(name: &str, address: u64) -> Content {
    Content { name: name.into(), address, size: 4, strategy: "kernel".into() }
}

#[test]
fn an_empty_plan_changes_nothing() {
    let case = Case::new("barriers");
    let before = case.ir.to_text();
    assert_eq!(case.try_apply().unwrap(), before);
}

#[test]
fn a_clone_takes_the_same_plan_and_leaves_the_original() {
    let mut case = Case::new("loop");
    case.frame("k", 4);
    case.place("v", "k", TermKind::Frame(0));
    let (before, mut clone) = (case.ir.to_text(), case.ir.clone());
    clone.apply(&case.module, &case.plan).unwrap();
    assert_eq!(case.ir.to_text(), before);
    assert_eq!(case.try_apply().unwrap(), clone.to_text());
}

#[test]
fn a_frame_that_grows_again_keeps_its_contents() {
    let mut case = Case::new("loop");
    case.frame("k", 4).contents.push(content("v", 0));
    case.place("v", "k", TermKind::Frame(0));
    let mut case = Case::of_text(&case.apply());
    case.frame("k", 8).contents.push(content("w", 4));
    let text = case.compile();
    assert_eq!(text.matches("ExplicitUse").count(), 1);
    let [frame] = &Case::of_text(&text).module.globals[..] else { panic!("{text}") };
    assert_eq!((&*frame.name, frame.address), ("k.lds.frame", Some(0)));
    assert_eq!(frame.contents, [content("v", 0), content("w", 4)]);
}

#[test]
fn a_dynamic_area_has_a_marker() {
    for size in [0, 32] {
        let mut case = Case::new("loop");
        let frame = case.frame("k", size);
        (frame.dynamic_align, frame.contents) = (Some(32), vec![content("v", size)]);
        case.place("v", "k", TermKind::Dynamic);
        let text = case.compile();
        assert!(text.contains(&format!("\"amdgpu-lds-size\"=\"{size},{size}\"")), "{text}");
        assert!(run("llc-22 -mcpu=gfx942", &text).contains("hidden_dynamic_lds_size"));
        assert_eq!(Case::of_text(&text).module.globals[0].contents, [content("v", size)]);
    }
}

#[test]
fn placed_variables_keep_their_addresses() {
    let mut case = Case::new("partly_placed");
    case.frame("k", 28);
    case.place("new", "k", TermKind::Frame(24));
    insta::assert_snapshot!(case.compile());
}

#[test]
fn other_systems_get_definitions() {
    let mut case = Case::of_text(&input("partly_placed").replace("amd-amdhsa", "mesa-mesa3d"));
    case.frame("k", 28);
    case.place("new", "k", TermKind::Frame(24));
    let text = case.apply();
    assert!(text.contains("@k.lds.frame = internal addrspace(3) global [28 x i8] poison"), "{text}");
    let assembly = run("llc-22 -mcpu=gfx1030", &run("opt-22 -O2 -S", &text));
    assert!(
        assembly.contains("offset:24")
            && assembly.contains("LDSByteSize: 28")
            && !assembly.contains("frame@abs32"),
        "{assembly}"
    );
}

#[test]
fn named_barriers_get_the_numbers_that_llvm_gives_them() {
    let mut case = Case::new("barriers");
    case.frame("k", 4);
    case.place("v", "k", TermKind::Frame(0));
    let barriers = |text: &str| -> Vec<String> {
        let assembly = run("llc-22 -mcpu=gfx1250", text);
        assembly
            .lines()
            .filter(|line| line.contains("m0") || line.contains("named_barrier"))
            .map(Into::into)
            .collect()
    };
    let (text, stock) = (case.apply(), barriers(&input("barriers")));
    assert!(stock.iter().any(|line| line.contains("s_mov_b32 m0, 2")), "{stock:?}");
    assert_eq!(barriers(&text), stock);
    assert_eq!(barriers(&run("opt-22 -O2 -S", &text)), stock);
}
