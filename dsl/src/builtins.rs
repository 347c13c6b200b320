//! The facts and primitives that the engine offers, with their types.

/// What using a built-in does, which decides where it may stand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Reads the input. Allowed anywhere.
    Fact,
    /// A fact that `set` can change.
    Settable,
    /// Builds a run-time value that has no effect. Barred from `where`; allowed in an `equal`.
    Pure,
    /// Builds a run-time operation, or depends on the layout. Barred from `where` and `equal`.
    Emit,
}

macro_rules! builtins {
    ($($kind:ident $variant:ident $signature:literal $doc:literal $example:literal;)*) => {
        /// A field or function. One name may have several, told apart by their argument types; the first
        /// that fits is taken.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Builtin {
            $(#[doc = $doc] $variant,)*
        }

        impl Builtin {
            /// Every built-in.
            pub const ALL: &[Builtin] = &[$(Builtin::$variant,)*];

            /// `type.field -> type` or `name(types) -> type`. `T` is any one type, and `...` repeats.
            pub fn signature(self) -> &'static str {
                match self { $(Builtin::$variant => $signature,)* }
            }

            /// What it means.
            pub fn doc(self) -> &'static str {
                match self { $(Builtin::$variant => $doc,)* }
            }

            /// A condition that holds, or a statement, about the kernel in `docs/builtins.md`.
            pub fn example(self) -> &'static str {
                match self { $(Builtin::$variant => $example,)* }
            }

            /// Where it may stand.
            pub fn kind(self) -> Kind {
                match self { $(Builtin::$variant => Kind::$kind,)* }
            }
        }
    };
}

builtins! {
    Fact VariableName "lds.name -> string" "The variable's symbol."
        r#"v.name == "tile""#;
    Fact VariableSourceName "lds.source_name -> string" "Its name in the source: `tile` for `_ZZ4gemmE4tile`."
        r#"v.source_name == "tile""#;
    Fact VariableSize "lds.size -> int" "Its size in bytes."
        "v.size == 512";
    Fact VariableAlign "lds.align -> int" "Its declared alignment."
        "v.align == 16";
    Fact VariableType "lds.type -> type" "Its type."
        "v.type == [[i32; 16]; 8]";
    Fact VariableDynamic "lds.dynamic -> bool" "It has no size, and names the LDS that is given at launch."
        "not v.dynamic";
    Fact VariableZeroed "lds.zeroed -> bool" "Its initialiser is all zeros."
        "not v.zeroed";
    Fact VariableNew "lds.new -> bool" "A rule made it."
        "not v.new";

    Fact FunctionName "function.name -> string" "The function's symbol."
        r#"k.name == "_Z4blurPi""#;
    Fact FunctionSourceName "function.source_name -> string" "Its name in the source, without scope or arguments."
        r#"k.source_name == "blur""#;
    Fact FunctionKernel "function.kernel -> bool" "It is a kernel."
        "k.kernel";
    Settable Attribute "attribute(function, string) -> string" "The value of a function attribute; empty if absent."
        r#"attribute(k, "target-cpu") == "gfx942""#;
    Fact HasAttribute "has_attribute(function, string) -> bool" "The function has the attribute."
        r#"not has_attribute(k, "noinline")"#;

    Fact KernelCpu "kernel.cpu -> string" "The kernel's processor."
        r#"k.cpu == "gfx942""#;
    Fact KernelOs "kernel.os -> string" "The operating system of the triple, such as `amdhsa`."
        r#"k.os == "amdhsa""#;
    Fact KernelLimit "kernel.limit -> int" "The most LDS that it may have."
        "k.limit == 64KiB";
    Fact KernelWaveSize "kernel.wave_size -> int" "Work-items in a wave."
        "k.wave_size == 64";
    Fact KernelMaxGroupSize "kernel.max_group_size -> int" "The most work-items that its work-group can have."
        "k.max_group_size == 128";
    Fact KernelMaxWaves "kernel.max_waves -> int" "Its occupancy with no LDS, in waves per SIMD."
        "k.max_waves == 8";
    Fact KernelFreeBytes "kernel.free_bytes -> int" "The most LDS that costs it no wave."
        "k.free_bytes == 4KiB";
    Fact KernelDynamic "kernel.dynamic -> bool" "It reaches dynamic LDS, or has an LDS pointer argument."
        "not k.dynamic";
    Fact KernelGroupShape "kernel.group_shape -> [int]" "The likely extents of its work-group along x, y and z: from its launch, from the IR, or guessed."
        "k.group_shape == [128, 1, 1]";
    Fact KernelGroupSize "kernel.group_size -> int" "The likely number of its work-items: the product of those."
        "k.group_size == 128";
    Fact KernelFixedGroup "kernel.fixed_group -> bool" "Every launch has just that shape, by the IR or by a promise. Otherwise the shape may only set a price."
        "not k.fixed_group";
    Fact KernelDynamicBytes "kernel.dynamic_bytes -> int" "The dynamic LDS that its launch gives; 0 if that is not known."
        "k.dynamic_bytes == 0";
    Fact KernelFixedDynamic "kernel.fixed_dynamic -> bool" "It uses no dynamic LDS, or the bytes are promised."
        "k.fixed_dynamic";
    Fact KernelArguments "kernel.arguments -> map" "The integer arguments that its launch gives, by index and by name. They are never promised."
        r#"not "n" in k.arguments"#;
    Fact KernelWork "kernel.work -> int" "An estimate of the instructions that the waves of one work-group execute."
        "k.work > 80";
    Emit KernelBytes "kernel.bytes -> late int" "The final size of its frame."
        "require k.bytes <= 512";

    Fact InstOp "inst.op -> string" "The instruction's name in patterns, such as `load` or `memcpy`."
        r#"ld.op == "load""#;
    Fact InstFunction "inst.function -> function" "The function that holds it."
        "ld.function == k";
    Fact InstType "inst.type -> type" "The type that it loads, stores or allocates; otherwise that of its result."
        "st.type == i32";
    Fact InstSize "inst.size -> int" "The bytes that it accesses or allocates; 0 if that is not constant."
        "stack.size == 16";
    Settable InstAlign "inst.align -> int" "The alignment of its access or allocation; of a copy, the lesser."
        "st.align == 4";
    Fact InstVolatile "inst.volatile -> bool" "It is volatile."
        "not ld.volatile";
    Fact InstAtomic "inst.atomic -> bool" "It is atomic."
        "not ld.atomic";
    Fact InstEffects "inst.effects -> bool" "It may touch memory or synchronise: an access, a fence or a call."
        "st.effects";
    Fact InstOrdersGlobal "inst.orders_global -> bool" "It is a fence, and is not confined to LDS."
        "not st.orders_global";
    Fact InstDepth "inst.depth -> int" "The number of loops around it in its function."
        "ld.depth == 0";
    Fact InstCallee "inst.callee -> string" "The symbol that it calls; empty if none."
        r#"any(c in instructions(k): c.callee == "llvm.amdgcn.workitem.id.x")"#;
    Settable Operand "operand(inst, int) -> value" "An operand, counted from 0."
        "operand(st, 0) == ld";
    Fact Operands "operands(inst) -> [value]" "Its operands, up to the first that is a block."
        "operands(st)[0] == ld";
    Fact Dominates "dominates(inst, inst) -> bool" "Every path to the second instruction passes the first."
        "dominates(ld, st)";
    Fact Retypable "retypable(inst) -> bool" "It is a pointer that one into another address space can replace: nothing that uses it can tell."
        "retypable(stack)";
    Fact SameBlock "same_block(inst, inst) -> bool" "Both are in one basic block."
        "same_block(ld, st)";
    Fact Between "between(inst, inst) -> [inst]" "What lies between two instructions of one block; otherwise an error."
        "not any(other in between(ld, st): other.effects)";
    Fact InstRuns "inst.runs -> int" "An estimate of how often the waves of one work-group execute it, in all its kernels."
        "st.runs == 2";

    Fact ValueType "value.type -> type" "The value's type."
        "out.type == ptr<global>";
    Fact Constant "constant(value) -> bool" "It is an integer constant."
        "not constant(out)";
    Fact Same "same(value, value) -> bool" "Both are known to be one value. `==` would compare them at run time."
        "same(a.pointer, operand(ld, 0))";
    Fact Producers "producers(value) -> [inst]" "The instructions that compute the value; none for a constant or an argument."
        "producers(operand(st, 0)) == [ld]";
    Fact ConstantBytes "constant_bytes(value) -> int" "The size of the unchanging global that the value is the address of; otherwise 0."
        "constant_bytes(out) == 0";
    Fact ValueOnes "value.ones -> int" "The bits of an integer that may be 1."
        "i.value.ones == 7";
    Fact ValueMax "value.max -> int" "The most that an integer can be, read as unsigned."
        "i.value.max == 7";
    Fact ValueDepth "value.depth -> int" "The number of loops in which it changes; -1 for a constant."
        "i.value.depth == 0";
    Fact ValueUniform "value.uniform -> bool" "All work-items of a group that compute it together get the same value."
        "out.uniform and not i.value.uniform";
    Fact Emitting "emitting() -> bool" "Emitted code is being simplified. An `equal` that asks this first is not used to match."
        "not emitting()";

    Fact TypeSize "type.size -> int" "The type's size in bytes, with padding."
        "v.type.element.size == 64";
    Fact TypeAlign "type.align -> int" "Its alignment."
        "ld.type.align == 4";
    Fact TypeKind "type.kind -> string" "`int`, `float`, `pointer`, `array`, `vector`, `struct`, `void` or `other`."
        r#"v.type.kind == "array""#;
    Fact TypeElement "type.element -> type" "The element of an array or vector; any other type itself."
        "stack.type.element == i32";
    Fact TypeLength "type.length -> int" "The elements in an array or vector; 1 for any other type."
        "v.type.length == 8";
    Fact TypeFields "type.fields -> [type]" "The fields of a struct; none for any other type."
        "count(v.type.fields) == 0";
    Fact TypeOffsets "type.offsets -> [int]" "The byte at which each field starts."
        "count(v.type.offsets) == 0";

    Fact AccessInst "access.inst -> inst" "The instruction that makes the access."
        "a.inst == ld";
    Settable AccessPointer "access.pointer -> value" "Its address."
        "a.pointer == operand(ld, 0)";
    Settable AccessAlign "access.align -> int" "The alignment that it claims for that address."
        "a.align == 4";
    Fact AccessSize "access.size -> int" "The bytes that it touches; 0 if that is not constant."
        "a.size == 4";
    Fact AccessEnd "access.end -> int" "It touches no byte of its object from this offset on; 2^32 or more if that is unknown."
        "a.end == 460";
    Fact AccessReads "access.reads -> bool" "It reads."
        "a.reads";
    Fact AccessWrites "access.writes -> bool" "It writes."
        "not a.writes";
    Fact AccessDepth "access.depth -> int" "The number of loops around it in its function."
        "a.depth == 0";
    Fact AccessExclusive "access.exclusive -> bool" "Its address can point into no other object."
        "a.exclusive";
    Fact AccessExact "access.exact -> bool" "Its address is the object's, plus `offset`, plus each index times its stride."
        "a.exact";
    Fact AccessOffset "access.offset -> int" "The constant part of an exact address."
        "a.offset == 8";
    Fact AccessIndices "access.indices -> [index]" "The variable parts of an exact address."
        "count(a.indices) == 1";
    Fact AccessStrides "access.strides -> [int]" "The stride of each index."
        "a.strides == [64]";
    Fact IndexValue "index.value -> value" "The index, as an `i32`."
        "i.value.type == i32";
    Fact IndexStride "index.stride -> int" "The bytes that one step of it moves."
        "i.stride == 64";
    Fact IndexMin "index.min -> int" "The least value that it can have."
        "i.min == 0";
    Fact IndexMax "index.max -> int" "The greatest value that it can have."
        "i.max == 7";
    Fact IndexDivergent "index.divergent -> bool" "It may differ between the work-items of a group."
        "i.divergent";
    Fact IndexRun "index.run -> int" "An estimate of how many neighbouring work-items share it: 1 for the id, 32 for `id >> 5`."
        "i.run == 1";
    Fact IndexCounts "counts(index, loop) -> bool" "The index is that loop's counter."
        "not counts(i, loops(k)[0])";

    Fact CyclesOfAccess "cycles(access) -> int" "An estimate of its LDS cycles in one work-group; after a `layout`, under that."
        "cycles(a) == 16";
    Fact CyclesOfVariable "cycles(lds) -> int" "The same for all accesses of the variable."
        "cycles(v) == 32";
    Fact ConflictsOfAccess "conflicts(access) -> int" "Those of its cycles that bank conflicts cause."
        "conflicts(a) == 12";
    Fact ConflictsOfVariable "conflicts(lds) -> int" "The same for all accesses of the variable."
        "conflicts(v) == 24";
    Fact CyclesOfObject "cycles(value) -> int" "The same for the LDS behind a kernel's pointer argument; 0 for other values."
        "cycles(out) == 0";
    Fact ConflictsOfObject "conflicts(value) -> int" "Those of them that bank conflicts cause."
        "conflicts(out) == 0";
    Fact Sharing "sharing(lds) -> string" "Who can meet on one of its bytes: `work-item` if nobody, else `wave` or `group`."
        r#"sharing(v) == "group""#;
    Fact Touched "touched(lds) -> [int]" "The first byte that any access can touch, and the one after the last; 0 and its size if that is unknown."
        "touched(v)[1] <= 512";
    Fact Touchers "touchers(lds, int, kernel) -> [int]" "The work-items that may touch the byte at that offset, by their flat ids."
        "9 in touchers(v, 72, k)";

    Fact Barriers "barriers(kernel) -> [inst]" "The work-group barriers that the kernel can run."
        "count(barriers(k)) == 1";
    Fact Fences "fences(inst, kernel) -> [inst]" "The release fence before a barrier, and the acquire fence after it."
        "count(fences(barriers(k)[0], k)) == 2";
    Fact Hazards "hazards(inst, kernel) -> [hazard]" "The pairs of accesses that only this barrier orders. With none, it can go."
        "count(hazards(barriers(k)[0], k)) > 0";
    Fact HasWaveTrips "has_wave_trips(inst, kernel) -> bool" "The barrier is in a loop, in some trips of which it orders nothing between waves."
        "not has_wave_trips(barriers(k)[0], k)";
    Pure InWaveTrip "in_wave_trip(inst, kernel) -> value" "At that barrier, whether this is such a trip. All work-items agree."
        "store(in_wave_trip(barriers(k)[0], k), out)";
    Fact HazardBefore "hazard.before -> inst" "The access before the barrier."
        r#"any(h in hazards(barriers(k)[0], k): h.before.op == "store")"#;
    Fact HazardAfter "hazard.after -> inst" "The access after it."
        "any(h in hazards(barriers(k)[0], k): h.after == ld)";
    Fact HazardSpace "hazard.space -> string" "`lds`, or `global` for all other memory that work-items share."
        r#"any(h in hazards(barriers(k)[0], k): h.space == "lds")"#;
    Fact HazardWithinWave "hazard.within_wave -> bool" "Only lanes of one wave can meet in it."
        "any(h in hazards(barriers(k)[0], k): not h.within_wave)";

    Fact LoopsOfFunction "loops(function) -> [loop]" "The loops of the function."
        "count(loops(k)) == 1";
    Fact LoopsOfInst "loops(inst) -> [loop]" "The loops around the instruction, innermost first."
        "count(loops(st)) == 0";
    Fact InstructionsOfLoop "instructions(loop) -> [inst]" "The instructions in the loop."
        "count(instructions(loops(k)[0])) == 4";
    Fact LoopDepth "loop.depth -> int" "1 for a loop that is in no other."
        "loops(k)[0].depth == 1";
    Fact LoopMaxTrips "loop.max_trips -> int" "The most trips that it can make; 0 if no bound is known."
        "loops(k)[0].max_trips == 10";
    Fact LoopCounted "loop.counted -> bool" "It has a counter that goes in constant steps towards a bound. If not, the next four are errors."
        "loops(k)[0].counted";
    Fact LoopCounter "loop.counter -> value" "That counter."
        "loops(k)[0].counter.max == 9";
    Fact LoopStart "loop.start -> value" "Its first value."
        "constant(loops(k)[0].start)";
    Fact LoopStep "loop.step -> int" "What each trip adds to it."
        "loops(k)[0].step == 1";
    Fact LoopBound "loop.bound -> value" "What it is compared with to end the loop."
        "loops(k)[0].bound.max == 10";

    Fact Kernels "kernels() -> [kernel]" "The module's kernels."
        "kernels() == [k]";
    Fact Variables "variables() -> [lds]" "The input's unplaced variables that some kernel reaches."
        "variables() == [v]";
    Fact VariablesOf "variables(kernel) -> [lds]" "Those that the kernel reaches."
        "v in variables(k)";
    Fact NamedVariables "named_variables() -> [lds]" "Those that code in a kernel's call graph names, even where no kernel can run it."
        "named_variables() == [v]";
    Fact Namers "namers(lds) -> [function]" "The functions that name the variable, even where no kernel can run that."
        "namers(v) == [k]";
    Fact Instructions "instructions(function) -> [inst]" "The function's instructions."
        "count(instructions(k)) == 16";
    Fact ReachersOfFunction "reachers(function) -> [kernel]" "The kernels that can run the function; of a kernel, itself."
        "reachers(k) == [k]";
    Fact ReachersOfVariable "reachers(lds) -> [kernel]" "The kernels that can run a use of the variable."
        "k in reachers(v)";
    Fact ReachersOfUses "reachers(lds, function) -> [kernel]" "The kernels that can run a use of it in that function."
        "count(reachers(v, k)) == 1";
    Fact UsersOfVariable "users(lds) -> [function]" "The functions with a use of the variable that a kernel can run."
        "users(v) == [k]";
    Fact UsersOfInst "users(inst) -> [inst]" "The instructions that use the result, once for each operand."
        "users(ld) == [st]";
    Fact Uses "uses(lds, function) -> site" "The variable's uses in one function."
        "replace uses(v, k) with place v in k";
    Fact Initializer "initializer(lds) -> site" "Its initialiser, which a rule must `remove` for the module to be accepted."
        "if v.zeroed { remove initializer(v) }";
    Fact AccessesOfVariable "accesses(lds) -> [access]" "The accesses through pointers derived from the variable."
        "count(accesses(v)) == 2";
    Fact AccessesOfAlloca "accesses(inst) -> [access]" "The accesses through pointers derived from an alloca."
        "count(accesses(stack)) == 0";
    Fact VariableEscapes "escapes(lds) -> bool" "Its address goes where it is not followed, so `accesses` is incomplete."
        "not escapes(v)";
    Fact AllocaEscapes "escapes(inst) -> bool" "The same for an alloca."
        "not escapes(stack)";
    Fact Objects "objects(kernel) -> [value]" "Its pointer arguments, and the globals outside LDS that it names."
        "objects(k)[0] == out";
    Fact AccessesOfObject "accesses(value) -> [access]" "The accesses through pointers derived from one of those."
        "accesses(out)[0].inst == st";
    Fact ObjectEscapes "escapes(value) -> bool" "As for a variable; true for any value that is no such object."
        "not escapes(out)";
    Fact Clashes "clashes(lds, lds, kernel) -> [access]" "Accesses that forbid an overlap: made while the other variable is live, or with no fenced barrier between."
        "count(clashes(v, v, k)) > 0";
    Fact Separators "separators(lds, lds, kernel) -> [inst]" "Places that all work-items reach together, such that a barrier before each ends the clashes; none if there are no such."
        "count(separators(v, v, k)) == 0";

    Fact Count "count([T]) -> int" "The length of a list."
        "count([4, 4]) == 2";
    Fact First "first([T]) -> T" "Its first item. An empty list is an error."
        "first([4, 2]) == 4";
    Fact Flatten "flatten([[T]]) -> [T]" "The items of the inner lists."
        "flatten([[1], [2, 3]]) == [1, 2, 3]";
    Emit CountDistinct "count_distinct([late int]) -> late int" "The number of different values in the final layout."
        "require count_distinct([for j in reachers(v): place v in j]) == 1";
    Fact Distinct "distinct([T]) -> [T]" "The items, sorted, each once: a set."
        "distinct([3, 1, 3]) == [1, 3]";
    Fact Intersection "intersection([T], [T]) -> [T]" "The items of the first list that are in the second."
        "intersection([1, 2], [2, 3]) == [2]";
    Fact Without "without([T], [T]) -> [T]" "The items of the first list that are not in the second."
        "without([1, 2], [2, 3]) == [1]";
    Fact Range "range(int, int) -> [int]" "The integers from the first up to, but not, the second."
        "range(1, 3) == [1, 2]";
    Fact Sum "sum([int]) -> int" "The sum; 0 for an empty list."
        "sum([1, 2]) == 3";
    Emit SumLate "sum([late int]) -> late int" "The same for late integers."
        "require sum([for j in kernels(): j.bytes]) == 512";
    Pure SumValues "sum([value]) -> value" "The same at run time."
        "store(sum([ld, ld, 1]), out)";
    Fact Max "max([int]) -> int" "The greatest item; 0 for an empty list."
        "max([1, 2]) == 2";
    Emit MaxLate "max([late int]) -> late int" "The same for late integers."
        "require max([k.bytes, 1000]) == 1000";
    Fact Min "min([int]) -> int" "The least item; 0 for an empty list."
        "min([1, 2]) == 1";
    Emit MinLate "min([late int]) -> late int" "The same for late integers."
        "require min([k.bytes, 1000]) == 512";
    Fact Gcd "gcd(int, int) -> int" "The greatest common divisor."
        "gcd(12, 16) == 4";
    Fact Log2 "log2(int) -> int" "The place of the highest bit of a positive number."
        "log2(48) == 5";
    Fact Keys "keys(map) -> [string]" "The keys of a map."
        r#"keys({"tile": 0}) == ["tile"]"#;
    Fact Glob "glob(string, string) -> bool" "The first string fits the second, in which `*` stands for any text."
        r#"glob(v.name, "t*")"#;

    Pure Offset "offset(value, value) -> value" "A pointer plus a signed number of bytes."
        "store(ld, offset(out, 4))";
    Pure Zext "zext(value, type) -> value" "An integer, widened with zeros."
        "store(zext(ld, i64), out)";
    Pure Sext "sext(value, type) -> value" "An integer, widened with its sign."
        "store(sext(ld, i64), out)";
    Pure Trunc "trunc(value, type) -> value" "The low bits of an integer."
        "store(trunc(ld, i8), out)";
    Pure Cast "cast(value, type) -> value" "The same bits or address as another type; a literal of that type."
        "store(cast(ld, float), cast(out, ptr<flat>))";
    Pure Select "select(value, value, value) -> value" "The second value if the first is true, else the third."
        "store(select(ld < 10, ld, 10), out)";
    Pure Part "part(value, int, type) -> value" "The value of that type which starts so many bytes into a wider one."
        "store(part(ld, 2, i16), out)";
    Pure Joined "joined([value]) -> value" "One integer with the bytes of all, the first lowest."
        "store(joined([ld, ld]), out)";
    Emit Private "private(type) -> value" "A pointer to new private memory, one piece for each run of the function."
        "store(ld, private(i32))";
    Emit Load "load(value) -> value" "Loads the variable or element that the pointer names."
        "store(load(v[0][1]), out)";
    Emit LoadAs "load(value, type) -> value" "Loads a value of the type, at the alignment known for the pointer."
        "store(load(out, i16), v[0][0])";
    Emit Store "store(value, value) -> value" "Stores the first value through the second."
        "store(0, v[ld & 7][0])";
    Emit Memcpy "memcpy(value, value, value) -> value" "Copies to the first pointer, from the second, so many bytes."
        "memcpy(v[1], out, 64)";
    Emit Memset "memset(value, value, value) -> value" "Fills with a byte, so many bytes."
        "memset(v, 0, v.size)";
    Emit Aligned "aligned(value, int) -> value" "The pointer, with the promise that it is so aligned."
        "store(ld, aligned(out, 16))";
    Emit Fence "fence(string, string) -> value" "A fence with an ordering and a scope, as in LLVM."
        r#"fence("release", "workgroup")"#;
    Emit LdsFence "lds_fence(string, string) -> value" "The same, for LDS alone."
        r#"lds_fence("release", "workgroup")"#;
    Emit Intrinsic "intrinsic(string, type, value...) -> value" "Calls the intrinsic with this full name and result type."
        r#"store(intrinsic("llvm.ctpop.i32", i32, ld), out)"#;
    Emit KernelId "kernel_id() -> value" "The running kernel's row in tables made from lists over kernels."
        "store(load((new const [for j in reachers(k): j.bytes])[kernel_id()]), out)";
    Emit ByKernel "by_kernel([late int]) -> value" "The running kernel's item of a list over kernels, found by comparing its id."
        "store(by_kernel([for j in reachers(k): j.bytes]), out)";
}

/// The operations that a pattern can name, with their number of operands (`None` if that varies) and
/// whether they are pure. `offset(pointer, bytes)` is any `getelementptr`, `cast(x)` an `addrspacecast`,
/// and `call(callee, arguments...)` any call but of the three memory intrinsics.
#[rustfmt::skip]
pub const OPERATIONS: &[(&str, Option<usize>, bool)] = &[
    ("load", Some(1), false), ("store", Some(2), false), ("alloca", Some(1), false),
    ("atomicrmw", Some(2), false), ("cmpxchg", Some(3), false), ("fence", Some(0), false),
    ("memcpy", Some(3), false), ("memmove", Some(3), false), ("memset", Some(3), false),
    ("call", None, false), ("phi", None, false), ("freeze", Some(1), false),
    ("ret", None, false), ("br", None, false), ("switch", None, false), ("unreachable", Some(0), false),
    ("offset", Some(2), true), ("cast", Some(1), true), ("select", Some(3), true),
    ("add", Some(2), true), ("sub", Some(2), true), ("mul", Some(2), true),
    ("udiv", Some(2), true), ("sdiv", Some(2), true), ("urem", Some(2), true), ("srem", Some(2), true),
    ("shl", Some(2), true), ("lshr", Some(2), true), ("ashr", Some(2), true),
    ("and", Some(2), true), ("or", Some(2), true), ("xor", Some(2), true),
    ("zext", Some(1), true), ("sext", Some(1), true), ("trunc", Some(1), true),
    ("ptrtoint", Some(1), true), ("inttoptr", Some(1), true), ("bitcast", Some(1), true),
    ("icmp", Some(2), false), ("fcmp", Some(2), false),
    ("fneg", Some(1), false), ("fadd", Some(2), false), ("fsub", Some(2), false),
    ("fmul", Some(2), false), ("fdiv", Some(2), false), ("frem", Some(2), false),
    ("fptoui", Some(1), false), ("fptosi", Some(1), false), ("uitofp", Some(1), false), ("sitofp", Some(1), false),
    ("fptrunc", Some(1), false), ("fpext", Some(1), false),
    ("extractelement", Some(2), false), ("insertelement", Some(3), false), ("shufflevector", Some(2), false),
    ("extractvalue", Some(1), false), ("insertvalue", Some(2), false),
];
