//! Where the things of a module that stages have changed were in the input.

use lds_llvm::{Item, Listing};
use lds_model::ir::Module;
use lds_model::{GlobalId, InstId};
use rustc_hash::FxHashMap;

#[derive(Clone)]
pub struct Lineage {
    /// By instruction: its id in the input, or for a new one a number past those.
    births: Vec<u32>,
    input_insts: u32,
    born: u32,
    globals: Vec<Option<GlobalId>>,
    /// By the variable's symbol.
    makers: FxHashMap<String, Maker>,
}

/// The firing that made a variable.
#[derive(Clone)]
pub struct Maker {
    pub rule: String,
    /// The symbols of the variables that it matched.
    pub sources: Vec<String>,
}

impl Lineage {
    pub fn of_input(module: &Module) -> Self {
        let count = module.insts.len() as u32;
        let globals = module.global_ids().map(Some).collect();
        Self {
            births: (0..count).collect(),
            input_insts: count,
            born: count,
            globals,
            makers: FxHashMap::default(),
        }
    }

    /// The lineage of `after`, given which instruction of `before` each of its own is.
    pub fn next(
        &self,
        [before, after]: [&Module; 2],
        kept: &[Option<InstId>],
        made: Vec<(String, Maker)>,
    ) -> Self {
        let mut born = self.born;
        let birth = |old: &Option<InstId>| {
            born += u32::from(old.is_none());
            old.map_or(born - 1, |old| self.births[old.index()])
        };
        let births = kept.iter().map(birth).collect();
        // A variable that grows is a new global of the old name.
        let by_name: FxHashMap<_, _> =
            before.globals.iter().map(|it| it.name.as_str()).zip(&self.globals).collect();
        let origin = |name: &str| by_name.get(name).filter(|_| !name.is_empty()).and_then(|&&origin| origin);
        Self {
            births,
            born,
            input_insts: self.input_insts,
            globals: after.globals.iter().map(|global| origin(&global.name)).collect(),
            makers: self.makers.clone().into_iter().chain(made).collect(),
        }
    }

    pub fn birth(&self, inst: InstId) -> u32 {
        self.births[inst.index()]
    }

    pub fn inst(&self, inst: InstId) -> Option<InstId> {
        Some(InstId(self.birth(inst))).filter(|inst| inst.0 < self.input_insts)
    }

    /// The same thing in the input, if it was there.
    pub fn item(&self, item: Item) -> Option<Item> {
        match item {
            Item::Inst(inst) => self.inst(inst).map(Item::Inst),
            Item::Global(global) => self.globals[global.index()].map(Item::Global),
            Item::Function(_) => Some(item),
        }
    }

    pub fn maker(&self, symbol: &str) -> Option<&Maker> {
        self.makers.get(symbol)
    }

    /// Whether the variable is one that `is_wanted` picks, or was made for one.
    pub fn descends(&self, symbol: &str, is_wanted: &dyn Fn(&str) -> bool) -> bool {
        let sources = self.maker(symbol).into_iter().flat_map(|maker| &maker.sources);
        is_wanted(symbol) || sources.into_iter().any(|source| self.descends(source, is_wanted))
    }

    /// The input's listing, for this module.
    pub fn listing(&self, input: &Listing) -> Listing {
        let insts: Vec<_> = (0..self.births.len()).map(|index| self.inst(InstId::new(index))).collect();
        input.renumbered(&insts, &self.globals)
    }
}
