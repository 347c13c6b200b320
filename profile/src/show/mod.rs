//! A profile for people: the words and tables that the text and the page share.

mod page;
mod plot;

use crate::figures::{Backend, Counts, Figures};
use crate::profile::{Access, Kernel, Measurement, Profile, Worst};
use itertools::Itertools;
use lds_engine::names;
use lds_table::{Table, counted, from_to, printable};
use std::collections::HashMap;

const LEGEND: &str =
    "Counts are for work-group 0, summed over its waves. Cycles are those of the banks, not time.";
const VARIES: &str = "A ~ marks counts that change with the data or with arguments that were not given.";

/// A heading, and how to get its figure.
type Column = (&'static str, fn(&Counts) -> u64);

const COLUMNS: [Column; 6] = [
    ("instructions", |counts| counts.lds_instructions),
    ("cycles", |counts| counts.lds_cycles),
    ("conflicts", |counts| counts.bank_conflicts),
    ("LDS bytes", Counts::lds_bytes),
    ("barriers", |counts| counts.barriers),
    ("global bytes", Counts::global_bytes),
];
const LDS_COLUMNS: &[Column] = COLUMNS.split_at(4).0;

impl Profile {
    /// The profile for a terminal, with at most `top` rows in each list.
    pub fn to_text(&self, top: usize) -> String {
        let mut text = String::new();
        for kernel in &self.kernels {
            text += &format!("kernel {}\n", kernel.title());
            let warnings = kernel.warnings().into_iter().map(|warning| format!("INCOMPLETE: {warning}"));
            text.extend(
                kernel
                    .launches()
                    .into_iter()
                    .chain(warnings)
                    .chain(kernel.notes())
                    .map(|line| format!("  {line}\n")),
            );
            text += &format!("\n{}\n", kernel.tables(top).iter().format("\n"));
        }
        text + &self.closing().join("\n") + "\n"
    }

    fn closing(&self) -> Vec<String> {
        let skipped = self
            .skipped
            .iter()
            .map(|it| printable(&format!("{} is left out: {}.", names::short(&it.name), it.reason)));
        let varies = self.runs().any(|(_, run)| run.figures.varies());
        let legend = if self.kernels.is_empty() { "There is no kernel to profile." } else { LEGEND };
        skipped.chain([legend.into()]).chain(varies.then(|| VARIES.into())).collect()
    }
}

impl Figures {
    /// Whether other data, or other values of the arguments that were not given, gave other counts.
    pub fn varies(&self) -> bool {
        self.depends_on_data || self.depends_on_arguments
    }
}

impl Kernel {
    fn title(&self) -> String {
        let target =
            self.sides().map(|(_, run)| format!("{}, wave{}", run.cpu, run.wave_size)).dedup().join(" → ");
        printable(&format!("{} ({target})", names::short(&self.measurement.name)))
    }

    /// The lines that `say` gives for the sides. Those that only one has are marked with its name.
    fn of_sides(&self, say: impl Fn(&Measurement) -> Vec<String>) -> Vec<String> {
        let sides = self.sides().map(|(side, run)| (side, say(run))).collect_vec();
        let is_common = |line: &String| sides.iter().all(|(_, lines)| lines.contains(line));
        let lines = sides.iter().flat_map(|(side, lines)| {
            lines.iter().map(move |line| match side.filter(|_| !is_common(line)) {
                Some(side) => format!("{side}: {line}"),
                None => line.clone(),
            })
        });
        lines.unique().map(|line| printable(&line)).collect()
    }

    fn launches(&self) -> Vec<String> {
        self.of_sides(|run| vec![format!("launch: {}", run.launch)])
    }

    /// Why its counts are not those of a whole run, if they are not.
    pub fn warnings(&self) -> Vec<String> {
        self.of_sides(|run| run.figures.stop.iter().map(|stop| stop.message.clone()).collect())
    }

    fn notes(&self) -> Vec<String> {
        self.of_sides(|Measurement { figures, .. }| {
            let dependences = [
                (figures.depends_on_data, "the counts depend on the data"),
                (
                    figures.depends_on_arguments,
                    "the counts change with the seed: give the arguments with --arg",
                ),
            ];
            let dependences = dependences.into_iter().filter(|&(holds, _)| holds).map(|(_, note)| note);
            dependences
                .chain(figures.notes.iter().map(String::as_str))
                .map(|note| format!("note: {note}"))
                .collect()
        })
    }

    fn tables(&self, top: usize) -> Vec<Table> {
        let variables = |run: &Measurement| {
            run.variables
                .iter()
                .map(|it| (variable_name(self.original(&it.name)), it.counts, it.varies))
                .collect()
        };
        let lines = |run: &Measurement| {
            let place =
                |line: &crate::Line| line.source.as_ref().map_or("(no line)".into(), ToString::to_string);
            run.lines.iter().map(|line| (place(line), line.counts, line.varies)).collect()
        };
        let mut tables = vec![
            self.totals(),
            self.breakdown("By variable", "variable", LDS_COLUMNS, variables).cut_to(top),
            self.breakdown("By source line", "line", &COLUMNS, lines).cut_to(top),
        ];
        tables.extend(self.sides().map(|(side, run)| conflicts(side, run).cut_to(top)));
        tables.retain(|table| !table.is_empty());
        tables
    }

    /// A rule that replaces a variable names the new one after it, as `tile.padded`. The two share a row.
    fn original<'s>(&self, symbol: &'s str) -> &'s str {
        let has = |run: &Measurement, name: &str| run.variables.iter().any(|variable| variable.name == name);
        let is_replaced = |stem: &&str| {
            let was_there = |before: &Measurement| has(before, stem) && !has(before, symbol);
            self.before.as_ref().is_some_and(was_there) && !has(&self.measurement, stem)
        };
        symbol.rsplit_once('.').map(|(stem, _)| stem).filter(is_replaced).unwrap_or(symbol)
    }

    fn totals(&self) -> Table {
        let columns = self.sides().map(|(_, run)| figures(&run.figures)).collect_vec();
        let is_whole = self.sides().all(|(_, run)| run.figures.complete);
        let row = |row: usize| {
            let cell = |figure: Option<u64>| figure.map_or("-".into(), |figure| figure.to_string());
            let values = columns.iter().map(|column| column[row].1).collect_vec();
            let change = match values[..] {
                [Some(before), Some(after)] if is_whole => Some(change(before, after)),
                [_, _] => Some(String::new()),
                _ => None,
            };
            [columns[0][row].0.into()].into_iter().chain(values.into_iter().map(cell)).chain(change).collect()
        };
        let headings: &[_] = if self.before.is_some() { &["before", "after", "change"] } else { &["count"] };
        let title = if is_whole { "Totals" } else { "Totals up to the stop" };
        Table::new(title, &[""], headings, (0..columns[0].len()).map(row))
    }

    /// Sets the rows that each side has under one name beside each other.
    fn breakdown(
        &self,
        title: &str,
        heading: &str,
        columns: &[Column],
        rows: impl Fn(&Measurement) -> Vec<(String, Counts, bool)>,
    ) -> Table {
        let sides = self.sides().map(|(_, run)| rows(run)).collect_vec();
        let by_name = |rows: &Vec<(String, Counts, bool)>| {
            let mut sums = HashMap::<String, (Counts, bool)>::new();
            for (name, counts, varies) in rows {
                let sum = sums.entry(name.clone()).or_default();
                sum.0 += *counts;
                sum.1 |= varies;
            }
            sums
        };
        let sums = sides.iter().map(by_name).collect_vec();
        let row = |name: &String| {
            let [before, after] =
                [0, sums.len() - 1].map(|side| sums[side].get(name).copied().unwrap_or_default());
            let cells = columns.iter().map(|(_, figure)| from_to(figure(&before.0), figure(&after.0)));
            [marked(name, before.1 || after.1)].into_iter().chain(cells).collect()
        };
        let names = sides.iter().flatten().map(|(name, ..)| name).unique();
        Table::new(title, &[heading], &columns.iter().map(|column| column.0).collect_vec(), names.map(row))
    }
}

fn figures(figures: &Figures) -> [(&'static str, Option<u64>); 17] {
    let Figures { counts, backend, .. } = figures;
    let llc = |figure: fn(&Backend) -> Option<u32>| backend.as_ref().and_then(figure).map(u64::from);
    [
        ("LDS instructions", Some(counts.lds_instructions)),
        ("LDS cycles", Some(counts.lds_cycles)),
        ("bank conflicts", Some(counts.bank_conflicts)),
        ("  of atomics on one address", Some(counts.address_conflicts)),
        ("LDS bytes read", Some(counts.lds_bytes_read)),
        ("LDS bytes written", Some(counts.lds_bytes_written)),
        ("barriers", Some(counts.barriers)),
        ("global bytes read", Some(counts.global_bytes_read)),
        ("global bytes written", Some(counts.global_bytes_written)),
        ("occupancy by LDS", Some(figures.lds_occupancy.into())),
        ("llc: occupancy", llc(|it| it.occupancy)),
        ("llc: static LDS bytes", llc(|it| it.lds_bytes)),
        ("llc: VGPRs", llc(|it| it.vgprs)),
        ("llc: SGPRs", llc(|it| it.sgprs)),
        ("llc: VGPR spills", llc(|it| it.vgpr_spills)),
        ("llc: SGPR spills", llc(|it| it.sgpr_spills)),
        ("llc: scratch bytes", llc(|it| it.scratch_bytes)),
    ]
}

fn change(before: u64, after: u64) -> String {
    match before {
        _ if before == after => String::new(),
        0 => format!("+{after}"),
        _ => format!("{:+.1}%", (after as f64 / before as f64 - 1.0) * 100.0),
    }
}

fn conflicts(side: Option<&str>, run: &Measurement) -> Table {
    let row = |access: &Access| {
        let names = [marked(&access.place(), access.varies), access.describe()];
        let ways = access.worst.as_ref().map_or(String::new(), |worst| format!("{}-way", worst.ways()));
        let figures = LDS_COLUMNS[..3].iter().map(|(_, figure)| figure(&access.counts).to_string());
        names.into_iter().chain(figures).chain([ways]).collect()
    };
    let rows = run.accesses.iter().filter(|access| access.counts.bank_conflicts > 0).map(row);
    let title = format!("Accesses with conflicts{}", side.map_or(String::new(), |side| format!(", {side}")));
    Table::new(&title, &["place", "access"], &["instructions", "cycles", "conflicts", "worst"], rows)
}

impl Access {
    fn place(&self) -> String {
        self.source.as_ref().map_or_else(|| self.instruction.clone(), ToString::to_string)
    }

    /// `b32 read of tile`.
    fn describe(&self) -> String {
        let widths = self.widths.keys().rev().map(|bytes| format!("b{}", bytes * 8)).join("+");
        format!("{widths} {} of {}", self.kind, variable_name(&self.variable))
    }
}

impl Worst {
    /// The cycles of its slowest phase.
    fn ways(&self) -> u64 {
        self.phases.iter().map(|phase| phase.cycles).max().unwrap_or(1)
    }

    fn describe(&self) -> String {
        let cycles = self.phases.iter().map(|phase| phase.cycles).sum::<u64>();
        format!(
            "Wave {} takes {} for {}.",
            self.wave,
            counted(cycles, "cycle"),
            counted(self.phases.len(), "phase")
        )
    }
}

/// A variable's name in the source, where its symbol is mangled.
fn variable_name(symbols: &str) -> String {
    let name = |symbol: &str| {
        if names::demangled(symbol) == symbol { symbol.into() } else { names::source_name(symbol) }
    };
    symbols.split(" | ").map(name).join(" | ")
}

fn marked(name: &str, varies: bool) -> String {
    if varies { format!("~ {name}") } else { name.into() }
}
