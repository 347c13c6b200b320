//! Words for what the solver made of a firing.

use super::Finding;
use super::decision::{Holder, Price, Reason};
use super::subject::{Subject, made_by};
use crate::words::{NAMED, Words, counted, narrow, one_line, some_of};
use itertools::Itertools;
use lds_dsl::source::Span;
use lds_rewrite::analysis::Analysis;
use lds_rewrite::cost::Term;
use lds_rewrite::graph::{Action, Site, State};
use lds_rewrite::input::VariableId;
use lds_rewrite::maps::Layout;
use lds_solver::{Contest, FiringId, KernelId, Position, Rejection};
use std::cmp::Reverse;

/// How many of a frame's variables an `over-budget` lists.
const HOLDERS: usize = 8;

/// Describes one firing.
pub(super) struct Judge<'j, 'a> {
    pub analysis: &'j Analysis<'a>,
    pub words: &'j Words<'j>,
    pub id: FiringId,
}

impl<'a> Judge<'_, 'a> {
    /// `None` is a firing that was chosen.
    pub fn finding(&self, contest: Option<&Contest>) -> Finding {
        let Some(contest) = contest else { return self.applied() };
        match contest.rejection {
            Rejection::OverBudget { kernel, wanted, left, waves } => {
                self.over_budget(kernel, wanted, left, waves)
            }
            Rejection::Outbid { winner, term } => self.outbid(winner, term, self.prices(contest)),
            Rejection::Parent(parent) => {
                let message = format!("it builds on {}, which was not chosen", self.firing(parent));
                let reason = Reason::Parent { parent: self.state().rule_name(parent).into() };
                Finding::new(reason, message, self.name(self.id), "this has nothing to work on")
            }
            Rejection::Unmet(index) => {
                let span = self.state().firings[self.id as usize].require_spans[index];
                self.layout(span, "no layout was found that meets")
            }
            Rejection::BadAddress(variable) => {
                let span = self.placement(|placed| placed == variable).unwrap_or(self.name(self.id));
                self.layout(span, "the address is taken or misaligned for")
            }
            Rejection::Unclaimable(site) => {
                let variable = match *self.state().site(site) {
                    Site::Uses { variable, .. } => self.variable(variable),
                    _ => "a variable".into(),
                };
                let message = format!("its code uses {variable}, which no rule in use can place there");
                Finding::new(Reason::Unplaceable, message, self.name(self.id), "this needs a placing rule")
            }
        }
    }

    fn applied(&self) -> Finding {
        let (state, demands) = (self.state(), &self.analysis.problem.firings[self.id as usize]);
        let made = made_by(state, self.id).collect_vec();
        let placed =
            self.analysis.placements(self.id).map(|(placement, _)| VariableId(placement.variable)).unique();
        let sizes = made.iter().copied().chain(placed.clone()).unique().map(|id| state.variables[id].size);
        let bytes = sizes.fold(0, u64::saturating_add);
        let prices = demands.operations.iter().map(|&operation| state.prices[operation as usize]);
        let access = prices.fold(0, u64::saturating_add);

        let mut produced = made.iter().map(|&id| format!("makes {}", self.sized(id))).collect_vec();
        produced.extend(placed.filter(|&id| !state.variables[id].is_growth).map(|id| self.placed(id)));
        let pairs = demands.shares.iter().map(|&(a, b, _)| [a, b].map(VariableId)).unique().collect_vec();
        let shown = if state.match_of(self.id).others > 0 { NAMED } else { pairs.len() };
        let share =
            |&[a, b]: &[_; 2]| format!("lets {} and {} share bytes", self.variable(a), self.variable(b));
        produced.extend(pairs.iter().take(shown).map(share));
        produced.extend(
            (pairs.len() > shown).then(|| format!("and so {}", counted(pairs.len() - shown, "more pair"))),
        );
        let reserves = demands.reserves.iter().map(|&(_, bytes)| bytes).unique();
        produced.extend(reserves.map(|bytes| format!("keeps {} for the launch", counted(bytes, "byte"))));
        let notes = state.firings[self.id as usize].notes();
        match &notes.layouts[..] {
            [] => produced.extend(self.edits()),
            layouts => produced.extend(layouts.iter().map(|layout| self.laid_out(layout))),
        }

        let work = if produced.is_empty() { "changes nothing".into() } else { produced.join(", ") };
        let gain = if notes.is_forced { 0 } else { demands.gain };
        let gains = if gain == 0 { String::new() } else { format!(", gain {gain}") };
        let amounts = notes
            .amounts
            .iter()
            .filter(|it| notes.layouts.is_empty() || !matches!(it.0, Term::Cycles | Term::Instructions));
        let amounts: String = amounts.map(|(term, amount)| format!(", `{term}` {amount:+}")).collect();
        let message = format!("{work}; access cost {access}{gains}{amounts}");
        let reason = Reason::Chosen { produced, bytes, access, gain };
        Finding::new(reason, message, self.name(self.id), "applied")
    }

    fn laid_out(&self, layout: &Layout) -> String {
        let variables = layout.subject.variables.iter().map(|member| {
            match layout.grown.iter().find(|it| Some(it.0) == member.id) {
                Some(&(id, size)) => format!(
                    "{} ({} to {})",
                    self.variable(id),
                    self.state().variables[id].size,
                    counted(size, "byte")
                ),
                None => member.id.map_or("the argument".into(), |id| self.variable(id)),
            }
        });
        let split = if layout.split > 0 {
            format!(", splitting {} of its accesses", layout.split)
        } else {
            String::new()
        };
        format!("lays out {}{split}: {}", variables.format(" and "), trade(layout))
    }

    fn placed(&self, variable: VariableId) -> String {
        let (input, frames) = (&self.state().input, &self.analysis.solution.frames);
        let own = || {
            self.analysis
                .placements(self.id)
                .map(|it| it.0)
                .filter(|placement| placement.variable == variable.0)
        };
        let kernels = own().flat_map(|placement| placement.kernels.iter()).sorted().dedup().collect_vec();
        let addresses = kernels.iter().filter_map(|&&kernel| frames[kernel as usize].address(variable.0));
        let at = match addresses.sorted().dedup().exactly_one() {
            Ok(address) => address.to_string(),
            Err(addresses) => format!("{} addresses", addresses.count()),
        };
        let end = if own().any(|placement| placement.position == Position::End) { "the end, " } else { "" };
        let kernels = match kernels[..] {
            [&only] => self.words.function(input.kernels[only as usize].function),
            _ => counted(kernels.len(), "kernel"),
        };
        format!("places {} at {end}{at} in {kernels}", self.sized(variable))
    }

    fn edits(&self) -> Vec<String> {
        let (state, firing) = (self.state(), &self.state().firings[self.id as usize]);
        let edit = |action: &Action| match (action, action.site().map(|site| state.site(site))) {
            (Action::Insert(..), _) => Some(("inserts code at", "place")),
            (Action::Replace(..), Some(Site::Inst(_))) => Some(("replaces", "instruction")),
            (Action::Remove(_), Some(Site::Inst(_))) => Some(("removes", "instruction")),
            (Action::Remove(_), Some(Site::Initializer(_))) => Some(("removes", "initialiser")),
            (_, Some(Site::Operand(..))) => Some(("sets", "operand")),
            (Action::Align(..), _) => Some(("sets", "alignment")),
            (Action::Attribute(..), _) => Some(("sets", "attribute")),
            _ => None,
        };
        let edits = firing.actions.iter().filter_map(edit).sorted().dedup_with_count();
        let lookup = (!firing.id_readers.is_empty()).then(|| "reads the kernel id".to_owned());
        edits.map(|(count, (verb, noun))| format!("{verb} {}", counted(count, noun))).chain(lookup).collect()
    }

    fn over_budget(&self, id: KernelId, wanted: u64, left: u64, waves: Option<(u32, u32)>) -> Finding {
        let (state, frame) = (self.state(), &self.analysis.solution.frames[id as usize]);
        let kernel = &state.input.kernels[id as usize];
        let held = frame.addresses.iter().map(|&(id, _)| &state.variables[VariableId(id)]);
        let held = held.filter(|held| held.size > 0).sorted_by_key(|held| Reverse(held.size)).collect_vec();
        let bound = match waves {
            Some((from, to)) => format!("before its occupancy falls from {from} to {to} waves per SIMD"),
            None if kernel.budget.sealed && left == 0 => {
                "before its dynamic LDS, whose start is fixed".into()
            }
            None => format!("below its limit of {}", kernel.budget.limit),
        };
        let sized = held.iter().map(|held| format!("{} ({})", self.words.symbol(&held.name), held.size));
        let rest = [
            (!held.is_empty()).then(|| some_of(sized, held.len())),
            (kernel.budget.occupied > 0).then(|| format!("an earlier lowering ({})", kernel.budget.occupied)),
            frame.reserved.filter(|&bytes| bytes > 0).map(|bytes| format!("the launch ({bytes})")),
        ];
        let rest = match rest.into_iter().flatten().join(", ") {
            nobody if nobody.is_empty() => nobody,
            holders => format!("; the rest is held by {holders}"),
        };
        let (name, bytes) = (self.words.function(kernel.function), counted(wanted, "byte"));
        let message = format!("it wants {bytes}, and {name} has {left} left {bound}{rest}");
        let holders =
            held.iter().take(HOLDERS).map(|held| Holder { name: held.name.clone(), size: held.size });
        let reason = Reason::Budget { wanted, left, waves, holders: holders.collect() };
        let span = self.placement(|_| true).unwrap_or(self.name(self.id));
        let mut finding = Finding::new(reason, message, span, format!("this wants {bytes}"));
        finding.witnesses.extend(held.iter().take(NAMED).filter_map(|held| {
            Some(self.words.mark(held.global()?, format!("holds {}", counted(held.size, "byte"))))
        }));
        finding.kernel = Some(kernel.function);
        finding
    }

    fn prices(&self, contest: &Contest) -> Vec<Price> {
        let state = self.state();
        let amounts = |side: &Vec<FiringId>| {
            side.iter().flat_map(|&id| state.firings[id as usize].notes().amounts.clone()).collect()
        };
        let prices = state.cost.prices_of(&contest.prices, contest.firings.each_ref().map(amounts));
        let price = |(term, [own, winner]): (Term, [i128; 2])| Price {
            term,
            own: narrow(own),
            winner: narrow(winner),
        };
        prices.into_iter().filter(|_| !contest.prices.is_empty()).map(price).collect()
    }

    fn outbid(
        &self,
        winner: Option<FiringId>,
        loss: Option<(lds_solver::Term, i128)>,
        prices: Vec<Price>,
    ) -> Finding {
        let notes = |id: FiringId| self.state().firings[id as usize].notes();
        let theirs = winner.map_or(&[][..], |winner| &notes(winner).amounts);
        let own_term = |term| self.state().cost.losing_term(term, &notes(self.id).amounts, theirs);
        let loss = loss.map(|(term, by)| (own_term(term), narrow(by)));
        let rival = winner.map_or_else(|| "leaving it out".into(), |winner| self.firing(winner));
        let is_must = |id: FiringId| self.analysis.problem.firings[id as usize].must;
        let message = match (loss, winner) {
            (Some((term, margin)), _) => format!("{rival} wins on {}", margin_on(term, margin)),
            (None, Some(winner)) if is_must(winner) => format!("{rival} must apply, and excludes it"),
            (None, Some(_)) => format!("{rival} was chosen, and this would do no better"),
            (None, None) => "it would improve no term of the cost model".into(),
        };
        let own: String =
            notes(self.id).layouts.iter().map(|it| format!("; this gives {}", trade(it))).collect();
        let paid = prices.iter().filter(|it| (it.own, it.winner) != (0, 0));
        // As a price, gain is negated.
        let shown = |term, price: i64| if term == Term::Gain { price.saturating_neg() } else { price };
        let compare = |&Price { term, own, winner }| {
            format!("`{term}` {} against {}", shown(term, own), shown(term, winner))
        };
        let paid = paid.map(compare).join(", ");
        let paid = if paid.is_empty() { paid } else { format!("; term by term, it has {paid}") };
        let (message, (term, margin)) = (message + &own + &paid, loss.unzip());
        let reason =
            Reason::Cost { winner: winner.map(|id| self.state().rule_name(id).into()), term, margin };
        let mut finding = Finding::new(reason, message, self.name(self.id), "this loses");
        let other = winner.map(|id| self.name(id)).filter(|&span| span != self.name(self.id));
        finding.labels.extend(other.map(|span| (span, "this wins".into())));
        Finding { prices, ..finding }
    }

    fn layout(&self, span: Span, lead: &str) -> Finding {
        let clause = one_line(self.state().rules.sources.text(span));
        let message = format!("{lead} `{clause}`");
        Finding::new(Reason::Layout { clause }, message, span, "this is not met")
    }

    /// Where the firing first places a variable that `is_wanted` picks.
    fn placement(&self, is_wanted: impl Fn(lds_solver::VariableId) -> bool) -> Option<Span> {
        self.analysis.placements(self.id).find(|(placement, _)| is_wanted(placement.variable)).map(|it| it.1)
    }

    /// Another firing, with its site unless that is this one's.
    fn firing(&self, id: FiringId) -> String {
        let state = self.state();
        let site = |id: FiringId| {
            let found = &state.matches[state.firings[id as usize].origin];
            Subject::of_match(state, found).site(state, self.words)
        };
        let place = Some(site(id)).filter(|other| *other != site(self.id));
        format!(
            "rule `{}`{}",
            state.rule_name(id),
            place.map(|site| format!(" on {site}")).unwrap_or_default()
        )
    }

    /// Where a firing's rule is named.
    fn name(&self, id: FiringId) -> Span {
        self.state().rules.rules[self.state().firings[id as usize].rule].span
    }

    fn variable(&self, id: VariableId) -> String {
        self.words.symbol(&self.state().variables[id].name)
    }

    fn sized(&self, id: VariableId) -> String {
        match self.state().variables[id].size {
            0 => self.variable(id),
            size => format!("{} ({})", self.variable(id), counted(size, "byte")),
        }
    }

    fn state(&self) -> &State<'a> {
        self.analysis.state()
    }
}

/// What a layout is estimated to do to a work-group.
fn trade(layout: &Layout) -> String {
    let ([before, after], added) = (layout.cycles, layout.instructions());
    let price = match added {
        0 => "with as many instructions".into(),
        ..0 => format!("with {} fewer instructions", -added),
        _ => format!("for {added} more instructions"),
    };
    format!("{after} LDS cycles in place of {before}, {price}")
}

fn margin_on(term: Term, margin: i64) -> String {
    match term {
        Term::Occupancy | Term::LlcOccupancy | Term::Tier => {
            format!("`{term}`, by {}", counted(margin, "wave"))
        }
        Term::Allocated => format!("`{term}`, by {}", counted(margin, "byte")),
        _ => format!("`{term}`, by {margin}"),
    }
}
