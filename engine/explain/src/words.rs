//! How messages name the things of a module.

use crate::mark::{Location, Mark};
use itertools::Itertools;
use lds_llvm::{Ir, Item, Listing};
use lds_model::ir::{Block, ConstantKind, Module, Value};
use lds_model::{BlockId, FunctionId, InstId};
use lds_rewrite::input::op_name;
use lds_rewrite::lineage::Lineage;
use lds_rewrite::names;
use rustc_hash::FxHashMap;
use std::cell::RefCell;

/// Templates make names of thousands of characters; their two ends tell them apart.
const LONGEST_NAME: usize = 96;
/// How many items of a list a message names.
pub(crate) const NAMED: usize = 3;

/// A cost as JSON can hold it.
pub(crate) fn narrow(cost: i128) -> i64 {
    cost.clamp(i64::MIN.into(), i64::MAX.into()) as i64
}

/// A symbol for people: demangled, of bounded length, and harmless to a terminal.
pub(crate) fn display(symbol: &str) -> String {
    let name = names::short(symbol);
    printable(&abridged(&if name == symbol { name } else { uncluttered(&name) }, LONGEST_NAME))
}

/// A C++ name without the arguments of enclosing functions, and without the casts before numbers.
fn uncluttered(name: &str) -> String {
    let (mut kept, mut open) = (String::new(), Vec::new());
    for (at, c) in name.char_indices() {
        open.extend((c == '(').then_some(kept.len()));
        kept.push(c);
        if let Some(start) = open.pop_if(|_| c == ')') {
            let is_scope = name[at..].starts_with(")::") && &kept[start..] != "(anonymous namespace)";
            if is_scope || name[at + 1..].starts_with(|next: char| next.is_ascii_digit()) {
                kept.truncate(start);
            }
        }
    }
    kept
}

/// The text with its control characters spelled out.
pub(crate) fn printable(text: &str) -> String {
    let mut result = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() { result.extend(c.escape_default()) } else { result.push(c) }
    }
    result
}

/// The text without its middle, if it has more than `most` characters.
pub(crate) fn abridged(text: &str, most: usize) -> String {
    let (count, kept) = (text.chars().count(), most.saturating_sub(1) / 2);
    if count <= most {
        return text.to_owned();
    }
    text.chars().take(kept).chain(['…']).chain(text.chars().skip(count - kept)).collect()
}

/// `1 byte`, `2 bytes`.
pub(crate) fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    match count.try_into().unwrap_or(u64::MAX) {
        1 => format!("1 {noun}"),
        count => format!("{count} {noun}s"),
    }
}

/// `a load`, `an add`.
pub(crate) fn one(noun: &str) -> String {
    format!("{} {noun}", if noun.starts_with(['a', 'e', 'i', 'o']) { "an" } else { "a" })
}

/// The first few of `total` items, and how many more there are.
pub(crate) fn some_of(items: impl Iterator<Item = String>, total: usize) -> String {
    let named = items.take(NAMED).join(", ");
    if total > NAMED { format!("{named} and {} more", total - NAMED) } else { named }
}

/// Rule text on one line.
pub(crate) fn one_line(text: &str) -> String {
    text.split_whitespace().join(" ")
}

/// Where each line of a text starts.
pub(crate) struct Lines(Vec<usize>);

impl Lines {
    pub fn of(text: &str) -> Self {
        Self(std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect())
    }

    /// The line that holds a byte, counted from 0.
    pub fn at(&self, offset: usize) -> usize {
        self.0.partition_point(|&start| start <= offset) - 1
    }

    pub fn start(&self, line: usize) -> Option<usize> {
        self.0.get(line).copied()
    }
}

/// Names things as the module's text does.
pub(crate) struct Words<'w> {
    pub module: &'w Module,
    ir: &'w Ir,
    listing: &'w Listing,
    lineage: Option<&'w Lineage>,
    lines: Lines,
    symbols: RefCell<FxHashMap<String, String>>,
}

impl<'w> Words<'w> {
    /// `ir` is the input, and `listing` is its text, numbered as `module` is.
    pub fn new(module: &'w Module, ir: &'w Ir, listing: &'w Listing, lineage: Option<&'w Lineage>) -> Self {
        Self { module, ir, listing, lineage, lines: Lines::of(listing.text()), symbols: RefCell::default() }
    }

    /// A symbol in backticks.
    pub fn symbol(&self, symbol: &str) -> String {
        let mut known = self.symbols.borrow_mut();
        let quoted = known.get(symbol).cloned();
        quoted
            .unwrap_or_else(|| known.entry(symbol.into()).or_insert(format!("`{}`", display(symbol))).clone())
    }

    pub fn function(&self, function: FunctionId) -> String {
        self.symbol(&self.module.functions[function].name)
    }

    pub fn functions(&self, functions: &[FunctionId]) -> String {
        some_of(functions.iter().map(|&function| self.function(function)), functions.len())
    }

    /// `the load %x`, or `the store on line 12`.
    pub fn inst(&self, inst: InstId) -> String {
        let op = op_name(self.module, inst);
        match (self.listing.name(Value::Inst(inst)), self.line(inst.into())) {
            (Some(name), _) => format!("the {op} {}", printable(name)),
            (None, Some(line)) => format!("the {op} on line {line}"),
            (None, None) => one(op),
        }
    }

    /// A block by where it starts: `line 12`.
    pub fn block(&self, block: BlockId) -> String {
        let Block { function, ref insts, .. } = self.module.blocks[block];
        match self.line(InstId(insts.start).into()) {
            Some(line) => format!("line {line}"),
            None => format!("block {}", block.0 - self.module.functions[function].blocks.start),
        }
    }

    /// An operand: `%p`, `7`.
    pub fn value(&self, value: Value) -> String {
        match (value, self.listing.name(value)) {
            (Value::Global(global), _) => self.symbol(&self.module.globals[global].name),
            (Value::Function(function), _) => self.function(function),
            (_, Some(name)) => printable(name),
            (Value::Inst(inst), None) => format!("the result of {}", self.inst(inst)),
            (Value::Argument(_, index), None) => format!("argument {index}"),
            (Value::Constant(constant), None) => match self.module.constants[constant].kind {
                ConstantKind::Int(value) => value.to_string(),
                _ => "a constant".into(),
            },
            (Value::Block(_) | Value::Metadata, None) => "no value".into(),
        }
    }

    pub fn mark(&self, item: impl Into<Item>, label: impl Into<String>) -> Mark {
        let own = item.into();
        // What a stage has made is shown at its function.
        let function = || {
            let names = |inst: &InstId, global| {
                self.module
                    .leaves(self.module.insts[*inst].operation.operands.iter().copied())
                    .contains(&Value::Global(global))
            };
            let inst = match own {
                Item::Global(global) => {
                    (0..self.module.insts.len()).map(InstId::new).find(|inst| names(inst, global))
                }
                Item::Inst(inst) => Some(inst),
                Item::Function(_) => None,
            };
            inst.map_or(FunctionId(0), |inst| self.module.function_of(inst))
        };
        let known = self.lineage.map_or(Some(own), |lineage| lineage.item(own));
        let (item, source) = (
            known.unwrap_or_else(|| function().into()),
            known.and_then(|item| self.ir.source_location(item)),
        );
        Mark {
            label: label.into(),
            line: self.line(if known.is_some() { own } else { item }),
            path: source.as_ref().map(|source| source.path()),
            source: source.map(|at| Location { file: at.file, line: at.line, column: at.column }),
            item,
        }
    }

    fn line(&self, item: Item) -> Option<u32> {
        Some(self.lines.at(self.listing.span(item)?.start) as u32 + 1)
    }
}

#[cfg(test)]
mod tests {
    use super::display;

    #[test]
    fn names_keep_what_tells_them_apart() {
        assert_eq!(display("_ZZ4blurILj48EEvPjE4rows"), "blur<48>::rows");
        assert_eq!(display("_ZN12_GLOBAL__N_14tileE"), "(anonymous namespace)::tile");
        assert_eq!(display("f(x)::\u{1b}"), "f(x)::\\u{1b}");
    }
}
