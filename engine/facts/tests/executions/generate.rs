//! Random kernels that stay in bounds, and pass their barriers in step. They are full of races.

use crate::record::Record;
use fastrand::Rng;
use std::fmt::Write;

/// Indices stay under half of this, and so reach up to this many `i32`s.
const ELEMENTS: u32 = 4096;
/// Each array has room for so many more, by which pointers may have moved.
const MOVED: u32 = 3072;

/// An `i32` that is at most `max`.
#[derive(Clone)]
struct Number {
    name: String,
    max: u32,
    is_uniform: bool,
}

struct Writer {
    rng: Rng,
    text: String,
    names: u32,
    reads_indices: bool,
    block: String,
    scope: Vec<Number>,
    /// The counter of the innermost loop.
    counter: String,
    /// Pointers into LDS that phis have made, each with room for an index.
    pointers: Vec<String>,
}

fn constant(value: u32) -> Number {
    Number { name: value.to_string(), max: value, is_uniform: true }
}

/// A kernel `k`. Only its marks have 2 bytes: a load at the start of a buffer, and before each barrier one at
/// the index of the loop's counter.
pub fn kernel(seed: u64, [width, height, _]: [u32; 3], reads_indices: bool) -> String {
    let number = |name: &str, max, is_uniform| Number { name: name.into(), max, is_uniform };
    let id = number("%id", width * height - 1, false);
    let scope = vec![
        number("%x", width - 1, false),
        number("%y", height - 1, false),
        number("%n", 7, true),
        id.clone(),
        id,
    ];
    let mut writer = Writer {
        rng: Rng::with_seed(seed),
        text: String::new(),
        names: 0,
        reads_indices,
        block: "entry".into(),
        scope,
        counter: "0".into(),
        pointers: Vec::new(),
    };
    writer.statements(3, true);
    let length = ELEMENTS + MOVED;
    format!(
        "target triple = \"amdgcn-amd-amdhsa\"
        @a = internal addrspace(3) global [{length} x i32] poison, align 16
        @b = internal addrspace(3) global [{length} x i32] poison, align 16
        define internal void @put(ptr %base, i32 %index) {{
          %p = getelementptr i32, ptr %base, i32 %index
          store i32 0, ptr %p
          ret void
        }}
        define internal ptr addrspace(3) @at(ptr addrspace(3) %base, i32 %index) {{
          %p = getelementptr inbounds i8, ptr addrspace(3) %base, i32 %index
          ret ptr addrspace(3) %p
        }}
        define amdgpu_kernel void @k(i32 %any, ptr addrspace(1) noalias %in, ptr addrspace(1) noalias %out) #0 {{
        entry:
          %x = call i32 @llvm.amdgcn.workitem.id.x()
          %y = call i32 @llvm.amdgcn.workitem.id.y()
          %row = mul i32 %y, {width}
          %id = add i32 %row, %x
          %n = and i32 %any, 7
          %mark = load i16, ptr addrspace(1) %in
          {}ret void
        }}
        attributes #0 = {{ \"target-cpu\"=\"{}\" }}",
        writer.text,
        ["gfx942", "gfx1201"][seed as usize % 2],
    )
}

/// The counter of the loop at each barrier that a run of such a kernel passed.
pub fn counters(record: &Record) -> Vec<u64> {
    let marks = |epoch: usize| record.epochs[epoch].iter().filter(|it| it.size == 2).map(|it| it.lanes[0].1);
    let start = marks(0).next().unwrap();
    (0..record.barriers.len()).map(|pass| (marks(pass).next_back().unwrap() - start) / 2).collect()
}

impl Writer {
    fn name(&mut self) -> String {
        self.names += 1;
        format!("v{}", self.names)
    }

    fn line(&mut self, line: impl AsRef<str>) {
        writeln!(self.text, "{}", line.as_ref()).unwrap();
    }

    fn value(&mut self, operation: String) -> String {
        let name = format!("%{}", self.name());
        self.line(format!("{name} = {operation}"));
        name
    }

    fn label(&mut self, label: &str) {
        self.line(format!("{label}:"));
        self.block = label.into();
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())]
    }

    fn leaf(&mut self, must_be_uniform: bool) -> Number {
        let fitting: Vec<_> = self.scope.iter().filter(|it| it.is_uniform || !must_be_uniform).collect();
        match self.rng.u8(..4) {
            0 => constant(self.pick(&[0, 1, 2, 3, 16, 31, 32, 64, 100, 256])),
            _ => fitting[self.rng.usize(..fitting.len())].clone(),
        }
    }

    fn number(&mut self, depth: u32, must_be_uniform: bool) -> Number {
        if depth == 0 || self.rng.u8(..3) == 0 {
            return self.leaf(must_be_uniform);
        }
        let (a, b) = (self.number(depth - 1, must_be_uniform), self.number(depth - 1, must_be_uniform));
        let (x, y, small) = (&a.name, &b.name, self.pick(&[1, 2, 3, 4, 5, 7, 32, 33, 256]));
        let (greater, mut is_uniform) = (a.max.max(b.max), a.is_uniform && b.is_uniform);
        let (operation, max) = match self.rng.u8(..16) {
            0..4 => (format!("add i32 {x}, {y}"), a.max + b.max),
            4 | 5 => (format!("mul i32 {x}, {small}"), a.max * small),
            6 => (format!("sub i32 {}, {x}", a.max), a.max),
            7 => (format!("lshr i32 {x}, {}", small % 6), a.max >> (small % 6)),
            8 => (format!("urem i32 {x}, {small}"), small - 1),
            9 => (format!("{} i32 {x}, {y}", self.pick(&["and", "or", "xor"])), 2 * greater),
            10 => (format!("and i32 {}, {small}", self.value(format!("sub i32 {x}, {y}"))), small),
            11 => (format!("call i32 @llvm.{}.i32(i32 {x}, i32 {y})", self.pick(&["umin", "smax"])), greater),
            12 => {
                let (condition, is_same) = self.condition(must_be_uniform);
                is_uniform &= is_same;
                (format!("select i1 {condition}, i32 {x}, i32 {y}"), greater)
            }
            13 => {
                let (byte, extend) =
                    (self.value(format!("trunc i32 {x} to i8")), self.pick(&["sext", "zext"]));
                (format!("add i32 {}, 128", self.value(format!("{extend} i8 {byte} to i32"))), 383)
            }
            14 => {
                let difference = self.value(format!("sub i32 {x}, {y}"));
                let wide = self.value(format!("sext i32 {difference} to i64"));
                (
                    format!("trunc i64 {} to i32", self.value(format!("add i64 {wide}, {}", b.max))),
                    a.max + b.max,
                )
            }
            _ if !self.reads_indices => (format!("udiv i32 {x}, {small}"), a.max / small),
            _ => {
                let pointer = self.value(format!("getelementptr i32, ptr addrspace(1) %in, i32 {x}"));
                (format!("and i32 {}, 7", self.value(format!("load i32, ptr addrspace(1) {pointer}"))), 7)
            }
        };
        let name = self.value(operation);
        match max < ELEMENTS / 2 {
            true => Number { name, max, is_uniform },
            false => Number { name: self.value(format!("and i32 {name}, 511")), max: 511, is_uniform },
        }
    }

    fn condition(&mut self, must_be_uniform: bool) -> (String, bool) {
        let (a, b) = (self.number(1, must_be_uniform), self.leaf(must_be_uniform));
        let predicate = self.pick(&["ult", "ult", "slt", "uge", "sgt", "ule", "eq", "ne"]);
        let shift = self.pick(&[0, 0, 0, 5]);
        let left = self.value(format!("sub i32 {}, {shift}", a.name));
        let test = self.value(format!("icmp {predicate} i32 {left}, {}", b.name));
        if self.rng.u8(..4) > 0 {
            return (test, a.is_uniform && b.is_uniform);
        }
        let ((other, is_uniform), op) = (self.condition(must_be_uniform), self.pick(&["and", "or", "xor"]));
        (self.value(format!("{op} i1 {test}, {other}")), is_uniform && a.is_uniform && b.is_uniform)
    }

    fn statements(&mut self, depth: u32, is_in_step: bool) {
        for _ in 0..self.rng.u32(1..3 + 2 * depth) {
            match self.rng.u8(..10) {
                0..3 if is_in_step => self.barrier(),
                3 | 4 if depth > 0 => self.branch(depth - 1, is_in_step),
                5 if depth > 1 => self.cycle(depth - 1, is_in_step),
                _ => self.access(),
            }
        }
    }

    fn barrier(&mut self) {
        let mark = self.value(format!("getelementptr i16, ptr addrspace(1) %in, i32 {}", self.counter));
        self.value(format!("load i16, ptr addrspace(1) {mark}"));
        self.line("fence syncscope(\"workgroup\") release");
        self.line("call void @llvm.amdgcn.s.barrier()");
        self.line("fence syncscope(\"workgroup\") acquire");
    }

    fn access(&mut self) {
        let (index, ty) = (self.number(2, false), self.pick(&["i32", "i32", "i32", "i8", "i64"]));
        // Later accesses have the same unknowns in their indices.
        self.scope.push(index.clone());
        let index = index.name;
        let mut variable = self.pick(&["@a", "@b"]).to_owned();
        let (base, space) = match self.rng.u8(..10) {
            0 => ("%out".into(), 1),
            1 => {
                let flat = format!("addrspacecast (ptr addrspace(3) {variable} to ptr)");
                return self.line(format!("call void @put(ptr {flat}, i32 {index})"));
            }
            2 => {
                let condition = self.condition(false).0;
                variable =
                    self.value(format!("select i1 {condition}, ptr addrspace(3) @a, ptr addrspace(3) @b"));
                (variable, 3)
            }
            3..6 if !self.pointers.is_empty() => {
                (self.pointers[self.rng.usize(..self.pointers.len())].clone(), 3)
            }
            6 => (self.pointer(), 3),
            _ => (variable, 3),
        };
        let pointer = self.value(format!("getelementptr {ty}, ptr addrspace({space}) {base}, i32 {index}"));
        match self.rng.bool() {
            true => self.line(format!("store {ty} 1, ptr addrspace({space}) {pointer}")),
            false => _ = self.value(format!("load {ty}, ptr addrspace({space}) {pointer}")),
        }
    }

    /// A pointer that is less than 2,048 bytes into a variable.
    fn pointer(&mut self) -> String {
        let (variable, index) = (self.pick(&["@a", "@a", "@b"]), self.leaf(false).name);
        let (bytes, flag) = (self.value(format!("and i32 {index}, -8")), self.pick(&["", "inbounds"]));
        match self.rng.u8(..4) {
            0 => variable.into(),
            1 => self.value(format!("call ptr addrspace(3) @at(ptr addrspace(3) {variable}, i32 {bytes})")),
            _ => self.value(format!("getelementptr {flag} i8, ptr addrspace(3) {variable}, i32 {bytes}")),
        }
    }

    fn branch(&mut self, depth: u32, is_in_step: bool) {
        let must_be_uniform = self.rng.u8(..4) == 0;
        let ((condition, is_uniform), outer) = (self.condition(must_be_uniform), self.scope.len());
        let ([yes, no, join], pointers, first) =
            ([(); 3].map(|()| self.name()), self.pointers.len(), self.pointer());
        self.line(format!("br i1 {condition}, label %{yes}, label %{no}"));
        let [(a, p, from_a), (b, q, from_b)] =
            [(yes, true), (no, self.rng.bool())].map(|(label, is_busy)| {
                self.label(&label);
                if is_busy {
                    self.statements(depth, is_in_step && is_uniform);
                }
                let (result, pointer) =
                    (self.number(1, false), if self.rng.bool() { self.pointer() } else { first.clone() });
                self.line(format!("br label %{join}"));
                self.scope.truncate(outer);
                self.pointers.truncate(pointers);
                (result, pointer, self.block.clone())
            });
        self.label(&join);
        let name = self.value(format!("phi i32 [{}, %{from_a}], [{}, %{from_b}]", a.name, b.name));
        let pointer = self.value(format!("phi ptr addrspace(3) [{p}, %{from_a}], [{q}, %{from_b}]"));
        self.pointers.push(pointer);
        self.scope.push(Number {
            name,
            max: a.max.max(b.max),
            is_uniform: is_uniform && a.is_uniform && b.is_uniform,
        });
    }

    fn cycle(&mut self, depth: u32, is_in_step: bool) {
        let (must_be_uniform, step) = (self.rng.bool(), self.pick(&[1, 3, 64, 128]));
        let (start, extra) = (self.leaf(must_be_uniform), self.leaf(must_be_uniform));
        let limit = step * self.pick(&[2, 4, 12]);
        let (start, update, end, max, is_uniform) = match self.rng.u8(..4) {
            0 => (constant(128), "lshr i32 {}, 1".into(), constant(0), 128, true),
            1 => (constant(0), "add i32 {}, 1".into(), Number { name: "%n".into(), ..constant(7) }, 7, true),
            2 if extra.max < step * 12 => {
                (constant(0), format!("add i32 {{}}, {step}"), extra.clone(), extra.max, extra.is_uniform)
            }
            _ => (
                start.clone(),
                format!("add i32 {{}}, {step}"),
                constant(limit),
                start.max.max(limit),
                start.is_uniform,
            ),
        };
        let ([header, latch, exit, next, onward], from) = ([(); 5].map(|()| self.name()), self.block.clone());
        // A loop in steps of `step` makes at most 12 trips, and the others at most 8.
        let (origin, stride, flag) =
            (self.pointer(), self.pick(&[8, 24, 256, 768]), self.pick(&["", "inbounds"]));
        self.line(format!("br label %{header}"));
        self.label(&header);
        let name = self.value(format!("phi i32 [{}, %{from}], [%{next}, %{latch}]", start.name));
        let walker = self.value(format!("phi ptr addrspace(3) [{origin}, %{from}], [%{onward}, %{latch}]"));
        self.pointers.push(walker.clone());
        self.scope.push(Number { name: name.clone(), max, is_uniform });
        let outer = std::mem::replace(&mut self.counter, name.clone());
        self.statements(depth, is_in_step && is_uniform);
        self.counter = outer;
        self.line(format!("br label %{latch}"));
        self.label(&latch);
        self.line(format!("%{next} = {}", update.replace("{}", &name)));
        self.line(format!("%{onward} = getelementptr {flag} i8, ptr addrspace(3) {walker}, i32 {stride}"));
        let predicate = if update.starts_with("lshr") { "ne" } else { self.pick(&["ult", "slt"]) };
        let more = self.value(format!("icmp {predicate} i32 %{next}, {}", end.name));
        self.line(format!("br i1 {more}, label %{header}, label %{exit}"));
        self.label(&exit);
        // What the loop computed stays in scope, but work-items may have left it at different trips.
        let first = self.scope.iter().position(|it| it.name == name).unwrap();
        self.scope[first..].iter_mut().for_each(|it| it.is_uniform &= is_uniform);
    }
}
