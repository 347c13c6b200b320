//! Every valid answer of a tiny problem, by trying each choice with each address.

use std::collections::BTreeSet;

use lds_solver::*;

use crate::check;

/// What tells answers apart.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Answer {
    pub cost: Vec<i128>,
    pub tiers: Vec<usize>,
    pub sizes: Vec<u64>,
    pub has_optional: bool,
}

pub fn answers(problem: &Problem) -> BTreeSet<Answer> {
    let mut found = BTreeSet::new();
    for bits in 0..1u32 << problem.firings.len() {
        let choice: Vec<bool> = (0..problem.firings.len()).map(|firing| bits >> firing & 1 == 1).collect();
        if check::check_choice(problem, &choice).is_ok() {
            let contents = check::contents(problem, &choice);
            let reserved = check::reserved(problem, &choice);
            let options: Vec<_> =
                (0..contents.len()).map(|k| frames(problem, &choice, k, &contents[k], reserved[k])).collect();
            combine(problem, &choice, &options, &mut Vec::new(), &mut found);
        }
    }
    found
}

/// Every frame for kernel `k` that is aligned, within the limit, and free of overlaps that nothing permits.
fn frames(
    problem: &Problem,
    choice: &[bool],
    k: usize,
    variables: &[(VariableId, bool)],
    reserved: Option<u64>,
) -> Vec<Frame> {
    let kernel = &problem.kernels[k];
    let shares: Vec<_> = check::chosen(problem, choice).flat_map(|firing| &firing.shares).collect();
    let mut all = vec![Frame { size: kernel.occupied, reserved, ..Frame::default() }];
    for &(v, at_end) in variables {
        let Variable { size, align, .. } = problem.variables[v as usize];
        let extend = |frame: &Frame, address: u64| {
            let collides = frame.addresses.iter().any(|&(w, other)| {
                let meet =
                    address.max(other) < (address + size).min(other + problem.variables[w as usize].size);
                meet && !shares.iter().any(|share| [(v, w), (w, v)].contains(&(share.0, share.1)))
            });
            (address.is_multiple_of(align) && address + size <= kernel.limit && !collides).then(|| Frame {
                size: frame.size.max(address + size),
                addresses: [&frame.addresses[..], &[(v, address)]].concat(),
                end_align: frame.end_align.max(at_end.then_some(align)),
                ..*frame
            })
        };
        let addresses = || kernel.occupied..=kernel.limit;
        all = all.iter().flat_map(|frame| addresses().filter_map(|address| extend(frame, address))).collect();
    }
    all.retain(|frame| variables.iter().all(|&(v, at_end)| !at_end || frame.address(v) == Some(frame.size)));
    all
}

fn combine(
    problem: &Problem,
    choice: &[bool],
    options: &[Vec<Frame>],
    frames: &mut Vec<Frame>,
    found: &mut BTreeSet<Answer>,
) {
    let is_tied = check::chosen(problem, choice).flat_map(|firing| &firing.placements).all(|placement| {
        let mut addresses =
            placement.kernels.iter().filter_map(|&k| frames.get(k as usize)?.address(placement.variable));
        addresses.next().is_none_or(|first| addresses.all(|address| address == first))
    });
    if !is_tied || check::check_limits(problem, frames).is_err() {
        return;
    }
    if let Some(next) = options.get(frames.len()) {
        for frame in next {
            frames.push(frame.clone());
            combine(problem, choice, options, frames, found);
            frames.pop();
        }
    } else if check::check_layout(problem, choice, frames).is_ok() {
        found.insert(Answer {
            cost: check::cost(problem, choice, frames),
            tiers: check::tiers(problem, frames),
            sizes: frames.iter().map(|frame| frame.size).collect(),
            has_optional: check::chosen(problem, choice).any(|firing| firing.optional),
        });
    }
}
