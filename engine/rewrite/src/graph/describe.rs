//! What a value is called.

use super::state::State;
use super::val::Val;
use crate::input::op_name;
use itertools::Itertools;
use lds_facts::Object;
use lds_model::InstId;

impl Val {
    /// The symbol of a variable or a function, or of the function that holds an instruction.
    pub fn symbol<'s>(&self, state: &'s State) -> Option<&'s str> {
        match *self {
            Val::Variable(variable) => Some(&state.variables[variable].name),
            Val::Function(function) => Some(state.input.function_name(function)),
            Val::Inst(inst) => Some(state.input.function_name(state.input.module.function_of(inst))),
            _ => None,
        }
    }

    /// The instruction that it is, or that makes the access that it is.
    pub fn inst(&self, state: &State) -> Option<InstId> {
        match *self {
            Val::Inst(inst) => Some(inst),
            Val::Access(access) | Val::Index(access, _) => Some(access.of(&state.input).inst),
            _ => None,
        }
    }

    /// A few words for a message.
    pub fn describe(&self, state: &State) -> String {
        self.describe_to(state, 3)
    }

    /// Lists below `depth` are left out.
    fn describe_to(&self, state: &State, depth: usize) -> String {
        const SHOWN: usize = 4;
        match self {
            Val::List(_) if depth == 0 => "[...]".into(),
            Val::Int(value) => value.to_string(),
            Val::Bool(value) => value.to_string(),
            Val::String(text) => format!("{text:?}"),
            Val::Map(entries) => {
                format!("{{{}}}", entries.iter().map(|(key, value)| format!("{key:?}: {value}")).join(", "))
            }
            &Val::Type(ty) => state.types.text(ty),
            Val::Variable(_) | Val::Function(_) => {
                format!("`{}`", crate::names::short(self.symbol(state).unwrap_or("")))
            }
            Val::Inst(_) | Val::Access(_) => {
                format!("a {}", self.inst(state).map_or("", |inst| op_name(state.input.module, inst)))
            }
            Val::List(list) => {
                let more = if list.len() > SHOWN {
                    format!(", and {} more", list.len() - SHOWN)
                } else {
                    String::new()
                };
                format!(
                    "[{}{more}]",
                    list.iter().take(SHOWN).map(|item| item.describe_to(state, depth - 1)).join(", ")
                )
            }
            Val::Index(..) => "an index".into(),
            Val::Loop(..) => "a loop".into(),
            Val::Hazard(_) => "a hazard".into(),
            Val::Object(Object::Argument(_, index)) => format!("argument {index}"),
            &Val::Object(Object::Variable(global)) => {
                format!("`{}`", state.input.module.globals[global].name)
            }
            Val::Object(_) => "private memory".into(),
            Val::Site(_) => "a site".into(),
            Val::Table(_) => "a table".into(),
            Val::LateInt(_) | Val::LateBool(_) => "known once the layout is".into(),
            Val::Term(_) => "a run-time value".into(),
            Val::Unit => "nothing".into(),
        }
    }
}
