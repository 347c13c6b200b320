//! LDS and global memory, and where a launch places the program's symbols.

use rustc_hash::FxHashMap;

use super::bytes::Bytes;
use super::lds::{Lds, MAX_LDS};
use super::{Launch, Setup};
use crate::observe;
use crate::program::{Constant, ConstantId, Contents, Function, Program, Variable, space};
use crate::scalar::{Value, mask};
use crate::seed::{hash, mix};

pub const PAGE: usize = 256;
/// Functions and global variables each own 4 GiB at an address with these bits set. The lower one stays set
/// in the 48 bits that a buffer resource keeps.
const SYMBOLS: u64 = 1 << 62 | 1 << 47;
/// What undefined bytes hold, if they are not to look like zeros.
const GARBAGE: u64 = 0xa5a5_a5a5_a5a5_a5a5;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Symbol {
    Function(u32),
    Variable(u32),
}

pub struct Memory<'a> {
    pub program: &'a Program,
    launch: &'a Launch,
    setup: Setup,
    pub lds: Lds,
    pub static_size: u64,
    pub dynamic_start: u64,
    pub global: Bytes,
    pages: FxHashMap<u64, usize>,
    last_page: Option<(u64, usize)>,
    /// By the upper half of their address.
    symbols: FxHashMap<u64, Symbol>,
    /// The upper half of each variable's address, by the part of it that a buffer resource keeps.
    narrow_symbols: FxHashMap<u64, u64>,
    values: FxHashMap<(ConstantId, bool), Value>,
    lds_addresses: FxHashMap<u32, u64>,
}

fn undefined(setup: Setup, bits: u8) -> Value {
    let has_garbage = setup.reference.is_some_and(|reference| reference.is_certain);
    Value { bits: if has_garbage { GARBAGE & mask(bits) } else { 0 }, undefined: mask(bits), address: false }
}

impl<'a> Memory<'a> {
    pub fn new(program: &'a Program, kernel: &Function, launch: &'a Launch, setup: Setup) -> Self {
        let declared = kernel.kernel.as_ref().and_then(|kernel| kernel.lds_size);
        // Only a lowered module has to declare its frame.
        let static_size =
            declared.or(program.placed_lds.filter(|_| setup.reference.is_none())).unwrap_or(0).min(MAX_LDS);
        let dynamic_start = static_size.next_multiple_of(kernel.dynamic_align.unwrap_or(1)).min(MAX_LDS);
        let dynamic_size = match setup.reference {
            Some(reference) => reference.dynamic_lds,
            None if kernel.dynamic_align.is_some() || program.has_dynamic_lds => launch.dynamic_lds,
            None => 0,
        };
        let size = if dynamic_size == 0 { static_size } else { dynamic_start + dynamic_size };
        let launched = if dynamic_size == 0 { size } else { size.max(dynamic_start + launch.dynamic_lds) };
        Memory {
            program,
            launch,
            setup,
            lds: Lds::new(size, launched, undefined(setup, 8), setup.moves_lds),
            static_size,
            dynamic_start,
            global: Bytes::default(),
            pages: FxHashMap::default(),
            last_page: None,
            symbols: FxHashMap::default(),
            narrow_symbols: FxHashMap::default(),
            values: FxHashMap::default(),
            lds_addresses: FxHashMap::default(),
        }
    }

    pub fn undefined(&self, bits: u8) -> Value {
        if self.setup.follows_marks { Value::new(0) } else { undefined(self.setup, bits) }
    }

    /// A byte of LDS that nothing has written.
    pub fn unwritten(&self) -> Value {
        undefined(self.setup, 8)
    }

    /// Whether the run has its variables in a frame.
    pub fn is_lowered(&self) -> bool {
        self.static_size > 0 || self.setup.reference.is_some()
    }

    /// The full address for the 48 bits that a buffer resource keeps.
    pub fn widen(&self, address: u64) -> u64 {
        self.narrow_symbols.get(&(address >> 32)).map_or(address, |upper| upper << 32 | address & mask(32))
    }

    /// Bytes within one page of global memory, if the run has accessed that page.
    pub fn peek_global(&self, address: u64, size: usize) -> Option<Value> {
        let offset = address as usize % PAGE;
        Some(self.global.load(self.pages.get(&(address - offset as u64))? + offset, size))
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

    /// Takes over the variables as an earlier run of the module left them.
    pub fn inherit(&mut self, earlier: &Memory) {
        self.symbols.clone_from(&earlier.symbols);
        for page in earlier.written_pages().filter(|&page| earlier.variable_at(page).is_some()) {
            for address in page..page + PAGE as u64 {
                earlier.peek_global(address, 1).into_iter().for_each(|byte| self.preset(address, 1, byte));
            }
        }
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
        let mut hash = hash(name);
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
        let id = *self.program.variable_ids.get(name)?;
        Some(self.variable_address(id, false).bits)
    }

    fn variable_address(&mut self, id: u32, loses_dynamic: bool) -> Value {
        let variable = &self.program.variables[id as usize];
        if variable.space != space::LDS {
            let bits = self.place(Symbol::Variable(id), &variable.name);
            self.narrow_symbols.entry(bits >> 32 & mask(16)).or_insert(bits >> 32);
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
        let (name, dimensions) = (variable.name.clone(), variable.dimensions.clone());
        let named = observe::Variable { name, address: 0, size: variable.size, dimensions };
        if let Some(address) = variable.absolute.or(variable.is_dynamic().then_some(self.dynamic_start)) {
            let size = if variable.is_dynamic() {
                self.lds.frame_size().saturating_sub(address)
            } else {
                variable.size
            };
            self.lds.name(observe::Variable { address: address & mask(32), size, ..named });
            return address & mask(32);
        }
        let Contents::Defined(pieces) = &variable.contents else {
            return self.lds.allocate(named, variable.align, undefined(self.setup, 8));
        };
        let address = self.lds.allocate(named, variable.align, Value::new(0));
        for &(part, id) in pieces {
            let value = match self.program.constants[id as usize] {
                Constant::Bits(bits) => Value::new(bits),
                _ => self.undefined(part.bits),
            };
            if let Some(at) = self.lds.find(address + part.offset, part.size() as u64) {
                self.lds.bytes.preset(at, part.size(), value);
            }
        }
        address
    }
}
