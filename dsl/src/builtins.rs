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
    ($($kind:ident $variant:ident $signature:literal $doc:literal;)*) => {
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

            /// Where it may stand.
            pub fn kind(self) -> Kind {
                match self { $(Builtin::$variant => Kind::$kind,)* }
            }
        }
    };
}

builtins! {
    Fact VariableName "lds.name -> string" "The variable's symbol.";
    Fact VariableSourceName "lds.source_name -> string" "Its name in the source: `tile` for `_ZZ4gemmE4tile`.";
    Fact VariableSize "lds.size -> int" "Its size in bytes.";
    Fact VariableAlign "lds.align -> int" "Its declared alignment.";
    Fact VariableType "lds.type -> type" "Its type.";
    Fact VariableDynamic "lds.dynamic -> bool" "It has no size, and names the LDS that is given at launch.";
    Fact VariableZeroed "lds.zeroed -> bool" "Its initialiser is all zeros.";
    Fact VariableNew "lds.new -> bool" "A rule made it.";

    Fact FunctionName "function.name -> string" "The function's symbol.";
    Fact FunctionSourceName "function.source_name -> string" "Its name in the source, without scope or arguments.";
    Fact FunctionKernel "function.kernel -> bool" "It is a kernel.";
    Settable Attribute "attribute(function, string) -> string" "The value of a function attribute; empty if absent.";
    Fact HasAttribute "has_attribute(function, string) -> bool" "The function has the attribute.";

    Fact KernelCpu "kernel.cpu -> string" "The kernel's processor.";
    Fact KernelOs "kernel.os -> string" "The operating system of the triple, such as `amdhsa`.";
    Fact KernelLimit "kernel.limit -> int" "The most LDS that it may have.";
    Fact KernelWaveSize "kernel.wave_size -> int" "Work-items in a wave.";
    Fact KernelMaxGroupSize "kernel.max_group_size -> int" "The most work-items that its work-group can have.";
    Fact KernelMaxWaves "kernel.max_waves -> int" "Its occupancy with no LDS, in waves per SIMD.";
    Fact KernelDynamic "kernel.dynamic -> bool" "It reaches dynamic LDS, or has an LDS pointer argument.";
    Fact KernelGroupShape "kernel.group_shape -> [int]" "The likely extents of its work-group along x, y and z: from its launch, from the IR, or guessed.";
    Fact KernelGroupSize "kernel.group_size -> int" "The likely number of its work-items: the product of those.";
    Fact KernelFixedGroup "kernel.fixed_group -> bool" "Every launch has just that shape, by the IR or by a promise. Otherwise the shape may only set a price.";
    Fact KernelDynamicBytes "kernel.dynamic_bytes -> int" "The dynamic LDS that its launch gives; 0 if that is not known.";
    Fact KernelFixedDynamic "kernel.fixed_dynamic -> bool" "It uses no dynamic LDS, or the bytes are promised.";
    Fact KernelArguments "kernel.arguments -> map" "The integer arguments that its launch gives, by index and by name. They are never promised.";
    Emit KernelBytes "kernel.bytes -> late int" "The final size of its frame.";

    Fact InstOp "inst.op -> string" "The instruction's name in patterns, such as `load` or `memcpy`.";
    Fact InstFunction "inst.function -> function" "The function that holds it.";
    Fact InstType "inst.type -> type" "The type that it loads, stores or allocates; otherwise that of its result.";
    Fact InstSize "inst.size -> int" "The bytes that it accesses or allocates; 0 if that is not constant.";
    Settable InstAlign "inst.align -> int" "The alignment of its access or allocation; of a copy, the lesser.";
    Fact InstVolatile "inst.volatile -> bool" "It is volatile.";
    Fact InstAtomic "inst.atomic -> bool" "It is atomic.";
    Fact InstEffects "inst.effects -> bool" "It may touch memory or synchronise: an access, a fence or a call.";
    Fact InstDepth "inst.depth -> int" "The number of loops around it in its function.";
    Fact InstCallee "inst.callee -> string" "The symbol that it calls; empty if none.";
    Settable Operand "operand(inst, int) -> value" "An operand, counted from 0.";
    Fact Dominates "dominates(inst, inst) -> bool" "Every path to the second instruction passes the first.";
    Fact Retypable "retypable(inst) -> bool" "It is a pointer that one into another address space can replace: nothing that uses it can tell.";
    Fact SameBlock "same_block(inst, inst) -> bool" "Both are in one basic block.";
    Fact Between "between(inst, inst) -> [inst]" "What lies between two instructions of one block; otherwise an error.";

    Fact ValueType "value.type -> type" "The value's type.";
    Fact Constant "constant(value) -> bool" "It is an integer constant.";
    Fact Producers "producers(value) -> [inst]" "The instructions that compute the value; none for a constant or an argument.";
    Fact ConstantBytes "constant_bytes(value) -> int" "The size of the unchanging global that the value is the address of; otherwise 0.";

    Fact TypeSize "type.size -> int" "The type's size in bytes, with padding.";
    Fact TypeAlign "type.align -> int" "Its alignment.";
    Fact TypeKind "type.kind -> string" "`int`, `float`, `pointer`, `array`, `vector`, `struct`, `void` or `other`.";
    Fact TypeElement "type.element -> type" "The element of an array or vector; any other type itself.";
    Fact TypeLength "type.length -> int" "The elements in an array or vector; 1 for any other type.";

    Fact AccessInst "access.inst -> inst" "The instruction that makes the access.";
    Settable AccessPointer "access.pointer -> value" "Its address.";
    Settable AccessAlign "access.align -> int" "The alignment that it claims for that address.";
    Fact AccessSize "access.size -> int" "The bytes that it touches; 0 if that is not constant.";
    Fact AccessReads "access.reads -> bool" "It reads.";
    Fact AccessWrites "access.writes -> bool" "It writes.";
    Fact AccessDepth "access.depth -> int" "The number of loops around it in its function.";
    Fact AccessExclusive "access.exclusive -> bool" "Its address can point into no other object.";
    Fact AccessExact "access.exact -> bool" "Its address is the object's, plus `offset`, plus each index times its stride.";
    Fact AccessOffset "access.offset -> int" "The constant part of an exact address.";
    Fact AccessIndices "access.indices -> [index]" "The variable parts of an exact address.";
    Fact AccessStrides "access.strides -> [int]" "The stride of each index.";
    Fact IndexValue "index.value -> value" "The index, as an `i32`.";
    Fact IndexStride "index.stride -> int" "The bytes that one step of it moves.";
    Fact IndexMin "index.min -> int" "The least value that it can have.";
    Fact IndexMax "index.max -> int" "The greatest value that it can have.";
    Fact IndexDivergent "index.divergent -> bool" "It may differ between the work-items of a group.";
    Fact IndexRun "index.run -> int" "An estimate of how many neighbouring work-items share it: 1 for the id, 32 for `id >> 5`.";

    Fact Kernels "kernels() -> [kernel]" "The module's kernels.";
    Fact Variables "variables() -> [lds]" "The input's unplaced variables that some kernel reaches.";
    Fact VariablesOf "variables(kernel) -> [lds]" "Those that the kernel reaches.";
    Fact NamedVariables "named_variables() -> [lds]" "Those that code in a kernel's call graph names, even where no kernel can run it.";
    Fact Namers "namers(lds) -> [function]" "The functions that name the variable, even where no kernel can run that.";
    Fact Instructions "instructions(function) -> [inst]" "The function's instructions.";
    Fact ReachersOfFunction "reachers(function) -> [kernel]" "The kernels that can run the function; of a kernel, itself.";
    Fact ReachersOfVariable "reachers(lds) -> [kernel]" "The kernels that can run a use of the variable.";
    Fact ReachersOfUses "reachers(lds, function) -> [kernel]" "The kernels that can run a use of it in that function.";
    Fact UsersOfVariable "users(lds) -> [function]" "The functions with a use of the variable that a kernel can run.";
    Fact UsersOfInst "users(inst) -> [inst]" "The instructions that use the result, once for each operand.";
    Fact Uses "uses(lds, function) -> site" "The variable's uses in one function.";
    Fact Initializer "initializer(lds) -> site" "Its initialiser, which a rule must `remove` for the module to be accepted.";
    Fact AccessesOfVariable "accesses(lds) -> [access]" "The accesses through pointers derived from the variable.";
    Fact AccessesOfAlloca "accesses(inst) -> [access]" "The accesses through pointers derived from an alloca.";
    Fact VariableEscapes "escapes(lds) -> bool" "Its address goes where it is not followed, so `accesses` is incomplete.";
    Fact AllocaEscapes "escapes(inst) -> bool" "The same for an alloca.";
    Fact Clashes "clashes(lds, lds, kernel) -> [access]" "Accesses that forbid an overlap: made while the other variable is live, or with no fenced barrier between.";

    Fact Count "count([T]) -> int" "The length of a list.";
    Fact First "first([T]) -> T" "Its first item. An empty list is an error.";
    Fact Flatten "flatten([[T]]) -> [T]" "The items of the inner lists.";
    Emit CountDistinct "count_distinct([late int]) -> late int" "The number of different values in the final layout.";
    Fact Distinct "distinct([T]) -> [T]" "The items, sorted, each once: a set.";
    Fact Intersection "intersection([T], [T]) -> [T]" "The items of the first list that are in the second.";
    Fact Without "without([T], [T]) -> [T]" "The items of the first list that are not in the second.";
    Fact Range "range(int, int) -> [int]" "The integers from the first up to, but not, the second.";
    Fact Sum "sum([int]) -> int" "The sum; 0 for an empty list.";
    Emit SumLate "sum([late int]) -> late int" "The same for late integers.";
    Pure SumValues "sum([value]) -> value" "The same at run time.";
    Fact Max "max([int]) -> int" "The greatest item; 0 for an empty list.";
    Emit MaxLate "max([late int]) -> late int" "The same for late integers.";
    Fact Min "min([int]) -> int" "The least item; 0 for an empty list.";
    Emit MinLate "min([late int]) -> late int" "The same for late integers.";
    Fact Gcd "gcd(int, int) -> int" "The greatest common divisor.";
    Fact Keys "keys(map) -> [string]" "The keys of a map.";
    Fact Glob "glob(string, string) -> bool" "The first string fits the second, in which `*` stands for any text.";

    Pure Offset "offset(value, value) -> value" "A pointer plus a signed number of bytes.";
    Pure Zext "zext(value, type) -> value" "An integer, widened with zeros.";
    Pure Sext "sext(value, type) -> value" "An integer, widened with its sign.";
    Pure Trunc "trunc(value, type) -> value" "The low bits of an integer.";
    Pure Cast "cast(value, type) -> value" "The same bits or address as another type; a literal of that type.";
    Pure Select "select(value, value, value) -> value" "The second value if the first is true, else the third.";
    Emit Load "load(value) -> value" "Loads the variable or element that the pointer names.";
    Emit LoadAs "load(value, type) -> value" "Loads a value of the type, at the alignment known for the pointer.";
    Emit Store "store(value, value) -> value" "Stores the first value through the second.";
    Emit Memcpy "memcpy(value, value, value) -> value" "Copies to the first pointer, from the second, so many bytes.";
    Emit Memset "memset(value, value, value) -> value" "Fills with a byte, so many bytes.";
    Emit Aligned "aligned(value, int) -> value" "The pointer, with the promise that it is so aligned.";
    Emit Fence "fence(string, string) -> value" "A fence with an ordering and a scope, as in LLVM.";
    Emit Intrinsic "intrinsic(string, type, value...) -> value" "Calls the intrinsic with this full name and result type.";
    Emit KernelId "kernel_id() -> value" "The running kernel's row in tables made from lists over kernels.";
    Emit ByKernel "by_kernel([late int]) -> value" "The running kernel's item of a list over kernels, found by comparing its id.";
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
