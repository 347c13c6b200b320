//! A model's order, as the solver takes it.

use super::{CostModel, Level, Term};
use crate::diagnosis::Diagnosis;
use crate::names;
use lds_dsl::checked::RuleSet;
use lds_solver::CHARGES;

/// What a firing adds to some terms.
#[doc(hidden)]
pub type Amounts = Vec<(Term, i64)>;

impl Level {
    pub(crate) fn terms(&self) -> Vec<(Term, u64)> {
        match self {
            Self::Term(term) => vec![(*term, 1)],
            Self::Sum(terms) => terms.iter().map(|(&term, &weight)| (term, weight)).collect(),
        }
    }

    pub(super) fn is_charged(&self) -> bool {
        self.terms().iter().any(|(term, _)| term.is_charged())
    }
}

impl CostModel {
    /// Whether some level of its order has the term.
    pub fn names(&self, term: Term) -> bool {
        self.order.iter().any(|level| match level {
            Level::Term(own) => *own == term,
            Level::Sum(terms) => terms.contains_key(&term),
        })
    }

    /// The same model, which also withdraws the optional firings with which the back end loses a wave or spills.
    pub fn checking_backend(mut self) -> Self {
        if !self.names(Term::Backend) {
            self.order.insert(0, Level::Term(Term::Backend));
        }
        self
    }

    /// Refuses a model that names a term which neither the engine nor one of `rules` charges.
    pub fn check_terms(&self, rules: &RuleSet) -> Result<(), Diagnosis> {
        for (term, _) in self.order.iter().flat_map(Level::terms) {
            let Term::Named(name) = term else { continue };
            let charged = rules.charged_terms();
            if !charged.contains(&name) {
                let help = match names::nearest(name, charged.iter().copied()) {
                    Some(near) => format!("did you mean `{near}`?"),
                    None => format!(
                        "the engine supplies {}",
                        Term::built_in_names().collect::<Vec<_>>().join(", ")
                    ),
                };
                let message = format!("the cost model names the term `{name}`, which no rule in use charges");
                return Err(Diagnosis::error("cost-model", message).with_help(help));
            }
        }
        Ok(())
    }

    /// The charged terms of each level are summed into one of the solver's charges.
    pub(crate) fn objective(&self) -> Vec<Vec<(lds_solver::Term, u64)>> {
        let mut charges = (0..CHARGES as u8).map(|index| (lds_solver::Term::Charge(index), 1));
        let terms = |level: &Level| {
            let own =
                level.terms().into_iter().filter_map(|(term, weight)| Some((term.for_solver()?, weight)));
            own.chain(level.is_charged().then(|| charges.next()).flatten()).collect()
        };
        self.order.iter().map(terms).collect()
    }

    /// Adds a firing's amounts to its charges. Those on terms that the model does not name count against its gain.
    pub(crate) fn charge(&self, firing: &mut lds_solver::Firing, amounts: &[(Term, i64)]) {
        let unnamed = amounts.iter().filter(|(term, _)| !self.names(*term));
        firing.gain = unnamed.fold(firing.gain, |gain, (_, amount)| gain.saturating_sub(*amount));
        for (charge, level) in firing.charges.iter_mut().zip(self.charged_levels()) {
            let total: i128 = level.terms().into_iter().map(|entry| weighed(entry, amounts)).sum();
            *charge = total.clamp(i32::MIN.into(), i32::MAX.into()) as i32;
        }
    }

    /// The model's term for one on which a firing with `amounts` loses to one with `rival`'s.
    #[doc(hidden)]
    pub fn losing_term(
        &self,
        term: lds_solver::Term,
        amounts: &[(Term, i64)],
        rival: &[(Term, i64)],
    ) -> Term {
        let found = match term {
            lds_solver::Term::Charge(index) => self.charged_levels().nth(index.into()).and_then(|level| {
                let charged = level.terms().into_iter().filter(|(term, _)| term.is_charged());
                charged.max_by_key(|&entry| weighed(entry, amounts) - weighed(entry, rival))
            }),
            _ => self.order.iter().flat_map(Level::terms).find(|(own, _)| own.for_solver() == Some(term)),
        };
        found.map_or(Term::Gain, |(term, _)| term)
    }

    /// Two sides' prices on each term of the order. `solved` has those of the solver's terms.
    #[doc(hidden)]
    pub fn prices_of(
        &self,
        solved: &[(lds_solver::Term, [i128; 2])],
        amounts: [Amounts; 2],
    ) -> Vec<(Term, [i128; 2])> {
        let price = |(term, _): (Term, u64)| match term.for_solver() {
            Some(own) => Some((term, solved.iter().find(|it| it.0 == own)?.1)),
            None => {
                term.is_charged().then(|| (term, amounts.each_ref().map(|side| weighed((term, 1), side))))
            }
        };
        self.order.iter().flat_map(Level::terms).filter_map(price).collect()
    }

    fn charged_levels(&self) -> impl Iterator<Item = &Level> {
        self.order.iter().filter(|level| level.is_charged())
    }
}

fn weighed((term, weight): (Term, u64), amounts: &[(Term, i64)]) -> i128 {
    amounts
        .iter()
        .filter(|(own, _)| *own == term)
        .map(|&(_, amount)| i128::from(amount) * i128::from(weight))
        .sum()
}
