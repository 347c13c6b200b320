//! Chooses the values of trials. The seed is fixed, so a file always gets the same ones.

use super::left::{Given, Left, Role};
use super::machine::{FLAT, LDS, PRIVATE, Ty, aperture, signed};
use fastrand::Rng;

/// The inputs of one pattern with one typing.
pub struct Inputs<'a> {
    kinds: Vec<(Role, Ty)>,
    /// The numbers that the equality mentions.
    numbers: &'a [i64],
    rng: Rng,
}

impl<'a> Inputs<'a> {
    pub fn new(left: &Left, types: &[Ty], numbers: &'a [i64], seed: u64) -> Self {
        let kinds = left.inputs.iter().map(|input| (input.role, types[input.node])).collect();
        Self { kinds, numbers, rng: Rng::with_seed(seed) }
    }

    /// The number of ways to give all inputs their bits, unless it is over `most`.
    pub fn combinations(&self, most: usize) -> Option<usize> {
        1usize.checked_shl(self.kinds.iter().map(|kind| kind.1.bits()).sum()).filter(|&count| count <= most)
    }

    /// One of those ways.
    pub fn combination(&self, mut number: usize) -> Vec<Given> {
        let mut given = self.zeros();
        for (index, &(_, ty)) in self.kinds.iter().enumerate() {
            self.set(&mut given, index, number as u128);
            number = number.checked_shr(ty.bits()).unwrap_or(0);
        }
        given
    }

    pub fn zeros(&self) -> Vec<Given> {
        let zero = |(identity, &(role, _))| Given {
            bits: 0,
            is_constant: role == Role::Constant,
            identity,
            size: 4,
            align: 1,
        };
        self.kinds.iter().enumerate().map(zero).collect()
    }

    /// The values at which an input is most likely to be wrong.
    pub fn edges(&self, index: usize) -> impl Iterator<Item = u128> + use<'a> {
        let width = self.kinds[index].1.bits();
        let near = |value: u128| [value, value.wrapping_sub(1), value.wrapping_add(1)];
        let own = [0, 1 << (width - 1), width.into()].into_iter().flat_map(near);
        own.chain(self.numbers.iter().flat_map(move |&number| near(number as u128)))
    }

    pub fn random(&mut self) -> Vec<Given> {
        let mut given = self.zeros();
        for index in 0..given.len() {
            let (role, ty) = self.kinds[index];
            given[index].is_constant |=
                role == Role::Value && matches!(ty, Ty::Int(..=64)) && self.rng.u8(..4) == 0;
            if role == Role::Variable {
                given[index].align = 1 << self.rng.u32(..13);
                given[index].size = (self.bits(Ty::Int(32)) % (1 << 16)) as i64;
            }
            let bits = self.bits(ty);
            self.set(&mut given, index, bits);
            let other = self.rng.u32(..=index as u32) as usize;
            match self.rng.u8(..6) {
                0 if self.can_be_one(index, other)
                    && (role != Role::Constant || given[other].is_constant) =>
                {
                    given[index] = given[other];
                }
                1 => {
                    let bits = given[other].bits;
                    let related =
                        [bits, bits, !bits, bits.wrapping_neg(), u128::from(ty.bits()).wrapping_sub(bits)];
                    let bits = self.pick(&related);
                    self.set(&mut given, index, bits);
                }
                _ => {}
            }
        }
        given
    }

    fn can_be_one(&self, a: usize, b: usize) -> bool {
        let ((role_a, ty_a), (role_b, ty_b)) = (self.kinds[a], self.kinds[b]);
        ty_a == ty_b && (role_a == role_b || matches!(role_a, Role::Value | Role::Constant))
    }

    /// Changes one input in a way that may make two numbers equal that were compared and differed.
    pub fn steer(&mut self, given: &mut [Given], compared: &[(i128, i128)]) {
        let index = self.rng.u32(..given.len() as u32) as usize;
        let (a, b) = self.pick(compared);
        let (have, want) = if self.rng.bool() { (a, b) } else { (b, a) };
        let (old, gap) = (signed(given[index].bits, self.kinds[index].1.bits()), want.wrapping_sub(have));
        let scaled = old.checked_mul(want).and_then(|product| product.checked_div(have)).unwrap_or(want);
        let new = self.pick(&[
            old.wrapping_add(gap),
            old.wrapping_add(gap),
            old.wrapping_sub(gap),
            old ^ have ^ want,
            scaled,
            want,
        ]);
        let nudge = self.pick(&[0, 0, 0, 0, 1, -1]);
        if self.kinds[index].0 == Role::Variable && self.rng.bool() {
            let identity = given[index].identity;
            let aliases = given.iter_mut().filter(|other| other.identity == identity);
            aliases.for_each(|alias| alias.size = want.wrapping_add(nudge).clamp(0, 1 << 16) as i64);
        } else {
            self.set(given, index, new.wrapping_add(nudge) as u128);
        }
    }

    /// Sets an input, and those that are the same value of the IR, as near to `bits` as they can be.
    pub fn set(&self, given: &mut [Given], index: usize, bits: u128) {
        let Given { identity, align, .. } = given[index];
        let bits = match self.kinds[identity] {
            (Role::Variable, _) => bits % (1 << 16) / align as u128 * align as u128,
            (Role::Function, ty) => ty.wrap(bits & !3).max(4),
            (_, ty) => ty.wrap(bits),
        };
        given.iter_mut().filter(|other| other.identity == identity).for_each(|other| other.bits = bits);
    }

    fn bits(&mut self, ty: Ty) -> u128 {
        let width = ty.bits();
        match ty {
            Ty::Pointer(FLAT) if self.rng.bool() => {
                return aperture(self.pick(&[LDS, PRIVATE])).unwrap_or(0) + self.bits(Ty::Int(32));
            }
            Ty::Vector { lanes, width } => {
                return (0..lanes).fold(0, |all, _| all << width | self.bits(Ty::Int(width)));
            }
            _ => {}
        }
        let power = 1u128 << self.rng.u32(..width);
        ty.wrap(match self.rng.u8(..10) {
            0 | 1 if !self.numbers.is_empty() => self.pick(self.numbers) as u128,
            0..=2 => self.pick(&[0, 1, 2, u128::MAX, 1 << (width - 1), (1 << (width - 1)) - 1]),
            3 | 4 => self.rng.u32(..=width).into(),
            5 => power,
            6 => self.pick(&[power - 1, power - 1, power + 1, power.wrapping_neg()]),
            7 => self.rng.u128(..power),
            _ => self.rng.u128(..),
        })
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.u32(..choices.len() as u32) as usize]
    }
}
