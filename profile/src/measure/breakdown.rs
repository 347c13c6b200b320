//! A run's counts by variable, by source line and by instruction.

use super::runs::Runs;
use crate::counter::Tally;
use crate::figures::Counts;
use crate::profile::{Access, Lane, Line, Phase, SourceLine, Variable, Worst};
use itertools::Itertools;
use lds_engine::report;
use lds_model::banks::Request;
use lds_verify::Program;
use lds_verify::observe::Site;
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// How many accesses keep their lanes' addresses: as many as the text lists by default.
const WORST: usize = 10;
pub const PRIVATE_ARRAY: &str = "private array";

pub struct Breakdown<'a> {
    pub program: &'a Program,
    pub runs: &'a Runs,
    pub frame: &'a report::Kernel,
}

impl Breakdown<'_> {
    pub fn variables(&self) -> Vec<Variable> {
        let sums = self.sums(|_, variable| variable.map(|symbol| self.name(symbol)));
        sums.map(|(name, counts, varies)| Variable { name, counts, varies }).collect()
    }

    pub fn lines(&self) -> Vec<Line> {
        let sums = self.sums(|site, _| Some(source_line(self.program, site)));
        let lines = sums.map(|(source, counts, varies)| Line { source, counts, varies }).collect_vec();
        if lines.iter().any(|line| line.source.is_some()) { lines } else { Vec::new() }
    }

    pub fn accesses(&self) -> Vec<Access> {
        let entries =
            self.runs.tally.lds.iter().flat_map(|(variable, entries)| {
                entries.iter().map(move |(key, entry)| (key, variable, entry))
            });
        let sorted = entries.sorted_by_key(|&(key, _, entry)| (rank(&entry.counts), key));
        let accesses = sorted.enumerate().map(|(place, (key @ &(site, kind), variable, entry))| {
            let counts_in = |probe: &Tally| Some(probe.lds.get(variable)?.get(key)?.counts);
            Access {
                function: self.program.function_name(site).into(),
                instruction: self.program.instruction(site).text.to_string(),
                source: source_line(self.program, site),
                variable: self.name(variable),
                kind,
                widths: entry.widths.clone(),
                counts: entry.counts,
                varies: self.runs.probes.iter().any(|probe| counts_in(probe) != Some(entry.counts)),
                worst: entry
                    .worst
                    .as_ref()
                    .filter(|_| place < WORST)
                    .map(|(_, wave, request)| worst(*wave, request)),
            }
        });
        accesses.collect()
    }

    /// The back end names a private array that it moves into LDS after the kernel.
    fn name(&self, symbol: &str) -> String {
        let array = symbol.strip_prefix(&self.frame.name).and_then(|rest| rest.strip_prefix('.'));
        let is_in_frame =
            || self.frame.variables.iter().any(|variable| symbol.split(" | ").any(|it| it == variable.name));
        match array.filter(|array| *array != "lds.frame" && !is_in_frame()) {
            Some(array) => format!("{PRIVATE_ARRAY} {array}").trim_end().into(),
            None => symbol.into(),
        }
    }

    /// For each key, its counts and whether a run on other inputs had others.
    fn sums<K: Ord>(
        &self,
        key: impl Fn(Site, Option<&str>) -> Option<K>,
    ) -> impl Iterator<Item = (K, Counts, bool)> {
        let sum = |tally: &Tally| {
            let mut sums = BTreeMap::<K, Counts>::new();
            for (site, variable, counts) in tally.counts() {
                key(site, variable).into_iter().for_each(|key| *sums.entry(key).or_default() += counts);
            }
            sums
        };
        let probes = self.runs.probes.iter().map(sum).collect_vec();
        let rows = sum(&self.runs.tally).into_iter().map(|(key, counts)| {
            let varies = probes.iter().any(|probe| probe.get(&key) != Some(&counts));
            (key, counts, varies)
        });
        rows.sorted_by_key(|(_, counts, _)| rank(counts))
    }
}

fn rank(counts: &Counts) -> Reverse<[u64; 4]> {
    Reverse([counts.bank_conflicts, counts.lds_cycles, counts.barriers, counts.global_bytes()])
}

pub fn source_line(program: &Program, site: Site) -> Option<SourceLine> {
    let source = program.instruction(site).source.as_ref().filter(|source| source.line != 0)?;
    Some(SourceLine { file: source.file.clone(), line: source.line })
}

fn worst(wave: usize, request: &Request) -> Worst {
    let addresses: BTreeMap<_, _> = request.lanes.iter().copied().collect();
    let phase = |(phase, cycles): (usize, u64)| {
        let lanes = (0..request.wave_size).filter(|&lane| request.service.phase(lane) == phase);
        Phase {
            cycles,
            lanes: lanes.map(|lane| Lane { lane, address: addresses.get(&lane).copied() }).collect(),
        }
    };
    let cycles = request.cost(&mut Vec::new()).cycles.into_iter().take_while(|&cycles| cycles > 0);
    Worst {
        wave,
        bytes: request.bytes,
        banks: request.service.banks,
        phases: cycles.enumerate().map(phase).collect(),
    }
}
