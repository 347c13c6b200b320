//! A comparison as tables, and those as text.

use super::{Comparison, Half, Pair};
use itertools::Itertools;
use lds_engine::{Outcome, names};
use lds_table::{Table, counted, from_to, printable};
use std::collections::BTreeSet;

impl Comparison {
    /// The comparison for a terminal, with at most `top` rows in each list of kernels or modules.
    pub fn to_text(&self, top: usize) -> String {
        let head = self.legend().into_iter().chain(self.headlines()).chain(self.notes()).join("\n");
        let tables = self.counts(top).into_iter().chain([self.totals()]).chain(self.details(top));
        format!("{head}\n\n{}", tables.format("\n"))
    }

    /// The tables of `--profile`.
    fn counts(&self, top: usize) -> Vec<Table> {
        let all = self
            .profile
            .iter()
            .flat_map(|counts| [counts.regressions(top)].into_iter().chain(counts.other_tables(top)));
        all.filter(|table| !table.is_empty()).collect()
    }

    fn halves(&self) -> [(&'static str, &Half); 2] {
        [("A", &self.a), ("B", &self.b)]
    }

    pub(super) fn legend(&self) -> [String; 2] {
        self.halves().map(|(letter, half)| format!("{letter}: {}", printable(&half.name)))
    }

    pub(super) fn headlines(&self) -> Vec<String> {
        let (modules, kernels) = (counted(self.modules, "module"), counted(self.pairs.len(), "kernel"));
        let (failed_a, failed_b) = (self.a.failed.len(), self.b.failed.len());
        let count = |wanted: fn(&Pair) -> bool| self.pairs.iter().filter(|pair| wanted(pair)).count();
        let (higher, lower) =
            (count(|pair| pair.tier_change() > (0, 0)), count(|pair| pair.tier_change() < (0, 0)));
        let less = count(|pair| pair.b.allocated < pair.a.allocated);
        let more = count(|pair| pair.b.allocated > pair.a.allocated);
        let frames = [
            format!("Compared {kernels} in {modules}. Failed modules: {failed_a} in A, {failed_b} in B."),
            format!(
                "Kernels in B: {higher} in a higher tier, {lower} in a lower; {less} allocated less LDS, {more} more."
            ),
        ];
        frames.into_iter().chain(self.profile.iter().flat_map(|counts| counts.headlines())).collect()
    }

    pub(super) fn notes(&self) -> impl Iterator<Item = String> {
        self.halves().into_iter().flat_map(|(letter, half)| {
            half.notes.iter().map(move |note| format!("Warning about {letter}: {}.", printable(note)))
        })
    }

    pub(super) fn totals(&self) -> Table {
        let figures = self.a.totals.figures().into_iter().zip(self.b.totals.figures());
        let rows = figures.map(|((name, a, decimals), (_, b, _))| {
            let change = if a == b { String::new() } else { format!("{:+.decimals$}", b - a) };
            let share =
                if a == b || a == 0.0 { String::new() } else { format!("{:+.1}%", (b - a) / a * 100.0) };
            vec![name.into(), format!("{a:.decimals$}"), format!("{b:.decimals$}"), change, share]
        });
        Table::new("Totals", &[""], &["A", "B", "change", ""], rows)
    }

    /// The tables that have rows.
    fn details(&self, top: usize) -> impl Iterator<Item = Table> {
        let tables = [
            kernels("Kernels that changed tier", &self.tier_changes, top),
            kernels("Largest wins", &self.wins, top),
            kernels("Largest losses", &self.losses, top),
            self.firings(),
            self.failures().cut_to(top),
            self.unmatched().cut_to(top),
        ];
        tables.into_iter().filter(|table| !table.is_empty())
    }

    /// All that is worse in B, the gravest first.
    pub(super) fn regressions(&self, top: usize) -> impl Iterator<Item = Table> {
        let failed_in_a: BTreeSet<_> = self.a.failed.iter().map(|failed| super::stem(&failed.file)).collect();
        let newly = self.b.failed.iter().filter(|failed| !failed_in_a.contains(super::stem(&failed.file)));
        let rows =
            newly.map(|failed| vec![failed.file.clone(), failed.error.lines().next().unwrap_or("").into()]);
        let tables = [
            Table::new("Modules that fail only in B", &["module", "error"], &[], rows).cut_to(top),
            kernels("Kernels in a lower tier", self.lower_and_higher().0, top),
        ];
        let counted = self.profile.iter().map(move |counts| counts.regressions(top));
        let losses = kernels("Largest losses", &self.losses, top);
        tables.into_iter().chain(counted).chain([losses]).filter(|table| !table.is_empty())
    }

    /// The details that are not among the regressions.
    pub(super) fn other_details(&self, top: usize) -> impl Iterator<Item = Table> {
        let tables = [
            kernels("Kernels in a higher tier", self.lower_and_higher().1, top),
            kernels("Largest wins", &self.wins, top),
            self.firings(),
            self.failures().cut_to(top),
            self.unmatched().cut_to(top),
        ];
        tables.into_iter().filter(|table| !table.is_empty())
    }

    fn lower_and_higher(&self) -> (&[Pair], &[Pair]) {
        self.tier_changes.split_at(self.tier_changes.partition_point(|pair| pair.tier_change() < (0, 0)))
    }

    pub(super) fn rules(&self) -> impl Iterator<Item = &String> {
        self.a.totals.rules.keys().merge(self.b.totals.rules.keys()).dedup()
    }

    fn firings(&self) -> Table {
        let outcomes = [Outcome::Applied, Outcome::Outbid, Outcome::OverBudget, Outcome::ConditionFailed];
        // Of modules that were only measured, no firings are known.
        let (letters, halves): (Vec<_>, Vec<_>) =
            self.halves().into_iter().filter(|(_, half)| !half.totals.rules.is_empty()).unzip();
        let row = |rule: &String| {
            let cell = |outcome| {
                let counts = halves.iter().map(|half| half.totals.count(rule, outcome)).dedup();
                counts.map(|count| count.map_or("-".into(), |count| count.to_string())).join(" → ")
            };
            std::iter::once(rule.clone()).chain(outcomes.map(cell)).collect()
        };
        let title = format!("Firings per rule, {}", letters.join(" → "));
        let header = outcomes.map(|outcome| outcome.to_string());
        Table::new(&title, &["rule"], &header.each_ref().map(String::as_str), self.rules().map(row))
    }

    fn failures(&self) -> Table {
        let rows = self.halves().into_iter().flat_map(|(letter, half)| {
            half.failed.iter().map(move |failed| {
                vec![failed.file.clone(), letter.into(), failed.error.lines().next().unwrap_or("").into()]
            })
        });
        // What fails on one side only is the news.
        let modules = rows.into_group_map_by(|row: &Vec<String>| super::stem(&row[0]).to_owned());
        let rows = modules.into_values().sorted_by(|a, b| (a.len(), a).cmp(&(b.len(), b))).flatten();
        Table::new("Failed modules", &["module", "side", "error"], &[], rows)
    }

    fn unmatched(&self) -> Table {
        let rows = self.halves().into_iter().flat_map(|(letter, half)| {
            half.unmatched.iter().map(move |lone| {
                vec![
                    lone.file.clone(),
                    letter.into(),
                    lone.kernel.as_deref().map_or("(all)".into(), names::short),
                ]
            })
        });
        Table::new("Only on one side", &["module", "side", "kernel"], &[], rows)
    }
}

fn kernels(title: &str, pairs: &[Pair], top: usize) -> Table {
    let row = |pair @ Pair { file, a, b }: &Pair| {
        vec![
            file.clone(),
            names::short(&b.name),
            from_to(a.bytes, b.bytes),
            format!("{:+}", pair.growth()),
            from_to(a.allocated, b.allocated),
            from_to(a.occupancy, b.occupancy),
            from_to(a.llc_occupancy, b.llc_occupancy),
        ]
    };
    let figures = ["bytes", "change", "allocated", "occupancy", "by llc"];
    Table::new(title, &["module", "kernel"], &figures, pairs.iter().map(row)).cut_to(top)
}
