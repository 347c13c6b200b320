//! The comparison of the counts, in words and tables.

use super::{BARRIERS, CONFLICTS, CYCLES, Counted, Counts, DECISIVE, Mean, Metric, OCCUPANCY, ratio};
use itertools::Itertools;
use lds_engine::names;
use lds_table::{Table, counted, from_to};

const IN_PAPER: [Metric; 4] = [CYCLES, CONFLICTS, BARRIERS, OCCUPANCY];

impl Counts {
    pub fn headlines(&self) -> Vec<String> {
        let (all, left_out) = (counted(self.compared().count(), "kernel"), self.left_out.len());
        let (worse, better, same) = (self.regressions.len(), self.improvements.len(), self.unchanged.len());
        let count = |holds: fn(&Counted) -> bool| self.compared().filter(|kernel| holds(kernel)).count();
        let remarks = [
            (count(Counted::varies), "with counts that depend on the data or the seed, marked ~"),
            (count(|it| !it.a.is_launch_known || !it.b.is_launch_known), "with a guessed or seeded launch"),
            (count(|it| it.b.figures.backend.is_none()), "that the back end cannot compile in B"),
            (count(|it| it.a.cpu != it.b.cpu), "for another processor in B"),
        ];
        let mut remarks =
            remarks.iter().filter(|remark| remark.0 > 0).map(|(count, what)| format!("{count} {what}"));
        let remarks = Some(remarks.join("; ")).filter(|text| !text.is_empty());
        let counts = format!(
            "Counts of {all}: {worse} worse in B, {better} better, {same} the same; {left_out} left out."
        );
        [counts].into_iter().chain(remarks.map(|text| format!("Among those counted: {text}."))).collect()
    }

    pub fn regressions(&self, top: usize) -> Table {
        kernels("Regressions", &self.regressions).cut_to(top)
    }

    /// Those of the others that have rows.
    pub fn other_tables(&self, top: usize) -> Vec<Table> {
        let left_out =
            self.left_out.iter().map(|it| vec![it.file.clone(), names::short(&it.kernel), it.reason.clone()]);
        let tables = [
            self.means_table(),
            kernels("Improvements", &self.improvements).cut_to(top),
            Table::new("Left out of the counts", &["module", "kernel", "reason"], &[], left_out).cut_to(top),
        ];
        tables.into_iter().filter(|table| !table.is_empty()).collect()
    }

    fn means_table(&self) -> Table {
        let row = |mean: &Mean| {
            let counts = [mean.kernels, mean.worse, mean.better].map(|count| count.to_string());
            let sums = [mean.sum_a, mean.sum_b].map(|sum| sum.to_string());
            Some(
                [mean.label.into(), factor(mean.geometric_mean?)]
                    .into_iter()
                    .chain(counts)
                    .chain(sums)
                    .collect(),
            )
        };
        let figures = ["B/A", "kernels", "worse", "better", "sum in A", "sum in B"];
        Table::new("Geometric means", &[""], &figures, self.means.iter().filter_map(row))
    }

    /// A row for each kernel, and one of geometric means.
    pub fn for_paper(&self, title: &str) -> Table {
        let row = |kernel: &Counted| {
            let cells = IN_PAPER.iter().flat_map(|metric| match metric.both(kernel) {
                Some([0, 0]) => ["0".into(), "0".into(), String::new()],
                Some(pair @ [a, b]) => [a.to_string(), b.to_string(), factor(ratio(pair))],
                None => Default::default(),
            });
            [kernel.file.clone(), kernel.label()].into_iter().chain(cells).collect()
        };
        let means = IN_PAPER.iter().flat_map(|metric| {
            [None, None, metric.mean(self.compared()).geometric_mean]
                .map(|mean| mean.map(factor).unwrap_or_default())
        });
        let last = ["geometric mean".into(), String::new()].into_iter().chain(means).collect();
        let headings = IN_PAPER
            .iter()
            .flat_map(|metric| ["A", "B", "B/A"].map(|side| format!("{} {side}", metric.label)));
        let headings = headings.collect_vec();
        let headings = headings.iter().map(String::as_str).collect_vec();
        Table::new(title, &["module", "kernel"], &headings, self.compared().map(row).chain([last]))
    }
}

impl Counted {
    fn varies(&self) -> bool {
        self.a.figures.varies() || self.b.figures.varies()
    }

    pub(super) fn label(&self) -> String {
        format!("{}{}", if self.varies() { "~ " } else { "" }, names::short(&self.b.name))
    }

    /// The rules that fire more often in B.
    fn new_firings(&self) -> String {
        let is_known = !self.a.firings.is_empty();
        let gained =
            self.b.firings.iter().filter(|&(rule, count)| is_known && self.a.firings.get(rule) < Some(count));
        gained.map(|(rule, _)| rule).join(", ")
    }
}

pub(super) fn factor(ratio: f64) -> String {
    format!("{ratio:.3}")
}

fn kernels(title: &str, kernels: &[Counted]) -> Table {
    let changes =
        |metric: &Metric, kernel: &Counted| (metric.of)(&kernel.a.figures) != (metric.of)(&kernel.b.figures);
    let is_shown =
        |metric: &&Metric| metric.key == CYCLES.key || kernels.iter().any(|kernel| changes(metric, kernel));
    let metrics = DECISIVE.iter().filter(is_shown).collect_vec();
    let row = |kernel: &Counted| {
        let cells = metrics.iter().map(|metric| {
            let [a, b] = [&kernel.a, &kernel.b]
                .map(|side| (metric.of)(&side.figures).map_or("-".into(), |it| it.to_string()));
            from_to(a, b)
        });
        [kernel.file.clone(), kernel.label(), kernel.new_firings()].into_iter().chain(cells).collect()
    };
    let headings = metrics.iter().map(|metric| metric.label).collect_vec();
    Table::new(title, &["module", "kernel", "more firings of"], &headings, kernels.iter().map(row))
}
