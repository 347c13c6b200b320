//! The two ways to get a value by kernel id: a table, and a chain of comparisons.

use super::Planner;
use super::terms::late_value;
use crate::diagnosis::Diagnosis;
use crate::graph::ColumnId;
use itertools::Itertools;
use lds_model::ir::{Op, Predicate};
use lds_model::plan::{Table, TermKind};
use lds_model::{TableId, TermId};
use lds_solver::FiringId;

impl Planner<'_, '_> {
    pub(super) fn table(&mut self, id: ColumnId, firing: FiringId) -> Result<TableId, Diagnosis> {
        let column = &self.state.columns[id as usize];
        let values = match column.keys {
            Some(_) => self.ids.rows.get(&id).into_iter().flatten().map(|value| value.unwrap_or(0)).collect(),
            None => column
                .values
                .iter()
                .map(|&late| late_value(self.analysis, late, None, firing))
                .try_collect()?,
        };
        // An i16 table would need a vector load on most targets.
        let element = self.plan.types.int(32);
        Ok(TableId::new(self.tables.insert_full(Table { element, values }).0))
    }

    /// Selects among a column's distinct values. The value with the most ids needs no test.
    pub(super) fn by_kernel(&mut self, column: ColumnId, id: TermId) -> TermId {
        let rows = self.ids.rows.get(&column).into_iter().flatten().zip(0..);
        let by_value = rows.filter_map(|(value, id)| Some(((*value)?, id))).into_group_map();
        let mut classes = by_value.into_iter().sorted_by_key(|(value, ids)| (ids.len(), *value)).rev();
        let (last, mut others) = classes.next().unwrap_or_default();
        let (word, mut result) = (self.plan.types.int(32), self.constant(last));
        for (value, ids) in classes {
            let operands = vec![self.is_among(id, &ids, &others), self.constant(value), result];
            result = self.term(word, TermKind::Pure(Op::Select, operands));
            others = others.into_iter().merge(ids).collect();
        }
        result
    }

    /// A test that is true for `ids` and false for `others`. Both are sorted, and no other id can occur.
    fn is_among(&mut self, id: TermId, ids: &[i64], others: &[i64]) -> TermId {
        let (low, high) = (ids[0], ids[ids.len() - 1]);
        if low == high {
            self.compare(Predicate::Eq, id, low)
        } else if high < others[0] {
            self.compare(Predicate::Ule, id, high)
        } else if low > others[others.len() - 1] {
            self.compare(Predicate::Uge, id, low)
        } else if high.max(others[others.len() - 1]) < 32 {
            let mask = self.constant(ids.iter().map(|id| 1 << id).sum());
            let (word, one) = (self.plan.types.int(32), self.constant(1));
            let shifted = self.term(word, TermKind::Pure(Op::LShr, vec![mask, id]));
            let bit = self.term(word, TermKind::Pure(Op::And, vec![shifted, one]));
            self.compare(Predicate::Ne, bit, 0)
        } else {
            // Each run of ids between two of the others is one range.
            let runs = ids.chunk_by(|a, b| {
                others.partition_point(|other| other < a) == others.partition_point(|other| other < b)
            });
            let tests = runs.map(|run| self.is_within(id, run[0], run[run.len() - 1])).collect_vec();
            let bit = self.plan.types.int(1);
            tests
                .into_iter()
                .tree_reduce(|a, b| self.term(bit, TermKind::Pure(Op::Or, vec![a, b])))
                .unwrap_or(id)
        }
    }

    fn is_within(&mut self, id: TermId, low: i64, high: i64) -> TermId {
        let (word, start) = (self.plan.types.int(32), self.constant(low));
        let distance = self.term(word, TermKind::Pure(Op::Sub, vec![id, start]));
        self.compare(Predicate::Ule, distance, high - low)
    }

    pub(super) fn compare(&mut self, predicate: Predicate, term: TermId, value: i64) -> TermId {
        let (bit, value) = (self.plan.types.int(1), self.constant(value));
        self.term(bit, TermKind::Compare(predicate, term, value))
    }

    pub(super) fn constant(&mut self, value: i64) -> TermId {
        let ty = self.plan.types.int(32);
        self.term(ty, TermKind::Int(value))
    }
}
