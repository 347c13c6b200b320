//! Checks the lines `? QUESTION => ANSWER` in the comments of every file in `tests/cases`. HIP files are
//! compiled at `-O0` and `-O2`, and must give the same answers at both.

use itertools::Itertools;
use lds_facts::{Access, ExclusionKind, Facts, Object, Reach};
use lds_llvm::Ir;
use lds_model::ir::{Module, Op};
use lds_model::{FunctionId, GlobalId, InstId};
use std::path::Path;
use std::process::Command;

struct Case<'m> {
    module: &'m Module,
    sharp: Facts<'m>,
    plain: Facts<'m>,
}

impl Case<'_> {
    fn function(&self, name: &str) -> FunctionId {
        self.module.function_ids().find(|&id| self.module.functions[id].name == name).expect(name)
    }

    fn global(&self, name: &str) -> GlobalId {
        self.module.global_ids().find(|&id| self.module.globals[id].name == name).expect(name)
    }

    fn names(&self, functions: impl IntoIterator<Item = FunctionId>) -> String {
        functions.into_iter().map(|id| &self.module.functions[id].name).join(" ")
    }

    fn place(&self, inst: InstId) -> String {
        let op: &str = self.module.insts[inst].operation.op.into();
        format!("{op} in {}", self.names([self.module.function_of(inst)]))
    }

    fn stores(&self, function: &str) -> impl Iterator<Item = InstId> + Clone {
        let insts = self.module.functions[self.function(function)].inst_ids().collect_vec();
        insts.into_iter().filter(|&inst| self.module.insts[inst].operation.op == Op::Store)
    }

    fn reach(&self, facts: &Facts, kernel: &str) -> String {
        let uses = facts.uses().iter().filter(|found| found.reachers.contains(&self.function(kernel)));
        uses.map(|found| &self.module.globals[found.variable].name).sorted().dedup().join(" ")
    }

    fn each_access(&self, variable: &str, describe: impl Fn(&Access) -> String) -> String {
        self.sharp.accesses(Object::Variable(self.global(variable))).list.iter().map(describe).join("; ")
    }

    fn answer(&self, question: &[&str]) -> String {
        let facts = &self.sharp;
        match *question {
            ["reach", kernel] => self.reach(facts, kernel),
            ["plain", kernel] => self.reach(&self.plain, kernel),
            ["runners", variable] => self
                .names(facts.uses_of(self.global(variable)).iter().flat_map(|found| found.runners.to_vec())),
            ["path", kernel, variable] => {
                let hops = facts.call_path(self.function(kernel), self.global(variable)).unwrap_or_default();
                hops.iter()
                    .map(|hop| self.names([hop.function]) + if hop.indirect { "*" } else { "" })
                    .join(" ")
            }
            ["exclusion", kernel, variable] => {
                match facts.exclusion(self.function(kernel), self.global(variable)) {
                    None => String::new(),
                    Some(exclusion) => match exclusion.kind {
                        ExclusionKind::Branch => self.place(exclusion.inst),
                        ExclusionKind::Callees(callees) => {
                            format!("{} to {}", self.place(exclusion.inst), self.names(callees))
                        }
                    },
                }
            }
            ["discardable"] => self.names(self.module.function_ids().filter(|&id| facts.discardable(id))),
            ["entry", function] => self.names(facts.exported_entry(self.function(function))),
            ["shader", function] => self.names(facts.shader_reaching(self.function(function))),
            ["holders"] => facts
                .readable_holders()
                .iter()
                .map(|&(holder, _)| &self.module.globals[holder].name)
                .join(" "),
            ["depths", function] => self.stores(function).map(|inst| facts.loop_depth(inst)).join(" "),
            ["dominated", function] => {
                let stores = self.stores(function);
                stores.clone().map(|a| stores.clone().filter(|&b| facts.dominates(a, b)).count()).join(" ")
            }
            ["accesses", variable] => self.each_access(variable, describe_access),
            ["addresses", variable] => self.each_access(variable, describe_address),
            ["escape", variable] => {
                let accesses = facts.accesses(Object::Variable(self.global(variable)));
                let leaves = accesses.leaves.iter().map(|&id| format!("leaves {}", self.names([id])));
                accesses.escape.map(|inst| self.place(inst)).into_iter().chain(leaves).join(", ")
            }
            ["clash", kernel] => {
                let clashes = facts.clashes(self.global("a"), self.global("b"), self.function(kernel));
                clashes.first().map_or_else(String::new, |&(variable, index)| {
                    let inst = facts.accesses(Object::Variable(variable)).list[index].inst;
                    format!("{} {}", self.module.globals[variable].name, self.place(inst))
                })
            }
            _ => panic!("unknown question {question:?}"),
        }
    }
}

/// Such as `rw 4 at 8`: the direction, the size and the alignment of the offset.
fn describe_access(access: &Access) -> String {
    let flag = |is_set, text| if is_set { text } else { "" };
    let size = access.size.map_or("?".into(), |size| size.to_string());
    let (direction, dma) =
        (flag(access.reads, "r").to_owned() + flag(access.writes, "w"), flag(access.dma, " dma"));
    format!(
        "{direction} {size} at {}{dma}{}",
        access.offset_align.min(1024),
        flag(!access.exclusive, " shared")
    )
}

/// Such as `8 + 128*[0,31]! + 4*[?]`, where `!` marks a divergent index.
fn describe_address(access: &Access) -> String {
    let Some(address) = &access.address else { return "inexact".into() };
    let indices = address.indices.iter().map(|index| {
        let range =
            if index.max - index.min > 1 << 30 { "?".into() } else { format!("{},{}", index.min, index.max) };
        format!("{}*[{range}]{}", index.stride, if index.divergent { "!" } else { "" })
    });
    std::iter::once(address.offset.to_string()).chain(indices).join(" + ")
}

fn compile(path: &Path, level: &str) -> Vec<u8> {
    let flags = "-x hip --cuda-device-only --offload-arch=gfx90a -nogpuinc -nogpulib -emit-llvm -S -o -";
    let output = Command::new("clang-22").args(flags.split(' ')).arg(level).arg(path).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

fn read(name: &str, ir: &[u8]) -> Module {
    Ir::parse(name, ir).unwrap_or_else(|error| panic!("{name}: {error:?}")).read()
}

/// The wrong answers that `ir` gives to the questions in `source`.
fn check(name: &str, source: &str, ir: &[u8]) -> Vec<String> {
    let module = read(name, ir);
    let case = Case {
        module: &module,
        sharp: Facts::new(&module, Reach::Sharp),
        plain: Facts::new(&module, Reach::CallGraph),
    };
    for (sharp, plain) in case.sharp.uses().iter().zip_eq(case.plain.uses()) {
        assert!(sharp.reachers.iter().all(|kernel| sharp.runners.contains(kernel)), "{name}: {sharp:?}");
        assert!(sharp.runners.iter().all(|kernel| plain.reachers.contains(kernel)), "{name}: {sharp:?}");
    }
    let lines = source
        .lines()
        .filter_map(|line| line.trim_start_matches([';', '/', ' ']).strip_prefix("? "))
        .collect_vec();
    assert!(!lines.is_empty(), "{name} asks nothing");
    let wrong = lines.into_iter().filter_map(|line| {
        let (question, expected) = line.split_once(" => ").expect(line);
        let answer = case.answer(&question.split(' ').collect_vec());
        let answer = if answer.is_empty() { "none" } else { &answer };
        (answer != expected).then(|| format!("{name}: {line}, but got: {answer}"))
    });
    wrong.collect()
}

#[test]
fn files_give_their_answers() {
    let mut wrong = Vec::new();
    for entry in std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases")).unwrap() {
        let path = entry.unwrap().path();
        let (name, source) =
            (path.file_name().unwrap().to_string_lossy(), std::fs::read_to_string(&path).unwrap());
        if name.ends_with(".hip") {
            wrong.extend(
                ["-O0", "-O2"]
                    .iter()
                    .flat_map(|level| check(&format!("{name} {level}"), &source, &compile(&path, level))),
            );
        } else {
            wrong.extend(check(&name, &source, source.as_bytes()));
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

const HEADER: &str = "target triple = \"amdgcn-amd-amdhsa\"
@a = addrspace(3) global i32 poison
@b = addrspace(3) global i32 poison
";

/// A kernel that passes 0 down `depth` functions with this body, where only another number leads to `@b`.
fn chain(depth: usize, body: impl Fn(usize) -> String) -> String {
    let functions = (0..depth)
        .map(|level| format!("define internal void @f{level}(i64 %n) {{\n{}\nret void\n}}", body(level + 1)));
    format!(
        "{HEADER}{}
        define internal void @f{depth}(i64 %n) {{
          %zero = icmp eq i64 %n, 0
          br i1 %zero, label %a, label %b
        a:
          store i32 0, ptr addrspace(3) @a
          ret void
        b:
          store i32 0, ptr addrspace(3) @b
          ret void
        }}
        define amdgpu_kernel void @k() {{
          call void @f0(i64 0)
          ret void
        }}",
        functions.format("\n")
    )
}

#[test]
fn a_deep_chain_of_calls_needs_no_stack() {
    let ir = chain(100_000, |next| format!("call void @f{next}(i64 %n)"));
    let questions = "? reach k => a\n? plain k => a b\n? exclusion k b => br in f100000\n? clash k => none";
    assert_eq!(check("chain", questions, ir.as_bytes()), [""; 0]);
}

#[test]
fn exponentially_many_contexts_are_cut_short() {
    let twice = |next| {
        format!(
            "%l = shl i64 %n, 1\n%r = or i64 %l, 1\ncall void @f{next}(i64 %l)\ncall void @f{next}(i64 %r)"
        )
    };
    let questions = "? reach k => a b\n? clash k => a store in f60";
    assert_eq!(check("tree", questions, chain(60, twice).as_bytes()), [""; 0]);
}
