//! A module from `inputs/` and a plan for it.

use lds_llvm::{EmitError, Ir};
use lds_model::ir::{Module, Value};
use lds_model::plan::{Edit, Effect, Frame, Plan, Table, Term, TermKind};
use lds_model::types::space;
use lds_model::{FunctionId, GlobalId, InstId, TableId, TermId, TypeId};
use std::io::Write;
use std::process::{Command, Stdio};

pub struct Case {
    pub ir: Ir,
    pub module: Module,
    pub plan: Plan,
}

pub fn input(name: &str) -> String {
    std::fs::read_to_string(format!("{}/tests/edge/inputs/{name}.ll", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// Runs a command on `text`. It must succeed and warn of nothing.
pub fn run(command: &str, text: &str) -> String {
    let mut words = command.split(' ');
    let mut child = Command::new(words.next().unwrap());
    let piped = child.args(words).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = piped.spawn().unwrap();
    child.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && errors.is_empty(), "{command}: {errors}\n{text}");
    String::from_utf8(output.stdout).unwrap()
}

/// The assembly as it is, after a later optimisation, and from the other instruction selector.
pub fn assemblies(text: &str) -> [String; 3] {
    let optimised = run("opt-22 -O2 -S", text);
    let llc = "llc-22 -mcpu=gfx942";
    [run(&format!("{llc} -O0"), text), run(llc, &optimised), run(&format!("{llc} -global-isel"), &optimised)]
}

impl Case {
    pub fn new(name: &str) -> Self {
        Self::of_text(&input(name))
    }

    pub fn of_text(text: &str) -> Self {
        let ir = Ir::parse("input", text.as_bytes()).unwrap();
        let module = ir.read();
        Self { ir, plan: Plan { types: module.types.clone(), ..Plan::default() }, module }
    }

    pub fn function(&self, name: &str) -> FunctionId {
        self.module.function_ids().find(|&id| self.module.functions[id].name == name).unwrap()
    }

    pub fn global(&self, name: &str) -> GlobalId {
        self.module.global_ids().find(|&id| self.module.globals[id].name == name).unwrap()
    }

    /// The first instruction whose text starts so.
    pub fn inst(&self, start: &str) -> InstId {
        let listing = self.ir.listing();
        let mut insts = (0..self.module.insts.len()).map(InstId::new);
        insts.find(|&inst| listing.text()[listing.span(inst).unwrap()].starts_with(start)).expect(start)
    }

    pub fn term(&mut self, ty: TypeId, kind: TermKind) -> TermId {
        self.plan.terms.push(Term { ty, kind });
        TermId::new(self.plan.terms.len() - 1)
    }

    pub fn input(&mut self, value: Value) -> TermId {
        self.term(self.module.type_of(value).unwrap(), TermKind::Input(value))
    }

    pub fn word(&mut self, kind: TermKind) -> TermId {
        let ty = self.plan.types.int(32);
        self.term(ty, kind)
    }

    pub fn lds(&mut self, kind: TermKind) -> TermId {
        let ty = self.plan.types.pointer(space::LDS);
        self.term(ty, kind)
    }

    pub fn effect(&self, effect: Effect, operands: &[TermId]) -> TermKind {
        TermKind::Effect { effect, operands: operands.into(), serial: self.plan.terms.len() as u32 }
    }

    pub fn void(&mut self, effect: Effect, operands: &[TermId]) -> TermId {
        let ty = self.plan.types.void();
        self.term(ty, self.effect(effect, operands))
    }

    pub fn intrinsic(&mut self, name: &str) -> TermId {
        self.word(self.effect(Effect::Intrinsic(name.into()), &[]))
    }

    /// The address that a table holds for the running kernel.
    pub fn lookup(&mut self, addresses: &[i64]) -> TermId {
        let (element, pointer) = (self.plan.types.int(32), self.plan.types.pointer(space::CONSTANT));
        self.plan.tables.push(Table { element, values: addresses.into() });
        let table = self.term(pointer, TermKind::Table(TableId::new(self.plan.tables.len() - 1)));
        let factors = vec![self.intrinsic("llvm.amdgcn.lds.kernel.id"), self.word(TermKind::Int(4))];
        let bytes = self.word(TermKind::Pure(lds_model::ir::Op::Mul, factors));
        let entry = self.term(pointer, TermKind::Offset(table, bytes));
        let address = self.word(self.effect(Effect::Load { align: 4 }, &[entry]));
        self.lds(TermKind::Pure(lds_model::ir::Op::IntToPtr, vec![address]))
    }

    /// Replaces a variable in a function, and has it removed.
    pub fn replace(&mut self, variable: &str, function: &str, with: TermId, at_each_use: bool) {
        let (variable, function) = (self.global(variable), self.function(function));
        self.plan.edits.push(Edit::Uses { variable, function, with, at_each_use });
        self.plan.dead_variables.push(variable);
    }

    pub fn place(&mut self, variable: &str, function: &str, at: TermKind) {
        let with = self.lds(at);
        self.replace(variable, function, with, false);
    }

    pub fn frame(&mut self, kernel: &str, size: u64) -> &mut Frame {
        let kernel = self.function(kernel);
        let frame =
            Frame { kernel, size, align: 16, dynamic_align: None, explicit_use: true, contents: Vec::new() };
        self.plan.frames.push(frame);
        self.plan.frames.last_mut().unwrap()
    }

    pub fn try_apply(mut self) -> Result<String, EmitError> {
        self.ir.apply(&self.module, &self.plan).map(|()| self.ir.to_text())
    }

    /// The new text, without the lines that every module has.
    pub fn apply(self) -> String {
        let text = self.try_apply().unwrap();
        let is_noise =
            |line: &&str| line.starts_with("target datalayout") || line.starts_with("; Function Attrs");
        text.lines().filter(|line| !is_noise(line)).map(|line| line.to_owned() + "\n").collect()
    }

    /// Like `apply`, and checks that every kernel's size is as planned however the result is compiled.
    pub fn compile(self) -> String {
        let mut planned: Vec<String> = self.plan.frames.iter().map(|frame| frame.size.to_string()).collect();
        planned.sort();
        let text = self.apply();
        for assembly in assemblies(&text) {
            let mut sizes: Vec<_> = assembly
                .lines()
                .filter_map(|line| line.trim().strip_prefix(".amdhsa_group_segment_fixed_size "))
                .collect();
            sizes.sort();
            assert_eq!(sizes, planned, "{text}");
            assert!(!assembly.contains("s_trap"), "{assembly}");
        }
        text
    }
}
