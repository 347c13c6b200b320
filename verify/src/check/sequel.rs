//! Checks internal variables whose bytes cannot be compared, through what later launches make of them.

use super::judge::{Judgement, Trial};
use super::launches::STYLES;
use super::outputs::hidden_variables;
use super::reach::Reach;
use crate::run::{Memory, Spare};

/// At most this many kernels are launched after the one that is checked.
const MAX_SEQUELS: usize = 4;

impl Trial<'_> {
    /// `after` is what AFTER left in memory.
    pub(super) fn judge_sequels(&self, after: &Memory, spare: &mut Spare) -> Option<Judgement> {
        let hidden = hidden_variables(&self.before.memory, after);
        (!hidden.is_empty() && self.earlier.is_none()).then_some(())?;
        let program = self.pair.before.program;
        let is_concerned = |&id: &usize| {
            let variables = Reach::of(program, id).variables;
            hidden.iter().any(|variable| variables.contains(variable))
        };
        let others = program.kernels().map(|(id, ..)| id).filter(|&id| id != self.pair.before.kernel);
        let kernels = [self.pair.before.kernel].into_iter().chain(others.filter(is_concerned));
        kernels.take(MAX_SEQUELS).find_map(|id| {
            let judgement = self.pair.modules.with_pair(id, Vec::new(), |pair| {
                pair.lost_launch().is_none().then_some(())?;
                let smallest =
                    pair.before.kernel().required_group.unwrap_or([pair.before.kernel().group_range.0, 1, 1]);
                let launch = if id == self.pair.before.kernel {
                    self.launch.clone()
                } else {
                    pair.launch(STYLES[0], smallest)
                };
                let mut trial =
                    Trial::new(pair, &launch, self.setup, Some([&self.before.memory, after]), spare)?;
                Some(trial.judge(spare, None))
            });
            let Judgement::Differs(reason, fault) = judgement?? else { return None };
            Some(Judgement::Differs(
                format!("in a later launch of @{}, {reason}", program.functions[id].name),
                fault,
            ))
        })
    }
}
