//! Expressions over the layout.

use lds_solver::*;

use crate::build::Build;

#[test]
fn arithmetic_that_goes_wrong_has_no_value() {
    assert_eq!(LateOp::Shl.apply(-3, 4), Some(-48));
    assert_eq!(LateOp::Shr.apply(-48, 4), Some(-3));
    let failing = [
        (LateOp::Add, i64::MAX, 1),
        (LateOp::Div, 1, 0),
        (LateOp::Rem, i64::MIN, -1),
        (LateOp::Shl, 1, 63),
        (LateOp::Shr, 1, 64),
    ];
    assert_eq!(failing.map(|(op, a, b)| op.apply(a, b)), [None; 5]);
}

#[test]
fn expressions_read_the_frames() {
    let frame = |address| Frame { size: 40, addresses: vec![(2, address)], ..Frame::default() };
    let frames = [frame(8), frame(16), frame(8)];
    let mut problem = Problem::default();
    let addresses: Vec<_> = (0..3).map(|kernel| problem.late(Late::Address(2, kernel))).collect();
    let absent = problem.late(Late::Address(1, 0));
    let distinct = problem.late(Late::Distinct(addresses.clone()));
    let sum = problem.late(Late::Fold(LateOp::Add, addresses));
    let is_small = problem.compare(Late::Bytes(1), LateOp::Lt, 64);
    let guarded = problem.late(Late::If(is_small, sum, absent));
    let all = problem.evaluate_all(&frames);
    for (late, expected) in [(absent, None), (distinct, Some(2)), (is_small, Some(1)), (guarded, Some(32))] {
        assert_eq!((problem.evaluate(late, &frames), all[late as usize]), (expected, expected));
    }
}

#[test]
fn deep_expressions_need_no_stack() {
    let mut problem = Problem::default();
    let one = problem.late(Late::Int(1));
    let sum = (0..100_000).fold(one, |sum, _| problem.late(Late::Binary(LateOp::Add, sum, one)));
    assert_eq!(problem.evaluate(sum, &[]), Some(100_001));
}
