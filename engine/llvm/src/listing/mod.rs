//! A module's text, with the place of each global, function and instruction in it.

mod outline;

use lds_model::ir::{Function, Module, Value};
use lds_model::{FunctionId, GlobalId, InstId};
use outline::{Place, Symbol};
use rustc_hash::FxHashMap;
use std::collections::VecDeque;
use std::ops::Range;

/// Something that has a place in the IR's text and in the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Item {
    Inst(InstId),
    Function(FunctionId),
    Global(GlobalId),
}

macro_rules! item_from {
    ($($variant:ident($id:ty)),*) => {$(
        impl From<$id> for Item {
            fn from(id: $id) -> Self {
                Self::$variant(id)
            }
        }
    )*};
}
item_from!(Inst(InstId), Function(FunctionId), Global(GlobalId));

/// A module's text, for pointing into.
#[derive(Clone, Debug, Default)]
pub struct Listing {
    text: String,
    globals: Vec<Option<Place>>,
    functions: Vec<Option<Place>>,
    parameters: Vec<Vec<Option<Range<usize>>>>,
    insts: Vec<Option<Place>>,
}

impl Listing {
    /// Finds `module` in the text that it was parsed from, unless some instruction cannot be matched up.
    pub fn of_text(text: &str, module: &Module) -> Option<Self> {
        Some(Self::of_printed(text.into(), module))
            .filter(|listing| listing.insts.iter().all(Option::is_some))
    }

    pub(crate) fn of_printed(text: String, module: &Module) -> Self {
        let mut outline = outline::outline(&text);
        let mut listing = Self { text, ..Self::default() };
        outline.globals.sort_by_key(|symbol| symbol.is_alias);
        let mut global = by_name(outline.globals);
        listing.globals = module.globals.iter().map(|wanted| Some(global(&wanted.name)?.place)).collect();
        let mut function = by_name(outline.functions);
        for wanted in &module.functions {
            listing.add_function(function(&wanted.name), wanted, module);
        }
        listing
    }

    fn add_function(&mut self, symbol: Option<Symbol>, function: &Function, module: &Module) {
        let (place, parameters, insts) =
            symbol.map(|symbol| (Some(symbol.place), symbol.parameters, symbol.insts)).unwrap_or_default();
        self.functions.push(place);
        self.parameters.push(parameters);
        let ops = function.inst_ids().map(|inst| module.insts[inst].operation.op);
        if ops.eq(insts.iter().map(|&(op, _)| op)) {
            self.insts.extend(insts.into_iter().map(|(_, place)| Some(place)));
        }
        self.insts.resize(function.insts.end as usize, None);
    }

    /// The same text for a module that came from this one. The lists say where each of its instructions and
    /// globals was.
    pub fn renumbered(&self, insts: &[Option<InstId>], globals: &[Option<GlobalId>]) -> Self {
        let place = |item: Option<Item>| self.place(item?).cloned();
        Self {
            insts: insts.iter().map(|inst| place(inst.map(Item::Inst))).collect(),
            globals: globals.iter().map(|global| place(global.map(Item::Global))).collect(),
            ..self.clone()
        }
    }

    /// The whole text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The bytes of an instruction, a global, or a function's header. The text may lack an intrinsic's.
    pub fn span(&self, item: impl Into<Item>) -> Option<Range<usize>> {
        Some(self.place(item.into())?.span.clone())
    }

    /// The name of an instruction, argument, global or function as it is written: `%p`, `%7`, `@g`.
    pub fn name(&self, value: Value) -> Option<&str> {
        let span = match value {
            Value::Inst(inst) => &self.place(inst.into())?.name,
            Value::Global(global) => &self.place(global.into())?.name,
            Value::Function(function) => &self.place(function.into())?.name,
            Value::Argument(function, index) => self.parameters.get(function.index())?.get(index as usize)?,
            Value::Constant(_) | Value::Block(_) | Value::Metadata => return None,
        };
        Some(&self.text[span.clone()?])
    }

    fn place(&self, item: Item) -> Option<&Place> {
        match item {
            Item::Inst(inst) => self.insts.get(inst.index())?.as_ref(),
            Item::Function(function) => self.functions.get(function.index())?.as_ref(),
            Item::Global(global) => self.globals.get(global.index())?.as_ref(),
        }
    }
}

/// Hands out each symbol once, by name. Those without a name come in order.
fn by_name(symbols: Vec<Symbol>) -> impl FnMut(&str) -> Option<Symbol> {
    let mut queues: FxHashMap<String, VecDeque<Symbol>> = FxHashMap::default();
    for symbol in symbols {
        queues.entry(symbol.name.clone()).or_default().push_back(symbol);
    }
    move |name| queues.get_mut(name)?.pop_front()
}
