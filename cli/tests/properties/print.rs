//! A shape as LLVM IR. Every read goes to its own place in the output, so no wrong value can hide.

use crate::shape::{Op, Route, Shape, Spelling};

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
            self.line(format!("@v{index} = {kind}, align {}", variable.align));
        }
        let last = self.shape.functions.len() - 1;
        self.line(format!(
            "@tile = internal addrspace(3) global [8 x [16 x i32]] poison, align 16
             @constant = internal addrspace(4) constant [2 x ptr] [ptr @f0, ptr @f{last}]
             @changeable = addrspace(1) global ptr @f{last}
             define internal ptr addrspace(3) @pass(ptr addrspace(3) %p) #0 {{ ret ptr addrspace(3) %p }}
             define internal void @launch(ptr %f, {PARAMETERS}) #0 {{ call void %f({PARAMETERS}) ret void }}"
        ));
    }

    fn function(&mut self, head: &str, prologue: &str, body: &[Op]) {
        self.line(format!(
            "define {head} #0 {{
             %stack = alloca [4 x {{ i32, i8 }}], align 4, addrspace(5)
             %id = call i32 @llvm.amdgcn.workitem.id.x()
             {prologue}
             br i1 %go, label %body, label %end
             body:"
        ));
        self.ops(body);
        self.line("br label %end\nend:\nret void\n}");
    }

    fn ops(&mut self, ops: &[Op]) {
        ops.iter().for_each(|op| self.op(op));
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
                     %value{n} = load i32, ptr addrspace(5) %p{n}"
                ));
                self.output(n, "i32");
            }
            Op::Transpose => self.transpose(n),
        }
    }

    fn address(&mut self, variable: usize, spelling: Spelling, index: &str) -> String {
        let (n, variable) = (self.serial, variable % self.shape.variables.len());
        let size = Some(self.shape.variables[variable].size).filter(|&size| size > 0).unwrap_or(DYNAMIC);
        let name = format!("ptr addrspace(3) @v{variable}");
        let (ty, base, back) = match spelling {
            Spelling::Plain => ("ptr addrspace(3)", name, 0),
            Spelling::Flat => ("ptr", format!("ptr addrspacecast ({name} to ptr)"), 0),
            Spelling::ConstantOffset => {
                ("ptr addrspace(3)", format!("ptr addrspace(3) getelementptr (i8, {name}, i32 {size})"), size)
            }
            Spelling::Passed => {
                self.line(format!("%passed{n} = call ptr addrspace(3) @pass({name})"));
                ("ptr addrspace(3)", format!("ptr addrspace(3) %passed{n}"), 0)
            }
        };
        // From the end, so that a frame that is too short shows.
        self.line(format!(
            "%wrapped{n} = urem i32 {index}, {size}
             %at{n} = sub i32 {}, %wrapped{n}
             %p{n} = getelementptr i8, {base}, i32 %at{n}",
            i64::from(size) - 1 - i64::from(back)
        ));
        format!("{ty} %p{n}")
    }

    fn call(&mut self, callee: usize, route: Route, mode: Option<u8>) {
        let (n, function) = (self.serial, callee % self.shape.functions.len());
        let mode = mode.map_or("%mode".to_owned(), |mode| mode.to_string());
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
