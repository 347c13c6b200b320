//! Names the variable and the element at an LDS address, whether or not the module is lowered.

use itertools::Itertools;
use lds_engine::{Module, report};
use lds_verify::observe::{Variable, View};

/// Some byte in or near a variable.
#[derive(Clone, Debug)]
pub struct Spot {
    pub variable: String,
    /// From the variable's start; not known for a wild address.
    pub offset: Option<i64>,
    /// The bytes of the variable.
    pub size: u64,
}

pub struct Variables<'a> {
    module: &'a Module,
    /// Those to which the input gives an address, in their order. The interpreter sees only the frame around them.
    placed: Vec<&'a report::Variable>,
    limit: u64,
}

impl<'a> Variables<'a> {
    pub fn new(module: &'a Module, frame: &'a report::Kernel) -> Self {
        let placed = frame.variables.iter().filter(|variable| variable.placed_earlier).collect();
        Self { module, placed, limit: frame.limit }
    }

    fn placed_at(&self, address: u64) -> impl Iterator<Item = &'a report::Variable> {
        let size = |variable: &report::Variable| if variable.size == 0 { self.limit } else { variable.size };
        self.placed
            .iter()
            .copied()
            .filter(move |variable| address.wrapping_sub(variable.address) < size(variable))
    }

    /// Where the variable that holds an address starts, which tells it from the others.
    pub fn start(&self, view: &View, address: u64) -> u64 {
        let placed = self.placed_at(address).last().map(|variable| variable.address);
        placed.or_else(|| view.variable(address).map(|variable| variable.address)).unwrap_or(0)
    }

    pub fn spot(&self, view: &View, address: u64) -> Spot {
        match (self.placed_at(address).last(), view.variable(address)) {
            (Some(last), _) => Spot {
                variable: self.placed_at(address).map(|variable| &variable.name).join(" | "),
                ..placed_spot(last, view, address)
            },
            (None, Some(variable)) => spot(variable, address),
            (None, None) => {
                Spot { variable: "LDS".into(), offset: Some(address as i64), size: view.frame_size() }
            }
        }
    }

    /// The variable that an access outside all of them most likely meant.
    pub fn near(&self, view: &View, address: u64) -> Option<Spot> {
        // A negative index into the frame wraps around.
        let signed = i64::from(address as i32);
        let is_by_frame = signed.unsigned_abs() < 2 * self.limit;
        let placed = if signed < 0 { self.placed.first() } else { self.placed.last() };
        match placed.filter(|_| is_by_frame) {
            Some(variable) => Some(placed_spot(variable, view, signed as u64)),
            None if is_by_frame => {
                view.nearest(signed.max(0) as u64).map(|variable| spot(variable, signed as u64))
            }
            None => view.nearest(address).map(|variable| spot(variable, address)),
        }
    }

    /// The indices of the array element that holds the byte, outermost first.
    pub fn element(&self, spot: &Spot) -> Vec<i64> {
        let types = &self.module.types;
        let global = self.module.globals.iter().find(|global| global.name == spot.variable);
        let (Some(global), Some(mut offset)) = (global, spot.offset) else { return Vec::new() };
        let element_of = |ty| types.elements(ty).map(|(element, _)| element).filter(|&it| types[it].size > 0);
        let index = |element| {
            let stride = types[element].size as i64;
            let index = offset.div_euclid(stride);
            offset = offset.rem_euclid(stride);
            index
        };
        std::iter::successors(element_of(global.ty), |&ty| element_of(ty)).map(index).collect()
    }
}

fn spot(variable: &Variable, address: u64) -> Spot {
    let offset = Some(address.wrapping_sub(variable.address) as i64);
    Spot { variable: variable.name.clone(), offset, size: variable.size }
}

fn placed_spot(variable: &report::Variable, view: &View, address: u64) -> Spot {
    Spot {
        variable: variable.name.clone(),
        offset: Some(address.wrapping_sub(variable.address) as i64),
        size: if variable.size == 0 {
            view.frame_size().saturating_sub(variable.address)
        } else {
            variable.size
        },
    }
}
