//! Checks the lines `? QUESTION => ANSWER` in the comments of every file in `tests/cases`. HIP files are
//! compiled at `-O0` and `-O2`, and must give the same answers at both. In a file that says `PROMISED`,
//! a kernel's only group size is promised.

use itertools::Itertools;
use lds_facts::{Access, Address, Barrier, ExclusionKind, Facts, Known, Likely, Loop, Object, Reach, Sample};
use lds_llvm::Ir;
use lds_model::ir::{Module, Op, Value};
use lds_model::types::space;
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

    /// A variable, or `KERNEL.N` for what a parameter points into.
    fn object(&self, name: &str) -> Object {
        match name.split_once('.').and_then(|(kernel, index)| Some((kernel, index.parse().ok()?))) {
            Some((kernel, index)) => Object::Argument(self.function(kernel), index),
            None => Object::Variable(self.global(name)),
        }
    }

    fn object_name(&self, object: Object) -> String {
        match object {
            Object::Variable(global) => self.module.globals[global].name.clone(),
            Object::Argument(kernel, index) => format!("{}.{index}", self.names([kernel])),
            Object::Alloca(_) => "alloca".into(),
        }
    }

    /// The values that `function` passes to `@show`.
    fn shown(&self, function: &str) -> impl Iterator<Item = Value> {
        let (module, show) = (self.module, Some(self.function("show")));
        let calls = module.functions[self.function(function)].inst_ids();
        calls.filter(move |&it| module.callee(it) == show).map(|it| module.insts[it].operation.operands[0])
    }

    /// For each access of `object`, what `describe` says of its runs and samples in a group of this width.
    fn each_estimate(
        &self,
        [kernel, width, object]: [&str; 3],
        describe: fn(u64, &[Sample]) -> String,
    ) -> String {
        let likely = Likely::new([width.parse().unwrap(), 1, 1], 64, None);
        let estimates = self.sharp.estimates(self.function(kernel), &likely);
        let accesses = self.sharp.traced(self.object(object)).list.iter();
        accesses
            .map(|it| describe(estimates.runs(it.inst), estimates.samples(it.inst, it.operand)))
            .join("; ")
    }

    /// For each barrier, such as `lds, global in a wave, needs 0`: where it has hazards, and the barriers that it
    /// relies on to have none between waves.
    fn hazards(&self, kernel: FunctionId) -> String {
        let barriers = self.sharp.barriers(kernel);
        let describe = |barrier: &Barrier| {
            let hazards = self.sharp.hazards(kernel, barrier.inst);
            let spaces =
                [(space::LDS, "lds"), (space::GLOBAL, "global")].into_iter().filter_map(|(space, name)| {
                    let is_within =
                        hazards.list.iter().filter(|it| it.space == space).map(|it| it.within_wave).min()?;
                    Some(format!("{name}{}", if is_within { " in a wave" } else { "" }))
                });
            let trips = hazards.wave_trips.map(|it| format!("a wave if {:?} {}", it.predicate, it.bound));
            let relied = barriers.iter().positions(|it| hazards.relies_on.contains(&it.inst)).join(" ");
            let needs = (hazards.list.iter().all(|it| it.within_wave) && !relied.is_empty())
                .then(|| format!("needs {relied}"));
            let free = hazards.list.is_empty().then(|| "free".into());
            free.into_iter().chain(spaces).chain(trips).chain(needs).join(", ")
        };
        barriers.iter().map(describe).join("; ")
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
            ["addresses", variable] => self.each_access(variable, |it| describe_address(it.address.as_ref())),
            ["traced-addresses", object] => facts
                .traced_addresses(self.object(object))
                .iter()
                .map(|it| describe_address(it.as_ref()))
                .join("; "),
            ["last", object] => {
                let object = self.object(object);
                facts.traced(object).list.iter().map(|access| facts.last_offset(object, access)).join(" ")
            }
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
            ["traced", object] => {
                let traced = facts.traced(self.object(object));
                let escape = traced.escape.map(|inst| format!("escapes at {}", self.place(inst)));
                let partners = traced.partners.iter().map(|&it| format!("with {}", self.object_name(it)));
                traced.list.iter().map(describe_access).chain(escape).chain(partners).join("; ")
            }
            ["loops", function] => facts.loops(self.function(function)).iter().map(describe_loop).join("; "),
            ["known", function] => {
                let known = |value| facts.known(self.function(function), value);
                self.shown(function).map(known).map(describe_known).join("; ")
            }
            ["offsets", object] => {
                let accesses = facts.traced(self.object(object)).list.iter();
                accesses.map(|it| describe_known(facts.known_offset(it.pointer(self.module)))).join("; ")
            }
            ["runs", kernel, width, object] => {
                self.each_estimate([kernel, width, object], |runs, _| runs.to_string())
            }
            ["samples", kernel, width, object] => {
                self.each_estimate([kernel, width, object], describe_samples)
            }
            ["traced-clash", kernel] => {
                let clashes = facts.traced_clashes(self.global("a"), self.global("b"), self.function(kernel));
                clashes.first().map_or_else(String::new, |&(variable, index)| {
                    let inst = facts.traced(Object::Variable(variable)).list[index].inst;
                    format!("{} {}", self.module.globals[variable].name, self.place(inst))
                })
            }
            ["hazards", kernel] => self.hazards(self.function(kernel)),
            ["fences", kernel] => {
                facts.barriers(self.function(kernel)).iter().map(|it| it.fences.len()).join(" ")
            }
            ["sharing", object] => format!("{:?}", facts.sharing(self.object(object))),
            ["touched", object] => {
                format!("{:?}", facts.touched_bytes(self.object(object)).unwrap_or(0..u64::MAX))
            }
            ["touchers", kernel, object, offset] => {
                let found =
                    facts.touchers(self.function(kernel), self.object(object), offset.parse().unwrap(), 64);
                format!("{:?} in {:?}", found.items, found.waves)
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

/// Such as `depth 1 step 4 bounded trips 8`.
fn describe_loop(found: &Loop) -> String {
    let counter = found.counter.map_or(String::new(), |counter| {
        format!(" step {}{}", counter.step, if counter.bound.is_some() { " bounded" } else { "" })
    });
    let trips =
        found.max_trips.filter(|&trips| trips < 1 << 24).map_or("?".into(), |trips| trips.to_string());
    format!("depth {}{counter} trips {trips}", found.depth)
}

/// Such as `4n+1 to 61`: the known low bits and the greatest value.
fn describe_known(known: Known) -> String {
    let period = 1u128 << (known.zeros | known.ones).trailing_ones();
    let max = if known.max < 1 << 24 { known.max.to_string() } else { "?".into() };
    let general = || format!("{period}n+{} to {max}", u128::from(known.ones) % period);
    known.as_constant().map_or_else(general, |value| value.to_string())
}

/// Such as `2 of 64 lanes 128 apart`: the runs with each number of lanes and distance between the first two.
fn describe_samples(_: u64, samples: &[Sample]) -> String {
    let distance = |lanes: &[(u8, u32)]| lanes.get(1).map_or(0, |it| i64::from(it.1) - i64::from(lanes[0].1));
    let counts = samples.iter().map(|it| ((it.lanes.len(), distance(&it.lanes)), it.count));
    let counts = counts.into_grouping_map().sum().into_iter().sorted();
    counts.map(|((lanes, distance), count)| format!("{count} of {lanes} lanes {distance} apart")).join(", ")
}

/// Such as `8 + 128*[0,31]! + 4*[?]`, where `!` marks a divergent index.
fn describe_address(address: Option<&Address>) -> String {
    let Some(address) = address else { return "inexact".into() };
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

/// Promises one row of work-items to each kernel whose launch bounds allow only one size.
fn promise_sizes(module: &mut Module) {
    for kernel in module.function_ids() {
        let bounds = module.functions[kernel].attribute("amdgpu-flat-work-group-size");
        if let Some(Ok(size)) = bounds.map(|bounds| bounds.split(',').all_equal_value()) {
            let shape = [size.parse().unwrap(), 1, 1];
            let launch = module.launches.entry(kernel).or_default();
            (launch.group_shape, launch.is_promised) = (Some(shape), true);
        }
    }
}

/// The wrong answers that `ir` gives to the questions in `source`.
fn check(name: &str, source: &str, ir: &[u8]) -> Vec<String> {
    let ir = Ir::parse(name, ir).unwrap_or_else(|error| panic!("{name}: {error:?}"));
    let mut module = ir.read();
    if source.contains("PROMISED") {
        promise_sizes(&mut module);
    }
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
    let questions = "? reach k => a\n? plain k => a b\n? exclusion k b => br in f100000\n? clash k => none\n\
        ? runs k 64 a => 0\n? sharing a => Group";
    assert_eq!(check("chain", questions, ir.as_bytes()), [""; 0]);
}

#[test]
fn exponentially_many_contexts_are_cut_short() {
    let twice = |next| {
        format!(
            "%l = shl i64 %n, 1\n%r = or i64 %l, 1\ncall void @f{next}(i64 %l)\ncall void @f{next}(i64 %r)"
        )
    };
    let questions =
        "? reach k => a b\n? clash k => a store in f60\n? touched a => 0..4\n? sharing a => Group";
    assert_eq!(check("tree", questions, chain(60, twice).as_bytes()), [""; 0]);
}
