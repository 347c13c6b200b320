//! LDS and global memory, and where a launch places the program's symbols.
//!
//! LDS address 0 starts the frame: the bytes that `amdgpu-lds-size` declares, then the dynamic ones. A
//! variable without an address has an allocation of its own, far from the others, so that an index past
//! its end hits nothing.

use rustc_hash::FxHashMap;

use super::bytes::Bytes;
use super::{Launch, Setup, Span};
use crate::program::{Constant, ConstantId, Contents, Function, Program, Variable, space};
use crate::scalar::{Value, mask};
use crate::seed::mix;

pub const PAGE: usize = 256;
/// The distance between LDS allocations, and so the most that one can hold.
const LDS_STRIDE_BITS: u32 = 20;
pub const MAX_LDS: u64 = 1 << (LDS_STRIDE_BITS - 1);
/// Functions and global variables each own 4 GiB above this address.
const SYMBOLS: u64 = 1 << 62;
/// What undefined bytes hold, if they are not to look like zeros.
const GARBAGE: u64 = 0xa5a5_a5a5_a5a5_a5a5;

/// A range of LDS addresses, and where its bytes are kept.
#[derive(Clone, Copy)]
struct Allocation {
    address: u64,
    size: u64,
    start: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Symbol {
    Function(u32),
    Variable(u32),
}

pub struct Memory<'a> {
    program: &'a Program,
    launch: &'a Launch,
    setup: Setup,
    pub lds: Bytes,
    allocations: Vec<Allocation>,
    pub static_size: u64,
    pub dynamic_start: u64,
    /// The LDS variables that the run has named.
    pub spans: Vec<Span>,
    pub global: Bytes,
    pages: FxHashMap<u64, usize>,
    last_page: Option<(u64, usize)>,
    /// By the upper half of their address.
    symbols: FxHashMap<u64, Symbol>,
    values: FxHashMap<(ConstantId, bool), Value>,
    lds_addresses: FxHashMap<u32, u64>,
}

impl<'a> Memory<'a> {
    pub fn new(program: &'a Program, kernel: &Function, launch: &'a Launch, setup: Setup) -> Self {
        let lds = || program.variables.iter().filter(|variable| variable.space == space::LDS);
        let placed =
            || lds().filter_map(|v| v.absolute?.checked_add(v.size)).filter(|&end| end <= MAX_LDS).max();
        let declared = kernel.kernel.as_ref().and_then(|kernel| kernel.lds_size);
        // Only a lowered module has to declare its frame.
        let static_size =
            declared.or_else(|| placed().filter(|_| setup.reference.is_none())).unwrap_or(0).min(MAX_LDS);
        let dynamic_start = static_size.next_multiple_of(kernel.dynamic_align.unwrap_or(1)).min(MAX_LDS);
        let dynamic_size = match setup.reference {
            Some(reference) => reference.dynamic_lds,
            None if kernel.dynamic_align.is_some()
                || lds().any(|v| v.is_dynamic() && v.absolute.is_none()) =>
            {
                launch.dynamic_lds
            }
            None => 0,
        };
        let mut memory = Memory {
            program,
            launch,
            setup,
            lds: Bytes::default(),
            allocations: Vec::new(),
            static_size,
            dynamic_start,
            spans: Vec::new(),
            global: Bytes::default(),
            pages: FxHashMap::default(),
            last_page: None,
            symbols: FxHashMap::default(),
            values: FxHashMap::default(),
            lds_addresses: FxHashMap::default(),
        };
        let size = if dynamic_size == 0 { static_size } else { dynamic_start + dynamic_size };
        let start = memory.lds.grow(size as usize, memory.undefined(8));
        memory.allocations.push(Allocation { address: 0, size, start });
        memory
    }

    pub fn undefined(&self, bits: u8) -> Value {
        let has_garbage = self.setup.reference.is_some_and(|reference| reference.is_certain);
        Value {
            bits: if has_garbage { GARBAGE & mask(bits) } else { 0 },
            undefined: mask(bits),
            address: false,
        }
    }

    /// The bytes of the frame, dynamic ones included.
    pub fn frame_size(&self) -> u64 {
        self.allocations[0].size
    }

    /// Makes an LDS allocation outside the frame, and returns its address.
    pub fn allocate_lds(&mut self, name: &str, size: u64, align: u64, byte: Value) -> u64 {
        let (size, number) = (size.min(MAX_LDS), self.allocations.len() as u64);
        let offset = if self.setup.moves_lds { align.min(MAX_LDS) } else { 0 };
        let address = ((self.lds_slot(number) << LDS_STRIDE_BITS) + offset) & mask(32);
        let start = self.lds.grow(size as usize, byte);
        self.allocations.push(Allocation { address, size, start });
        self.spans.push(Span { name: name.into(), address, size });
        address
    }

    /// Maps an allocation's number to its slot in the address space, and back.
    fn lds_slot(&self, number: u64) -> u64 {
        if self.setup.moves_lds { number.wrapping_neg() & mask((31 - LDS_STRIDE_BITS) as u8) } else { number }
    }

    /// Where `size` bytes of LDS are kept, if one allocation holds them all.
    #[inline]
    pub fn find_lds(&self, address: u64, size: u64) -> Option<usize> {
        let allocation = self.allocations.get(self.lds_slot(address >> LDS_STRIDE_BITS) as usize)?;
        let offset = address.checked_sub(allocation.address)?;
        (offset.checked_add(size)? <= allocation.size).then_some(allocation.start + offset as usize)
    }

    /// Where a byte of global memory is kept. The rest of its page follows it.
    #[inline]
    pub fn find_global(&mut self, address: u64) -> usize {
        let offset = address as usize % PAGE;
        let page = address - offset as u64;
        let start = match self.last_page {
            Some((last, start)) if last == page => start,
            _ => self.pages.get(&page).copied().unwrap_or_else(|| self.add_page(page)),
        };
        self.last_page = Some((page, start));
        start + offset
    }

    fn add_page(&mut self, page: u64) -> usize {
        let start = self.global.grow(PAGE, Value::new(0));
        self.pages.insert(page, start);
        let first = page & mask(32);
        match self
            .variable_at(page)
            .filter(|variable| first < variable.size)
            .map(|variable| &variable.contents)
        {
            Some(Contents::Undefined) => {}
            Some(Contents::Defined(pieces)) => {
                let before = pieces.partition_point(|(part, _)| part.offset + 8 <= first);
                for &(part, id) in
                    pieces[before..].iter().take_while(|(part, _)| part.offset < first + PAGE as u64)
                {
                    let value = self.evaluate(id, false);
                    for byte in 0..part.size() as u64 {
                        let offset = (part.offset + byte).wrapping_sub(first) as usize;
                        if offset < PAGE {
                            let bits = value.bits >> (8 * byte);
                            self.global.preset(start + offset, 1, Value { bits, undefined: 0, ..value });
                        }
                    }
                }
            }
            _ => {
                for offset in (0..PAGE).step_by(8) {
                    let word = self.launch.pattern.word(self.launch.seed, page + offset as u64);
                    self.global.preset(start + offset, 8, Value::new(word));
                }
            }
        }
        start
    }

    /// Sets global memory before the launch.
    pub fn preset(&mut self, address: u64, size: usize, value: Value) {
        for byte in 0..size as u64 {
            let at = self.find_global(address + byte);
            self.global.preset(at, 1, Value { bits: value.bits >> (8 * byte), ..value });
        }
    }

    /// The addresses of the pages that the kernel wrote to.
    pub fn written_pages(&self) -> impl Iterator<Item = u64> {
        self.pages.iter().filter(|&(_, &start)| self.global.has_written(start, PAGE)).map(|(&page, _)| page)
    }

    pub fn variable_at(&self, address: u64) -> Option<&'a Variable> {
        match self.symbols.get(&(address >> 32))? {
            &Symbol::Variable(id) => Some(&self.program.variables[id as usize]),
            Symbol::Function(_) => None,
        }
    }

    pub fn function_at(&self, address: u64) -> Option<u32> {
        match self.symbols.get(&(address >> 32))? {
            &Symbol::Function(id) if address as u32 == 0 => Some(id),
            _ => None,
        }
    }

    /// The value of a constant. With `loses_dynamic`, dynamic LDS variables are at address 0, as the back
    /// end has them in a lowered function that is no kernel.
    pub fn evaluate(&mut self, root: ConstantId, loses_dynamic: bool) -> Value {
        if let Constant::Bits(bits) = self.program.constants[root as usize] {
            return Value::new(bits);
        }
        let mut work = vec![root];
        while let Some(&id) = work.last() {
            let known = |id| self.values.get(&(id, loses_dynamic)).copied();
            let value = match self.program.constants[id as usize] {
                Constant::Expression(pure, args) => match args.map(known) {
                    [Some(a), Some(b), Some(c)] => pure.apply([a, b, c]),
                    _ => {
                        work.extend(args.into_iter().find(|&arg| known(arg).is_none()));
                        continue;
                    }
                },
                Constant::Bits(bits) => Value::new(bits),
                Constant::Undefined { bits } => self.undefined(bits),
                Constant::Function(id) => Value::address(
                    self.place(Symbol::Function(id), &self.program.functions[id as usize].name),
                ),
                Constant::Variable(id) => self.variable_address(id, loses_dynamic),
            };
            self.values.insert((id, loses_dynamic), value);
            work.pop();
        }
        self.values[&(root, loses_dynamic)]
    }

    /// A symbol's address follows from its name, so both modules agree on it.
    fn place(&mut self, symbol: Symbol, name: &str) -> u64 {
        let mut hash = name.bytes().fold(0, |hash, byte| mix(hash, byte.into()));
        loop {
            let address = SYMBOLS | hash >> 36 << 32;
            if *self.symbols.entry(address >> 32).or_insert(symbol) == symbol {
                return address;
            }
            hash = mix(hash, 0);
        }
    }

    /// The address of the variable with this name, whether or not the kernel has used it.
    pub fn address_of(&mut self, name: &str) -> Option<u64> {
        let id = self.program.variables.iter().position(|variable| variable.name == name)?;
        Some(self.variable_address(id as u32, false).bits)
    }

    fn variable_address(&mut self, id: u32, loses_dynamic: bool) -> Value {
        let variable = &self.program.variables[id as usize];
        if variable.space != space::LDS {
            let bits = self.place(Symbol::Variable(id), &variable.name);
            // The numbers of unnamed variables need not agree between the modules.
            return Value { bits, undefined: 0, address: variable.name.parse::<u32>().is_ok() };
        }
        if loses_dynamic && variable.is_dynamic() {
            return Value::address(0);
        }
        let address = self.lds_addresses.get(&id).copied().unwrap_or_else(|| self.place_lds(variable));
        self.lds_addresses.insert(id, address);
        Value::address(address)
    }

    fn place_lds(&mut self, variable: &Variable) -> u64 {
        if let Some(address) = variable.absolute.or(variable.is_dynamic().then_some(self.dynamic_start)) {
            let size =
                if variable.is_dynamic() { self.frame_size().saturating_sub(address) } else { variable.size };
            self.spans.push(Span { name: variable.name.clone(), address: address & mask(32), size });
            return address & mask(32);
        }
        let Contents::Defined(pieces) = &variable.contents else {
            return self.allocate_lds(&variable.name, variable.size, variable.align, self.undefined(8));
        };
        let address = self.allocate_lds(&variable.name, variable.size, variable.align, Value::new(0));
        for &(part, id) in pieces {
            let value = match self.program.constants[id as usize] {
                Constant::Bits(bits) => Value::new(bits),
                _ => self.undefined(part.bits),
            };
            if let Some(at) = self.find_lds(address + part.offset, part.size() as u64) {
                self.lds.preset(at, part.size(), value);
            }
        }
        address
    }
}
