//! The accesses to each word that a later access may still race with.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::observe::{AccessKind, Site};

const WORDS_PER_PAGE: u64 = 64;

/// One lane's access to some bytes of a word.
#[derive(Clone, Copy)]
pub struct Touch {
    pub site: Site,
    pub time: u32,
    /// The time of the first access that this one only repeats.
    pub since: u32,
    /// The word's defined bytes as they were read or written, and zeros for the others.
    pub value: u32,
    /// The bits of the word that were accessed, and those of them that are undefined.
    pub mask: u32,
    pub undefined: u32,
    /// How many accesses its wave had made before.
    pub number: u32,
    pub item: u16,
    /// Its entry in a clock.
    pub thread: u8,
    pub kind: AccessKind,
    pub is_atomic: bool,
    /// Whether a later write has put another value there.
    pub is_outdated: bool,
}

impl Touch {
    fn has_value_of(&self, other: &Touch) -> bool {
        ((self.value ^ other.value) | (self.undefined ^ other.undefined)) & self.mask & other.mask == 0
    }

    pub fn is_before(&self, clock: &[u32]) -> bool {
        self.time <= clock[usize::from(self.thread)]
    }

    fn is_like(&self, other: &Touch) -> bool {
        (self.thread, self.kind, self.mask, self.is_atomic)
            == (other.thread, other.kind, other.mask, other.is_atomic)
    }
}

#[derive(Clone, Default)]
pub struct Word(SmallVec<[Touch; 2]>);

impl Word {
    /// Reports the earlier accesses that `new` races with, and remembers it. `now` is its wave's clock.
    #[inline]
    pub fn add(
        &mut self,
        new: Touch,
        now: &[u32],
        settled: &[u32],
        spares_same: bool,
        mut race: impl FnMut(&Touch),
    ) {
        let is_ordered = |old: &Touch| old.thread == new.thread || old.is_before(now);
        for old in &self.0 {
            let conflicts = (new.kind.writes() || old.kind.writes()) && old.mask & new.mask != 0;
            let is_safe = || is_ordered(old) || (old.is_atomic && new.is_atomic);
            if conflicts && !is_safe() && !(spares_same && self.is_harmless(old, &new, is_ordered)) {
                race(old);
            }
        }
        if new.kind.writes() {
            self.0.iter_mut().for_each(|old| old.is_outdated |= !old.has_value_of(&new));
            self.0.retain(|old| !old.is_before(settled) || (old.kind.writes() && !old.is_outdated));
        }
        self.remember(new);
    }

    /// Whether the order of two accesses cannot matter, as they have one value that was there anyway.
    fn is_harmless(&self, old: &Touch, new: &Touch, is_ordered: impl Fn(&Touch) -> bool) -> bool {
        let is_source = |write: &&Touch| {
            write.kind.writes() && !write.is_outdated && is_ordered(&Touch { time: write.since, ..**write })
        };
        let known = || self.0.iter().filter(is_source).fold(0, |mask, write| mask | write.mask);
        // An undefined value may be another each time, which only a read can tell.
        let is_certain = old.kind.writes() && new.kind.writes() || new.undefined & old.mask == 0;
        ![old.kind, new.kind].contains(&AccessKind::Update)
            && old.has_value_of(new)
            && is_certain
            && (new.kind.writes() || old.mask & new.mask & !known() == 0)
    }

    /// Of a wave's like accesses it keeps the latest two with different values: any write differs from one.
    fn remember(&mut self, new: Touch) {
        let mut like = (0..self.0.len()).filter(|&index| self.0[index].is_like(&new));
        let is_repeated = |index: usize| self.0[index].has_value_of(&new);
        match (like.next(), like.next()) {
            (Some(latest), None) | (_, Some(latest)) if is_repeated(latest) => {
                let old = &mut self.0[latest];
                *old = Touch { since: if old.is_outdated { new.since } else { old.since }, ..new };
            }
            (Some(earlier), Some(latest)) => {
                self.0[earlier] = self.0[latest];
                self.0[latest] = new;
            }
            _ => self.0.push(new),
        }
    }
}

#[derive(Default)]
pub struct History {
    pages: FxHashMap<u64, usize>,
    last_page: Option<(u64, usize)>,
    words: Vec<Word>,
}

impl History {
    /// The word with this number.
    #[inline]
    pub fn word(&mut self, number: u64) -> &mut Word {
        let page = number / WORDS_PER_PAGE;
        let start = match self.last_page {
            Some((last, start)) if last == page => start,
            _ => *self.pages.entry(page).or_insert_with(|| {
                let start = self.words.len();
                self.words.resize_with(start + WORDS_PER_PAGE as usize, Word::default);
                start
            }),
        };
        self.last_page = Some((page, start));
        &mut self.words[start + (number % WORDS_PER_PAGE) as usize]
    }
}
