//! Runs the files under `cases/`. A file's folder is the verdict that it must get.
//!
//! A file holds both modules: lines that start with `-` are only in BEFORE, and those with `+` only in
//! AFTER. Comments of the form `; KEY: VALUE` set options, or name the fault to expect.

mod observing;

use std::path::Path;

use inkwell::OptimizationLevel;
use inkwell::context::Context;
use inkwell::memory_buffer::MemoryBuffer;
use inkwell::module::Module;
use inkwell::passes::PassBuilderOptions;
use inkwell::targets::{CodeModel, InitializationConfig, RelocMode, Target, TargetData, TargetTriple};
use lds_verify::{Options, Program, Report, Verdict, verify};

const TRIPLE: &str = "amdgcn-amd-amdhsa";

struct Case {
    text: String,
    context: Context,
}

impl Case {
    fn read(path: &Path) -> Case {
        Case { text: std::fs::read_to_string(path).unwrap(), context: Context::create() }
    }

    /// The module without the lines that start with `other`.
    fn module(&self, other: char) -> Module<'_> {
        let lines = self.text.lines().filter(|line| !line.starts_with(other));
        let text: Vec<_> = lines.map(|line| line.trim_start_matches(['+', '-'])).collect();
        let text = format!("target triple = \"{TRIPLE}\"\n{}\n\0", text.join("\n"));
        let buffer = || MemoryBuffer::create_from_memory_range_copy(text.as_bytes(), "case");
        let [module, copy] =
            [buffer(), buffer()].map(|text| self.context.create_module_from_ir(text).unwrap());
        // The verifier needs the size of LDS pointers, but the module itself stays without a data layout.
        copy.set_data_layout(&TargetData::create("p3:32:32-p5:32:32-A5").get_data_layout());
        copy.verify().unwrap();
        module
    }

    fn values(&self, key: &str) -> Vec<&str> {
        let prefix = format!("; {key}: ");
        self.text.lines().filter_map(|line| line.strip_prefix(&prefix)).collect()
    }

    fn options(&self) -> Options {
        Options {
            group_size: self.values("group-size").pop().map(|size| size.parse().unwrap()),
            arguments: self.values("arg").iter().map(|argument| argument.parse().unwrap()).collect(),
            dynamic_lds: self.values("dynamic-lds").pop().map(|bytes| bytes.parse().unwrap()),
            cpu: self.values("cpu").pop().map(String::from),
            steps: 200_000,
            ..Options::default()
        }
    }

    fn verify(&self, before: &Module, after: &Module) -> Report {
        verify(&Program::from_module(before), &Program::from_module(after), &self.options()).unwrap()
    }

    fn report(&self) -> Report {
        self.verify(&self.module('+'), &self.module('-'))
    }
}

fn run_passes(module: &Module, passes: &str) {
    Target::initialize_amd_gpu(&InitializationConfig::default());
    let triple = TargetTriple::create(TRIPLE);
    let target = Target::from_triple(&triple).unwrap();
    let (level, relocation, code) = (OptimizationLevel::Default, RelocMode::PIC, CodeModel::Default);
    let machine = target.create_target_machine(&triple, "gfx90a", "", level, relocation, code).unwrap();
    module.set_data_layout(&machine.get_target_data().get_data_layout());
    module.run_passes(passes, &machine, PassBuilderOptions::create()).unwrap();
}

#[test]
fn each_case_gets_its_verdict() {
    insta::glob!("cases/*/*.diff", |path| {
        let case = Case::read(path);
        let report = case.report();
        let verdicts = [Verdict::Differs, Verdict::NotChecked, Verdict::Same];
        let worst = verdicts.into_iter().find(|&verdict| report.count(verdict) > 0).unwrap();
        assert!(path.parent().unwrap().ends_with(worst.to_string()), "{}:\n{report}", path.display());
        assert_eq!(report.passes(false), worst != Verdict::Differs);
        assert_eq!(report.passes(true), worst == Verdict::Same);

        let faults = report.kernels.iter().filter_map(|kernel| kernel.fault.as_ref());
        let kinds: Vec<_> = faults.map(|fault| serde_json::to_value(fault.kind).unwrap()).collect();
        assert_eq!(kinds, case.values("fault"), "{}:\n{report}", path.display());
        insta::assert_snapshot!("report", report);
    });
}

#[test]
fn no_module_differs_from_itself_or_from_what_llvm_makes_of_it() {
    insta::glob!("cases/*/*.diff", |path| {
        let case = Case::read(path);
        for passes in ["verify", "amdgpu-lower-module-lds", "default<O2>,amdgpu-lower-module-lds"] {
            let after = case.module('+');
            run_passes(&after, passes);
            let report = case.verify(&case.module('+'), &after);
            assert!(report.passes(false), "{} after {passes}:\n{report}", path.display());
        }
    });
}

#[test]
fn a_lowered_module_agrees_with_itself() {
    insta::glob!("cases/same/*.diff", |path| {
        let case = Case::read(path);
        let report = case.verify(&case.module('-'), &case.module('-'));
        assert!(report.passes(true), "{}:\n{report}", path.display());
    });
}

#[test]
fn the_json_form_is_stable() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases/differs/swapped-table-rows.diff");
    insta::assert_snapshot!(serde_json::to_string_pretty(&Case::read(&path).report()).unwrap());
}

#[test]
fn a_call_chain_may_be_very_deep() {
    let depth = 100_000;
    let link = |n| format!("define void @f{n}(ptr %p) {{ call void @f{}(ptr %p) ret void }}\n", n + 1);
    let text = String::from_iter((0..depth).map(link))
        + &format!("define void @f{depth}(ptr %p) {{ store i32 1, ptr %p ret void }}\n")
        + "define amdgpu_kernel void @k(ptr %p) { call void @f0(ptr %p) ret void }";
    let case = Case { text, context: Context::create() };
    let program = Program::from_module(&case.module('+'));
    let options = Options { group_size: "1".parse().ok(), ..Options::default() };
    let kernel = &verify(&program, &program, &options).unwrap().kernels[0];
    assert_eq!((kernel.verdict, kernel.bytes_compared), (Verdict::Same, 4));
}

#[test]
fn bad_options_are_refused() {
    let text =
        "define amdgpu_kernel void @k(i8 %n, float %x, <2 x i32> %v, ptr addrspace(3) %lds) { ret void }";
    let case = Case { text: text.into(), context: Context::create() };
    let program = Program::from_module(&case.module('+'));
    let refusal = |options: Options| verify(&program, &program, &options).unwrap_err();
    let argument = |text: &str| match text.parse() {
        Ok(argument) => refusal(Options { arguments: vec![argument], ..Options::default() }),
        Err(error) => error,
    };
    let arguments = ["n", "=1", ":n=1", "j:n=1", "m=1", "4=1", "n=256", "n=-129", "x=one", "v=1", "k:3=0"];
    let groups = ["", "0", "33,32", "1,1,1,1", "65536,65536"];
    let mut errors = Vec::from(arguments.map(argument));
    errors.extend(groups.map(|text| text.parse::<lds_verify::GroupSize>().unwrap_err()));
    errors.extend([
        refusal(Options { kernel: Some("j".into()), ..Options::default() }),
        refusal(Options { orders: 0, ..Options::default() }),
        refusal(Options { steps: 0, ..Options::default() }),
        refusal(Options { dynamic_lds: Some(u32::MAX), ..Options::default() }),
    ]);
    insta::assert_snapshot!(String::from_iter(errors.iter().map(|error| format!("{error}\n"))));
}

#[test]
fn a_kernel_may_have_very_many_variables() {
    let count = 20_000;
    let variable = |n| format!("-@v{n} = internal addrspace(3) global i16 poison\n");
    let address = |n: u32| format!("inttoptr (i32 {} to ptr addrspace(3))", 2 * n);
    let verdict = |last: u32| {
        let place = |n| address(if n == count - 1 { last } else { n });
        let store = |n| {
            format!("-store i16 {n}, ptr addrspace(3) @v{n}\n+store i16 {n}, ptr addrspace(3) {}\n", place(n))
        };
        let load = |n| {
            format!(
                "-%x{n} = load i16, ptr addrspace(3) @v{n}\n+%x{n} = load i16, ptr addrspace(3) {}\n",
                place(n)
            ) + &format!("store volatile i16 %x{n}, ptr addrspace(1) %out\n")
        };
        let text = String::from_iter((0..count).map(variable))
            + "define amdgpu_kernel void @k(ptr addrspace(1) %out) #0 {\n"
            + &String::from_iter((0..count).map(store).chain((0..count).map(load)))
            + "ret void }\n-attributes #0 = { nounwind }\n+attributes #0 = { \"amdgpu-lds-size\"=\"40000\" }\n; group-size: 1";
        let kernel = Case { text, context: Context::create() }.report().kernels.remove(0);
        (kernel.verdict, kernel.fault.map(|fault| fault.variables))
    };
    assert_eq!(verdict(count - 1), (Verdict::Same, None));
    assert_eq!(verdict(5000), (Verdict::Differs, Some(vec!["v5000".into(), "v19999".into()])));
}
