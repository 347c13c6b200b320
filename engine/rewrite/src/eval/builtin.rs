//! Hands each built-in to the code that answers it. One that is left out here does not compile.

use super::{Eval, Evaluated, Val, fail};
use lds_dsl::builtins::Builtin::{self, *};
use lds_dsl::source::Span;

impl Eval<'_, '_> {
    #[rustfmt::skip]
    pub fn builtin(&mut self, builtin: Builtin, arguments: &[Val], span: Span) -> Evaluated {
        let result = match builtin {
            VariableName | VariableSourceName | VariableSize | VariableAlign | VariableType | VariableDynamic
            | VariableZeroed | VariableNew | ReachersOfVariable | ReachersOfUses | UsersOfVariable | Namers | Uses
            | Initializer | AccessesOfVariable | VariableEscapes | Clashes | Separators | KernelFreeBytes
            | FunctionName | FunctionSourceName | FunctionKernel | Attribute | HasAttribute | Instructions
            | ReachersOfFunction | VariablesOf | KernelCpu | KernelOs | KernelLimit | KernelWaveSize
            | KernelMaxGroupSize | KernelMaxWaves | KernelDynamic | KernelGroupShape | KernelGroupSize
            | KernelFixedGroup | KernelDynamicBytes | KernelFixedDynamic | KernelArguments
            | TypeSize | TypeAlign | TypeKind | TypeElement | TypeLength | TypeFields | TypeOffsets
            | Kernels | Variables | NamedVariables | Emitting => self.module_fact(builtin, arguments, span)?,

            InstOp | InstFunction | InstType | InstSize | InstAlign | InstVolatile | InstAtomic | InstEffects
            | InstOrdersGlobal | InstDepth | InstCallee | Operand | Dominates | Retypable | SameBlock | Between | UsersOfInst
            | AccessesOfAlloca | AllocaEscapes | Objects | AccessesOfObject | ObjectEscapes
            | ValueType | Constant | Producers | ConstantBytes | ValueOnes | ValueMax | ValueDepth | ValueUniform | Same | Operands
            | AccessInst | AccessPointer | AccessAlign | AccessSize | AccessEnd | AccessReads | AccessWrites | AccessDepth
            | AccessExclusive | AccessExact | AccessOffset | AccessIndices | AccessStrides
            | IndexValue | IndexStride | IndexMin | IndexMax | IndexDivergent | IndexRun | IndexCounts => {
                self.code_fact(builtin, arguments, span)?
            }

            CyclesOfAccess | CyclesOfVariable | ConflictsOfAccess | ConflictsOfVariable | CyclesOfObject
            | ConflictsOfObject | Sharing | Touched | Touchers => self.lane_fact(builtin, arguments, span)?,

            InstRuns | Barriers | Fences | Hazards | HazardBefore | HazardAfter | HazardSpace | HazardWithinWave
            | HasWaveTrips | InWaveTrip | KernelWork
            | LoopsOfFunction | LoopsOfInst | InstructionsOfLoop | LoopDepth | LoopMaxTrips | LoopCounted
            | LoopCounter | LoopStart | LoopStep | LoopBound => self.flow_fact(builtin, arguments, span)?,

            Count | First | Flatten | CountDistinct | Distinct | Intersection | Without | Range | Sum | SumLate
            | SumValues | Max | MaxLate | Min | MinLate | Gcd | Log2 | Keys | Glob => {
                self.collection(builtin, arguments, span)?
            }

            KernelBytes | Offset | Zext | Sext | Trunc | Cast | Select | Part | Joined | Private | Load | LoadAs
            | Store | Memcpy | Memset | Aligned | Fence | LdsFence | Intrinsic | KernelId | ByKernel => {
                self.emit(builtin, arguments, span)?
            }
        };
        result.map_or_else(|| fail(span, format!("`{}` does not apply to these arguments", builtin.signature())), Ok)
    }
}
