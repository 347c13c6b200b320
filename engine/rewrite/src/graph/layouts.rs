//! Maps on offsets as the graph holds them, and the variables that they apply to.

use super::build::Build;
use super::node::{Head, Node};
use super::search::integer_of;
use super::state::{Graph, State};
use crate::maps::{Map, Scene, Step, Subject};
use egg::Id;
use lds_facts::Object;
use lds_model::ir::Op;
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// The most operations in one `layout`.
const MAX_STEPS: usize = 256;

impl Map {
    /// Reads the map that a rule has computed from `Head::Counter(0)`.
    pub fn of(graph: &Graph, class: Id) -> Result<Self, String> {
        let mut map = Self(Vec::new());
        map.add(graph, class, &mut FxHashMap::default(), 0)?;
        Ok(map)
    }

    fn add(
        &mut self,
        graph: &Graph,
        class: Id,
        done: &mut FxHashMap<Id, usize>,
        depth: usize,
    ) -> Result<usize, String> {
        let (class, bits) = (graph.find(class), graph.analysis.types.bits(graph[class].data));
        if let Some(&index) = done.get(&class) {
            return Ok(index);
        } else if self.0.len() + depth > MAX_STEPS {
            return Err(format!("a layout may have at most {MAX_STEPS} operations"));
        }
        let foreign = || {
            Err("a layout computes with its offset and with numbers, all as `i32`, and with nothing else"
                .into())
        };
        let (node, integer) = (&graph[class].nodes[0], integer_of(graph, class));
        let mut operands = Vec::new();
        for &child in node.children.iter().filter(|_| integer.is_none()) {
            operands.push(self.add(graph, child, done, depth + 1)?);
        }
        let step = match (&node.head, &operands[..], bits) {
            (.., Some(32)) if let Some(value) = integer => Step::Int(value as u32),
            (Head::Counter(0), ..) => Step::Offset,
            (&Head::Compare(predicate), &[a, b], _) if self.is_number(a) => Step::Compare(predicate, [a, b]),
            (Head::Pure(Op::Select), &[condition, a, b], Some(32)) => Step::Select([condition, a, b]),
            (&Head::Pure(op @ (Op::And | Op::Or | Op::Xor)), &[a, b], _) => Step::Binary(op, [a, b]),
            (&Head::Pure(op @ (Op::Add | Op::Sub | Op::Mul)), &[a, b], Some(32)) => Step::Binary(op, [a, b]),
            (&Head::Pure(op @ (Op::Shl | Op::LShr)), &[a, b], Some(32)) => match self.0[b] {
                Step::Int(..32) => Step::Binary(op, [a, b]),
                _ => return Err("a layout may shift only by a number from 0 to 31".into()),
            },
            (&Head::Pure(op @ (Op::UDiv | Op::URem)), &[a, b], Some(32)) => match self.0[b] {
                Step::Int(1..) => Step::Binary(op, [a, b]),
                _ => return Err("a layout may divide only by a number other than 0".into()),
            },
            _ => return foreign(),
        };
        self.0.push(step);
        done.insert(class, self.0.len() - 1);
        Ok(self.0.len() - 1)
    }

    /// Whether a step gives 32 bits, and no truth value.
    fn is_number(&self, index: usize) -> bool {
        match self.0[index] {
            Step::Compare(..) => false,
            Step::Binary(_, [a, _]) => self.is_number(a),
            _ => true,
        }
    }

    /// The code that computes it for an `i32`.
    pub fn emit(&self, code: &mut impl Build, offset: Id) -> Id {
        let (word, bit) = (code.types().int(32), code.types().int(1));
        let mut values: Vec<Id> = Vec::new();
        for &step in &self.0 {
            values.push(match step {
                Step::Offset => offset,
                Step::Int(value) => code.integer(value.into(), word),
                Step::Binary(op, [a, b]) => code.binary(op, values[a], values[b]),
                Step::Compare(predicate, operands) => {
                    code.make(Node::new(Head::Compare(predicate), bit, operands.map(|it| values[it])))
                }
                Step::Select(operands) => {
                    code.make(Node::new(Head::Pure(Op::Select), word, operands.map(|it| values[it])))
                }
            });
        }
        values.pop().unwrap_or(offset)
    }
}

/// The subject that some LDS of the input belongs to.
pub fn subject(state: &mut State, object: Object) -> Rc<Subject> {
    if let Some(known) = state.caches.subjects.get(&object) {
        return known.clone();
    }
    let subject = Rc::new(Subject::new(
        &Scene {
            input: &state.input,
            variables: &state.variables,
            variable_of: &state.variable_of,
            reachers_of: &|id| state.reachers_of(id),
        },
        object,
    ));
    state.caches.subjects.extend(subject.variables.iter().map(|member| (member.object, subject.clone())));
    subject
}
