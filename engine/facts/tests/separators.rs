//! Holds `Facts::separators` to the marks in `separators.ll`, and to the clashes once the barriers are there.

use itertools::Itertools;
use lds_facts::{Facts, Reach};
use lds_llvm::Ir;

const SOURCE: &str = include_str!("separators.ll");
const MARK: &str = "; separator";
const BARRIER: &str = "fence syncscope(\"workgroup\") release
call void @llvm.amdgcn.s.barrier()
fence syncscope(\"workgroup\") acquire";

/// Each kernel's name, whether `@a` and `@b` clash in it, and the positions of its separators.
fn answers(source: &str) -> Vec<(String, bool, Vec<usize>)> {
    let module = Ir::parse("separators.ll", source.as_bytes()).unwrap().read();
    let facts = Facts::new(&module, Reach::Sharp);
    let [a, b] =
        ["a", "b"].map(|name| module.global_ids().find(|&id| module.globals[id].name == name).unwrap());
    let answer = |&kernel| {
        let (separators, function) = (facts.separators(a, b, kernel), &module.functions[kernel]);
        let positions = separators.iter().map(|inst| (inst.0 - function.insts.start) as usize).collect();
        (function.name.clone(), !facts.traced_clashes(a, b, kernel).is_empty(), positions)
    };
    facts.kernels().iter().map(answer).collect()
}

#[test]
fn separators_are_the_marked_instructions() {
    let bodies = SOURCE.split("define amdgpu_kernel").skip(1);
    for ((name, clashes, found), body) in answers(SOURCE).into_iter().zip_eq(bodies) {
        let insts = body.lines().take_while(|&line| line != "}").filter(|line| line.starts_with("  "));
        assert_eq!(found, insts.positions(|line| line.ends_with(MARK)).collect_vec(), "{name}");
        assert_eq!(clashes, name != "ordered", "{name}");
    }
}

#[test]
fn barriers_at_the_separators_end_the_clashes() {
    let separated =
        |line: &str| if line.ends_with(MARK) { format!("{BARRIER}\n{line}") } else { line.into() };
    let after = answers(&SOURCE.lines().map(separated).join("\n"));
    for ((name, clashed, separators), (_, clashes, _)) in answers(SOURCE).into_iter().zip_eq(after) {
        assert_eq!(clashes, clashed && separators.is_empty(), "{name}");
    }
}
