//! What a launch hands to the kernel: arguments, ids, the dispatch packet and the implicit arguments.

use super::rows::lanes;
use super::{Machine, Stop};
use crate::observe::Variable;
use crate::processor::Processor;
use crate::program::{Class, Contents, Function, Input, Kernel, space};
use crate::scalar::{LDS_APERTURE, PRIVATE_APERTURE, Value};

const ARGUMENTS: u64 = 0x6000 << 48;
const IMPLICIT_ARGUMENTS: u64 = 0x6001 << 48;
const DISPATCH_PACKET: u64 = 0x6002 << 48;
/// Its field with the bytes of static and dynamic LDS.
pub(super) const LDS_BYTES_FIELD: u64 = DISPATCH_PACKET + 28;
const QUEUE: u64 = 0x6003 << 48;
/// Where all of those lie.
pub const LAUNCH_MEMORY: std::ops::Range<u64> = ARGUMENTS..QUEUE + (1 << 48);
const HEAP: u64 = 0x3000 << 48;
const HEAP_SIZE: u64 = 1 << 32;
/// The address and size of the heap, which OpenMP's host runtime writes before a launch.
const OPENMP_HEAP_VARIABLE: &str = "__omp_rtl_device_memory_pool";
/// The device libraries read the code object version here.
const VERSION_VARIABLE: &str = "__oclc_ABI_version";
/// What an LDS pointer argument is aligned to.
const LDS_ARGUMENT_ALIGN: u64 = 256;

impl<'a> Machine<'a, '_> {
    pub(super) fn kernel_function(&self) -> &'a Function {
        &self.program.functions[self.kernel as usize]
    }

    pub(super) fn kernel(&self) -> &'a Kernel {
        self.kernel_function().kernel.as_ref().expect("only kernels are launched")
    }

    pub(super) fn processor(&self) -> Processor {
        self.kernel().processor.or(self.launch.processor)
    }

    fn wave_size(&self) -> u64 {
        self.kernel().wave_size.unwrap_or(self.launch.wave_size) as u64
    }

    /// Fills the memory that describes the launch, and returns the kernel's first registers.
    pub(super) fn prepare_launch(&mut self) -> Vec<Value> {
        self.describe_grid();
        self.provide_heap();
        let mut registers = Vec::new();
        for (index, (parameter, scalars)) in
            self.kernel().parameters.iter().zip(&self.launch.arguments).enumerate()
        {
            let address = ARGUMENTS + parameter.offset;
            registers.extend(parameter.by_reference.then_some(Value::new(address)));
            for (part, &bits) in parameter.parts.iter().zip(scalars) {
                let mut value = Value::new(bits);
                if part.class == Class::Pointer(space::LDS) {
                    let (name, byte) = (format!("argument {index}"), self.memory.unwritten());
                    let variable =
                        Variable { name, address: 0, size: self.launch.dynamic_lds, dimensions: Vec::new() };
                    value = Value::address(self.memory.lds.allocate(variable, LDS_ARGUMENT_ALIGN, byte));
                }
                self.memory.preset(address + part.offset, part.size(), value);
                registers.extend((!parameter.by_reference).then_some(value));
            }
        }
        registers
    }

    fn provide_heap(&mut self) {
        if let Some(pool) = self.memory.address_of(OPENMP_HEAP_VARIABLE) {
            self.memory.preset(pool, 8, Value::new(HEAP));
            self.memory.preset(pool + 8, 8, Value::new(HEAP_SIZE));
        }
    }

    /// The offsets are those of `hsa_kernel_dispatch_packet_t`, of `amd_queue_t` and of the code object.
    fn describe_grid(&mut self) {
        let (launch, version) = (self.launch, self.program.code_object);
        let is_used = |axis: &usize| launch.group[*axis] > 1 || launch.groups[*axis] > 1;
        let dimensions = (0..3).rfind(is_used).unwrap_or(0) as u64 + 1;
        let mut fields = vec![
            (DISPATCH_PACKET + 2, 2, dimensions),
            (DISPATCH_PACKET + 10, 2, 0),
            (DISPATCH_PACKET + 40, 8, ARGUMENTS),
            (QUEUE + 64, 4, LDS_APERTURE),
            (QUEUE + 68, 4, PRIVATE_APERTURE),
        ];
        // Global offsets and the remainders of partial groups are 0.
        let mut implicit = match version {
            ..500 => Vec::from([0, 8, 16].map(|offset| (offset, 8, 0))),
            _ => Vec::from([16, 40, 48, 56].map(|offset| (offset, 8, 0))),
        };
        for axis in 0..3 {
            let [size, groups] = [launch.group, launch.groups].map(|sizes| u64::from(sizes[axis as usize]));
            fields.extend([
                (DISPATCH_PACKET + 4 + 2 * axis, 2, size),
                (DISPATCH_PACKET + 12 + 4 * axis, 4, size * groups),
            ]);
            if version >= 500 {
                implicit.extend([(4 * axis, 4, groups), (12 + 2 * axis, 2, size)]);
            }
        }
        if version >= 500 {
            implicit.extend([
                (64, 2, dimensions),
                (120, 4, launch.dynamic_lds),
                (192, 4, PRIVATE_APERTURE),
                (196, 4, LDS_APERTURE),
                (200, 8, QUEUE),
            ]);
        }
        fields.extend(
            implicit.into_iter().map(|(offset, size, bits)| (IMPLICIT_ARGUMENTS + offset, size, bits)),
        );
        let declared =
            self.program.variable_ids.get(VERSION_VARIABLE).map(|&id| &self.program.variables[id as usize]);
        if declared.is_some_and(|variable| matches!(variable.contents, Contents::External)) {
            fields.extend(self.memory.address_of(VERSION_VARIABLE).map(|address| (address, 4, version)));
        }
        for (address, size, bits) in fields {
            self.memory.preset(address, size, Value::new(bits));
        }
        self.memory.preset(
            LDS_BYTES_FIELD,
            4,
            Value::address(self.memory.dynamic_start + launch.dynamic_lds),
        );
    }

    pub(super) fn input(&mut self, input: Input, to: u32) -> Result<(), Stop> {
        self.check_allowed(input)?;
        self.output.fill(match input {
            Input::GroupX => Value::new(self.launch.group_index[0].into()),
            Input::GroupY => Value::new(self.launch.group_index[1].into()),
            Input::GroupZ => Value::new(self.launch.group_index[2].into()),
            Input::Dispatch => Value::new(DISPATCH_PACKET),
            Input::Queue => Value::new(QUEUE),
            Input::ImplicitArguments => Value::new(IMPLICIT_ARGUMENTS),
            Input::Arguments => Value::new(ARGUMENTS),
            Input::KernelId => Value::new(self.kernel().id.ok_or(Stop::NoKernelId)?),
            Input::WaveSize => Value::new(self.wave_size()),
            Input::WaveId => Value::new(u64::from(self.wave.first_item) / self.wave_size()),
            Input::StaticLdsSize => Value::address(self.memory.dynamic_start),
            _ => Value::new(0),
        });
        if let Some(axis) = [Input::ItemX, Input::ItemY, Input::ItemZ].iter().position(|&id| id == input) {
            self.record.reads_y |= axis > 0;
            for lane in lanes(self.wave.frame.active) {
                self.output.bits[lane] = self.launch.item_id(self.wave.first_item + lane as u32)[axis].into();
            }
        }
        self.finish(to);
        Ok(())
    }

    fn check_allowed(&mut self, input: Input) -> Result<(), Stop> {
        let wave = &self.wave;
        // The hardware always gives a kernel its x ids.
        let is_given = wave.callers.is_empty() && matches!(input, Input::ItemX | Input::GroupX);
        if wave.frame.denied & input.bit() == 0 || is_given {
            return Ok(());
        }
        self.record.liberties.denied_inputs |= input.bit();
        if self.setup.reference.is_none_or(|before| before.denied_inputs & input.bit() != 0) {
            return Ok(());
        }
        let first = wave.callers.iter().find(|frame| frame.denied & input.bit() != 0).unwrap_or(&wave.frame);
        Err(Stop::Denied { input, function: first.function })
    }
}
