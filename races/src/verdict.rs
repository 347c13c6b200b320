//! Puts the runs of a kernel together: which faults count, and whether the check is complete.

use crate::cure;
use crate::describe::{self, Describer};
use crate::fault::{Detail, Fault};
use crate::launches::Launches;
use crate::report::{Coverage, Kernel, Kind, Status};
use crate::trial::{Bench, Trial};
use itertools::Itertools;
use lds_verify::OptionsError;
use lds_verify::observe::{Cause, Scope};

pub fn check(bench: &Bench) -> Result<Kernel, OptionsError> {
    let name = bench.kernel().to_owned();
    let scope =
        Scope::of(&bench.code.program, &name).ok_or_else(|| OptionsError::UnknownKernel(name.clone()))?;
    if !bench.has_lds(&scope) && !scope.has_barrier {
        return Ok(Kernel::empty(name, Status::NoLds));
    }
    let launches = Launches::run(bench, scope)?;
    let kernel = Kernel::empty(name, Status::Clean);
    let mut verdict =
        Verdict { bench, launches: &launches, kernel, known: Vec::new(), dismissed: Vec::new() };
    let counted = verdict.sort_out();
    counted.iter().for_each(|trial| verdict.add(trial));
    Ok(verdict.finish(&counted))
}

struct Verdict<'a> {
    bench: &'a Bench<'a>,
    launches: &'a Launches<'a>,
    kernel: Kernel,
    /// The faults behind the findings, and those that are none, each with its note.
    known: Vec<Fault>,
    dismissed: Vec<(Fault, String)>,
}

impl<'a> Verdict<'a> {
    fn describer(&self, trial: &'a Trial) -> Describer<'a> {
        Describer { bench: self.bench, trial, launch: describe::launch(self.launches, trial) }
    }

    /// The trials that count: not those that only go astray because of what was assumed.
    fn sort_out(&mut self) -> Vec<&'a Trial> {
        let is_astray = |trial: &Trial| {
            trial
                .faults
                .iter()
                .any(|fault| fault.kind() == Kind::OutOfBounds && self.launches.is_refuted(fault))
        };
        let (astray, counted): (Vec<_>, Vec<_>) =
            self.launches.kept.iter().partition(|trial| is_astray(trial));
        for trial in self.launches.replaced.iter().chain(astray) {
            trial.faults.iter().take(1).for_each(|fault| self.doubt(trial, fault));
        }
        counted
    }

    fn doubt(&mut self, trial: &'a Trial, fault: &Fault) {
        let describer = self.describer(trial);
        let (message, launch) = (describer.message(fault), &describer.launch);
        let note =
            format!("it {message} on an assumed launch ({launch}), but not on another: give its real launch");
        self.dismissed.push((fault.clone(), note));
    }

    fn add(&mut self, trial: &'a Trial) {
        let is_known = |fault: &Fault| {
            self.bench.options.ignored.contains(&fault.kind())
                || self.known.iter().any(|it| it.is_like(fault))
        };
        let [races, harmless] = self.bench.races(trial, is_known);
        let (refuted, faults): (Vec<_>, Vec<_>) = trial
            .faults
            .iter()
            .filter(|fault| !is_known(fault))
            .cloned()
            .partition(|fault| self.launches.is_refuted(fault));
        refuted.iter().for_each(|fault| self.doubt(trial, fault));

        let describer = self.describer(trial);
        let clash =
            |fault: &Fault| if let Detail::Race { clash, .. } = fault.detail { Some(clash) } else { None };
        let cures = cure::cures(self.bench, trial, &races.iter().filter_map(clash).collect_vec());
        for (fault, cure) in races.into_iter().zip(cures).chain(faults.into_iter().map(|fault| (fault, None)))
        {
            if !self.known.iter().any(|it| it.is_same_race(&fault)) {
                self.kernel.findings.push(describer.finding(&fault, cure));
            }
            self.known.push(fault);
        }
        for fault in harmless {
            let note = format!(
                "it {}, but discards what it reads; --unused-reads shows that",
                describer.message(&fault)
            );
            self.dismissed.push((fault, note));
        }
        self.kernel.launches.push(describer.launch);
    }

    fn finish(mut self, counted: &[&'a Trial]) -> Kernel {
        let ran = counted.iter().flat_map(|trial| &trial.accesses).unique().collect_vec();
        let total = ran.iter().copied().chain(&self.launches.scope.lds_accesses).unique().count();
        self.kernel.lds_accesses = Coverage { ran: ran.len(), total };

        let dismissed = self.dismissed.iter().filter(|(fault, _)| {
            !self.bench.options.ignored.contains(&fault.kind())
                && !self.known.iter().any(|it| it.is_like(fault))
        });
        let topic =
            |(fault, _): &&(Fault, String)| (fault.kind(), fault.spot.as_ref().map(|it| it.variable.clone()));
        self.kernel.notes.extend(dismissed.unique_by(topic).map(|(_, note)| note.clone()));
        let is_one_wave = counted.iter().all(|trial| trial.items() as usize <= trial.wave_size);
        if is_one_wave && !self.bench.options.lanes {
            self.kernel
                .notes
                .push("the group is one wave; --lanes checks its lanes against each other".into());
        }

        // Other arguments may well trap or take long, but code that the interpreter lacks stays unchecked.
        let lacking = counted.iter().find(|trial| trial.stopped_by(&Cause::Unsupported));
        if lacking.is_some() || !counted.iter().any(|trial| self.launches.is_complete(trial)) {
            let stop = lacking.into_iter().chain(counted).find_map(|trial| self.describer(trial).stop());
            self.kernel.reason = stop.or(Some("no LDS access ran: check its launch and arguments".into()));
        }
        self.kernel.status = match self.kernel.reason {
            _ if !self.kernel.findings.is_empty() => Status::Faulty,
            Some(_) => Status::NotChecked,
            None => Status::Clean,
        };
        self.kernel
    }
}
