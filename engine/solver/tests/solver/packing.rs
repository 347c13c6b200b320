//! One kernel's frame, against the best order and against a compiler's struct layout.

use std::cmp::Reverse;

use fastrand::Rng;
use lds_solver::*;

use crate::build::{Build, gpu, kernel};
use crate::solved;

fn shapes(seed: u64, count: usize) -> Vec<(u64, u64)> {
    let mut rng = Rng::with_seed(seed);
    (0..count).map(|_| (rng.u64(1..300), 1 << [0, 1, 2, 2, 3, 4, 4, 6][rng.u32(..8) as usize])).collect()
}

/// The size that the solver gives a kernel in which every byte counts.
fn packed(shapes: &[(u64, u64)]) -> Frame {
    let mut problem = Problem { kernels: vec![kernel(1 << 30, 1, 1)], ..gpu(1) };
    shapes.iter().for_each(|&(size, align)| _ = problem.forced(size, align, &[0]));
    solved(&problem).frames.remove(0)
}

/// The least end over all orders, subset by subset.
fn best(shapes: &[(u64, u64)]) -> u64 {
    let mut ends = vec![0u64; 1 << shapes.len()];
    for set in 1..ends.len() {
        let members = shapes.iter().enumerate().filter(|(last, _)| set >> last & 1 == 1);
        let end = |(last, &(size, align)): (usize, &(u64, u64))| {
            ends[set ^ (1 << last)].next_multiple_of(align) + size
        };
        ends[set] = members.map(end).min().unwrap();
    }
    ends[ends.len() - 1]
}

/// Always the field that needs the least padding; of those the most aligned, then the largest.
fn struct_layout(shapes: &[(u64, u64)]) -> u64 {
    let (mut left, mut end) = (shapes.to_vec(), 0u64);
    while !left.is_empty() {
        left.sort_by_key(|&(size, align)| (Reverse(end.next_multiple_of(align)), align, size));
        let (size, align) = left.pop().unwrap();
        end = end.next_multiple_of(align) + size;
    }
    end
}

#[test]
fn up_to_twelve_variables_are_packed_best() {
    for seed in 0..240 {
        let shapes = shapes(seed, 1 + seed as usize % 12);
        let frame = packed(&shapes);
        assert_eq!((frame.size, frame.floor), (best(&shapes), frame.size), "seed {seed}");
    }
}

#[test]
fn no_frame_is_larger_than_a_struct() {
    for (seed, count) in [15, 20, 30, 50, 100, 129, 400].into_iter().cycle().take(35).enumerate() {
        let shapes = shapes(seed as u64, count);
        assert!(packed(&shapes).size <= struct_layout(&shapes), "seed {seed}");
    }
}
