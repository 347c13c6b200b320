//! A shape as LLVM IR. Every read goes to its own place in the output, so no wrong value can hide.

use crate::shape::{Mode, Op, Route, Shape, Spelling};

const GROUP: u32 = 128;
/// The bytes of dynamic LDS that the code uses.
const DYNAMIC: u32 = 32;
const PARAMETERS: &str = "ptr addrspace(1) %out, i32 %mode, i32 %fuel";

struct Printer<'s> {
    shape: &'s Shape,
    has_initialisers: bool,
    text: String,
    serial: u32,
}

/// Initialisers are left out unless the rules can take them.
pub fn module(shape: &Shape, has_initialisers: bool) -> String {
    let mut printer = Printer { shape, has_initialisers, text: String::new(), serial: 0 };
    printer.globals();
    for (index, body) in shape.functions.iter().enumerate() {
        // Fuel ends recursion.
        let head = format!("internal void @f{index}({PARAMETERS})");
        printer.function(&head, "%go = icmp sgt i32 %fuel, 0\n%less = sub i32 %fuel, 1", body);
    }
    for (index, body) in shape.kernels.iter().enumerate() {
        let head = format!("amdgpu_kernel void @k{index}(ptr addrspace(1) %out)");
        printer.function(
            &head,
            &format!("%go = icmp eq i32 0, 0\n%less = add i32 3, 0\n%mode = add i32 {}, 0", index % 3),
            body,
        );
    }
    let cpu = shape.cpu;
    printer.text
        + &format!(
            r#"attributes #0 = {{ convergent "target-cpu"="{cpu}" "amdgpu-flat-work-group-size"="{GROUP},{GROUP}" }}"#
        )
}

/// The module with groups of one row. In others, work-items share places in the output, which barriers then order.
pub fn in_one_row(module: &str) -> String {
    let kernel_end = "(ptr addrspace(1) %out) #0";
    let bind = |line: &str| match line.starts_with("define amdgpu_kernel") {
        true => line.replace(
            kernel_end,
            &format!("{kernel_end} !reqd_work_group_size !{{i32 {GROUP}, i32 1, i32 1}}"),
        ),
        false => line.to_owned(),
    };
    module.lines().map(bind).collect::<Vec<_>>().join("\n")
}

impl Printer<'_> {
    fn line(&mut self, text: impl AsRef<str>) {
        self.text += text.as_ref();
        self.text.push('\n');
    }

    fn globals(&mut self) {
        self.line(r#"target triple = "amdgcn-amd-amdhsa""#);
        for (index, variable) in self.shape.variables.iter().enumerate() {
            let kind = match (variable.size, variable.is_zeroed && self.has_initialisers) {
                (0, _) => "external addrspace(3) global [0 x i8]".to_owned(),
                (size, true) => format!("internal addrspace(3) global [{size} x i8] zeroinitializer"),
                (size, false) => format!("internal addrspace(3) global [{size} x i8] poison"),
            };
            let align = variable.align.map_or(String::new(), |align| format!(", align {align}"));
            self.line(format!("@v{index} = {kind}{align}"));
        }
        let last = self.shape.functions.len() - 1;
        self.line(format!(
            "@tile = internal addrspace(3) global [8 x [16 x i32]] poison, align 16
             @constant = internal addrspace(4) constant [2 x ptr] [ptr @f0, ptr @f{last}]
             @changeable = addrspace(1) global ptr @f{last}
             define internal ptr addrspace(3) @pass(ptr addrspace(3) %p) #0 {{ ret ptr addrspace(3) %p }}
             define internal void @launch(ptr %f, {PARAMETERS}) #0 {{ call void %f({PARAMETERS}) ret void }}"
        ));
        self.line(include_str!("fixtures.ll"));
    }

    fn function(&mut self, head: &str, prologue: &str, body: &[Op]) {
        self.line(format!(
            "define {head} #0 {{
             %stack = alloca [4 x {{ i32, i8 }}], align 4, addrspace(5)
             %callback = alloca [2 x ptr], align 8, addrspace(5)
             %id = call i32 @llvm.amdgcn.workitem.id.x()
             {prologue}
             br i1 %go, label %body, label %end
             body:"
        ));
        self.ops(body);
        self.line("br label %end\nend:\nret void\n}");
    }

    fn ops(&mut self, ops: &[Op]) {
        for (index, op) in ops.iter().enumerate() {
            self.op(op);
            let is_access = matches!(
                op,
                Op::Write(..)
                    | Op::Read(..)
                    | Op::WriteEither(..)
                    | Op::WideEither(..)
                    | Op::Atomic(..)
                    | Op::Transpose
            );
            let has_barrier = matches!(ops.get(index + 1), Some(Op::Barrier { is_fenced: true }));
            if self.shape.is_race_free && is_access && !has_barrier {
                self.op(&Op::Barrier { is_fenced: true });
            }
        }
    }

    fn op(&mut self, op: &Op) {
        self.serial += 1;
        let n = self.serial;
        match *op {
            Op::Write(variable, spelling) => {
                let pointer = self.address(variable, spelling, "%id");
                self.line(format!("store i8 {}, {pointer}", n % 127 + 1));
            }
            Op::Read(variable, spelling) => {
                // Another wave wrote this element.
                self.line(format!("%other{n} = xor i32 %id, 64"));
                let pointer = self.address(variable, spelling, &format!("%other{n}"));
                self.line(format!("%value{n} = load i8, {pointer}"));
                self.output(n, "i8");
            }
            Op::WriteEither(mode, a, b) => {
                let [a, b] = [a, b].map(|variable| variable % self.shape.variables.len());
                self.line(format!(
                    "%is{n} = icmp eq i32 %mode, {mode}
                     %p{n} = select i1 %is{n}, ptr addrspace(3) @v{a}, ptr addrspace(3) @v{b}
                     store i8 9, ptr addrspace(3) %p{n}"
                ));
            }
            Op::WideEither(mode, a, b) => self.wide_either(mode, [a, b]),
            Op::DirectLoad(variable, spelling) => self.direct_load(variable, spelling),
            Op::Atomic(variable, spelling) => {
                let pointer = self.address(variable, spelling, "0");
                self.line(format!("%old{n} = atomicrmw or {pointer}, i8 64 monotonic"));
            }
            Op::Turns => {
                self.line(format!("%value{n} = call i32 @take_turns()"));
                self.output(n, "i32");
            }
            Op::Callback(mode) => {
                let slot = "getelementptr ptr, ptr addrspace(5) %callback, i32 1";
                self.line(format!(
                    "%slot{n} = {slot}
                     %is{n} = icmp eq i32 %mode, {mode}
                     br i1 %is{n}, label %set{n}, label %run{n}
                     set{n}:
                     store ptr @given, ptr addrspace(5) %slot{n}
                     br label %run{n}
                     run{n}:
                     %callee{n} = load ptr, ptr addrspace(5) %slot{n}
                     %value{n} = call i32 @given_or_fallback(ptr %callee{n})"
                ));
                self.output(n, "i32");
            }
            Op::Phase(variable) => {
                let barrier = || Op::Barrier { is_fenced: true };
                self.ops(&[
                    Op::Write(variable, Spelling::Plain),
                    barrier(),
                    Op::Read(variable, Spelling::Flat),
                    barrier(),
                ]);
            }
            Op::Barrier { is_fenced: false } => self.line("call void @llvm.amdgcn.s.barrier()"),
            Op::Barrier { is_fenced: true } => self.line(
                r#"fence syncscope("workgroup") release
                   call void @llvm.amdgcn.s.barrier()
                   fence syncscope("workgroup") acquire"#,
            ),
            Op::Call { callee, route, mode } => self.call(callee, route, mode),
            Op::IfMode(mode, ref body) => {
                self.line(format!("%is{n} = icmp eq i32 %mode, {mode}\nbr i1 %is{n}, label %then{n}, label %join{n}\nthen{n}:"));
                self.ops(body);
                self.line(format!("br label %join{n}\njoin{n}:"));
            }
            Op::Twice(ref body) => {
                self.line(format!("br label %before{n}\nbefore{n}:\nbr label %loop{n}\nloop{n}:"));
                self.line(format!("%again{n} = phi i1 [true, %before{n}], [false, %latch{n}]"));
                self.ops(body);
                self.line(format!("br label %latch{n}\nlatch{n}:\nbr i1 %again{n}, label %loop{n}, label %after{n}\nafter{n}:"));
            }
            Op::SaveAndRestore(ref body) => {
                let pointer = self.place(n);
                self.line(format!("%saved{n} = load <4 x i32>, {pointer}, align 16\nstore i32 5, {pointer}"));
                self.ops(body);
                self.line(format!("store <4 x i32> %saved{n}, {pointer}, align 16"));
            }
            Op::Stack => {
                self.line(format!(
                    "%slot{n} = and i32 %id, 3
                     %p{n} = getelementptr [4 x {{ i32, i8 }}], ptr addrspace(5) %stack, i32 0, i32 %slot{n}
                     store i32 %id, ptr addrspace(5) %p{n}
                     %flat{n} = addrspacecast ptr addrspace(5) %p{n} to ptr
                     %is{n} = icmp eq i32 %mode, 0
                     %same{n} = getelementptr i8, ptr %flat{n}, i32 0
                     %either{n} = select i1 %is{n}, ptr %flat{n}, ptr %same{n}
                     %old{n} = atomicrmw add ptr %either{n}, i32 1 monotonic, !noalias.addrspace !{{i32 3, i32 4}}
                     %value{n} = load i32, ptr addrspace(5) %p{n}"
                ));
                self.output(n, "i32");
            }
            Op::Transpose => self.transpose(n),
        }
    }

    fn size(&self, variable: usize) -> u32 {
        Some(self.shape.variables[variable].size).filter(|&size| size > 0).unwrap_or(DYNAMIC)
    }

    /// The type of a pointer into the variable, that pointer, and its offset.
    fn base(&mut self, variable: usize, spelling: Spelling) -> (&'static str, String, u32) {
        let (n, size, lds) = (self.serial, self.size(variable), "ptr addrspace(3)");
        let name = format!("{lds} @v{variable}");
        let computed = match spelling {
            Spelling::Plain => return (lds, name, 0),
            Spelling::Flat => return ("ptr", format!("ptr addrspacecast ({name} to ptr)"), 0),
            Spelling::ConstantOffset => {
                return (lds, format!("{lds} getelementptr (i8, {name}, i32 {size})"), size);
            }
            Spelling::Passed => format!("call {lds} @pass({name})"),
            Spelling::Frozen => format!("freeze {name}"),
            Spelling::Selected => {
                self.line(format!(
                    "%twin{n} = getelementptr i8, {name}, i32 0\n%pick{n} = icmp eq i32 %mode, 1"
                ));
                format!("select i1 %pick{n}, {name}, {lds} %twin{n}")
            }
            Spelling::Integer => {
                self.line(format!("%number{n} = ptrtoint {name} to i32"));
                format!("inttoptr i32 %number{n} to {lds}")
            }
        };
        self.line(format!("%base{n} = {computed}"));
        (lds, format!("{lds} %base{n}"), 0)
    }

    fn address(&mut self, variable: usize, spelling: Spelling, index: &str) -> String {
        let (n, variable) = (self.serial, variable % self.shape.variables.len());
        let (size, (ty, base, back)) = (self.size(variable), self.base(variable, spelling));
        // From the end, so that a frame that is too short shows.
        self.line(format!(
            "%wrapped{n} = urem i32 {index}, {size}
             %at{n} = sub i32 {}, %wrapped{n}
             %p{n} = getelementptr i8, {base}, i32 %at{n}",
            i64::from(size) - 1 - i64::from(back)
        ));
        format!("{ty} %p{n}")
    }

    fn wide_either(&mut self, mode: u8, pair: [usize; 2]) {
        let (n, [a, b]) = (self.serial, pair.map(|variable| variable % self.shape.variables.len()));
        let [first, second] = [a, b].map(|variable| self.shape.variables[variable]);
        if first.size.min(second.size) >= 16 {
            self.line(format!(
                "%is{n} = icmp eq i32 %mode, {mode}
                 %p{n} = select i1 %is{n}, ptr addrspace(3) @v{a}, ptr addrspace(3) @v{b}
                 store <4 x i32> splat (i32 9), ptr addrspace(3) %p{n}, align {}",
                first.assumed_align().min(second.assumed_align())
            ));
        }
    }

    /// Each of the two waves fills 256 bytes.
    fn direct_load(&mut self, variable: usize, spelling: Spelling) {
        let (n, variable) = (self.serial, variable % self.shape.variables.len());
        if self.shape.variables[variable].size < 4 * GROUP || self.shape.cpu == "gfx1100" {
            return;
        }
        // The intrinsic takes no flat pointer.
        let spelling = if matches!(spelling, Spelling::Flat) { Spelling::Plain } else { spelling };
        let (_, base, back) = self.base(variable, spelling);
        let from = self.place(n);
        self.op(&Op::Barrier { is_fenced: true });
        self.line(format!(
            "%first{n} = call i32 @llvm.amdgcn.readfirstlane(i32 %id)
             %start{n} = getelementptr i8, {base}, i32 -{back}
             %to{n} = getelementptr i32, ptr addrspace(3) %start{n}, i32 %first{n}
             call void @llvm.amdgcn.global.load.lds({from}, ptr addrspace(3) %to{n}, i32 4, i32 0, i32 0)"
        ));
        self.ops(&[Op::Barrier { is_fenced: true }, Op::Read(variable, Spelling::Plain)]);
    }

    fn call(&mut self, callee: usize, route: Route, mode: Mode) {
        let (n, function) = (self.serial, callee % self.shape.functions.len());
        let mode = match mode {
            Mode::Callers => "%mode".to_owned(),
            Mode::Fixed(mode) => mode.to_string(),
            Mode::Obscure => {
                self.line(format!("%mode{n} = call i32 @obscure_mode(ptr addrspace(1) %out)"));
                format!("%mode{n}")
            }
        };
        let arguments = format!("ptr addrspace(1) %out, i32 {mode}, i32 %less");
        let holder = match route {
            Route::Direct => return self.line(format!("call void @f{function}({arguments})")),
            Route::Argument => return self.line(format!("call void @launch(ptr @f{function}, {arguments})")),
            Route::ConstantTable => format!(
                "ptr addrspace(4) getelementptr (ptr, ptr addrspace(4) @constant, i32 {})",
                callee % 2
            ),
            Route::Memory => "ptr addrspace(1) @changeable".to_owned(),
        };
        self.line(format!("%callee{n} = load ptr, {holder}\ncall void %callee{n}({arguments})"));
    }

    fn transpose(&mut self, n: u32) {
        let element = |row: &str, column: &str| {
            format!(
                "getelementptr [8 x [16 x i32]], ptr addrspace(3) @tile, i32 0, i32 %{row}{n}, i32 %{column}{n}"
            )
        };
        self.line(format!(
            "%low{n} = and i32 %id, 7
             %high{n} = lshr i32 %id, 3
             %to{n} = {}
             store i32 %id, ptr addrspace(3) %to{n}",
            element("low", "high")
        ));
        self.op(&Op::Barrier { is_fenced: true });
        self.line(format!(
            "%row{n} = lshr i32 %id, 4
             %column{n} = and i32 %id, 15
             %from{n} = {}
             %value{n} = load i32, ptr addrspace(3) %from{n}",
            element("row", "column")
        ));
        self.output(n, "i32");
    }

    /// The work-item's own 16 bytes for operation `n`.
    fn place(&mut self, n: u32) -> String {
        self.line(format!(
            "%place{n} = getelementptr [{GROUP} x <4 x i32>], ptr addrspace(1) %out, i32 {n}, i32 %id"
        ));
        format!("ptr addrspace(1) %place{n}")
    }

    fn output(&mut self, n: u32, ty: &str) {
        let pointer = self.place(n);
        self.line(format!("store {ty} %value{n}, {pointer}"));
    }
}
