//! A Bloom filter of a file's words, which says that a name is not in the file without reading it
//! again.

use crate::source::is_word_byte;

pub struct WordFilter(Box<[u64]>);

/// Where a word's bits are in any filter.
#[derive(Clone, Copy)]
pub struct Probe(u64);

impl Probe {
    /// One for each word in a name.
    pub fn all(name: &str) -> Vec<Self> {
        let words =
            name.as_bytes().split(|&byte| !is_word_byte(byte)).filter(|word| !word.is_empty());
        words.map(|word| Self::of(word, 0, word.len())).collect()
    }

    /// From a word's length and its first and last eight bytes.
    fn of(text: &[u8], start: usize, end: usize) -> Self {
        let eight_at = |at: usize| {
            let bytes = text[at..].first_chunk().copied().unwrap_or_else(|| {
                std::array::from_fn(|index| text.get(at + index).copied().unwrap_or(0))
            });
            u64::from_le_bytes(bytes) & u64::MAX >> (8 * (8 - (end - at).min(8)))
        };
        let mixed = eight_at(start)
            ^ eight_at(start.max(end.saturating_sub(8))).rotate_left(29)
            ^ (end - start) as u64;
        let product = u128::from(mixed) * 0x9E37_79B9_7F4A_7C15;
        Self(product as u64 ^ (product >> 64) as u64)
    }

    fn place(self, cells: usize) -> (usize, u64) {
        let bits =
            [0, 6, 12, 18].into_iter().fold(0, |bits, shift| bits | 1 << (self.0 >> shift & 63));
        ((((self.0 >> 32) * cells as u64) >> 32) as usize, bits)
    }
}

/// A bit for each of up to 64 bytes that can be in a word. It has no branches, so that it is
/// vectorised.
fn word_bits(block: &[u8]) -> u64 {
    let mut flags = [0u8; 64];
    for (flag, &byte) in flags.iter_mut().zip(block) {
        let is_letter = (byte | 0x20).wrapping_sub(b'a') < 26;
        *flag =
            u8::from(is_letter | (byte.wrapping_sub(b'0') < 10) | (byte == b'_') | (byte >= 0x80));
    }
    let gather =
        |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |bits, eight| bits << 8 | gather(eight))
}

impl WordFilter {
    pub fn new(text: &[u8]) -> Self {
        // Source has a new word every 50 bytes or so, which leaves it some 20 bits.
        let mut cells = vec![0; text.len() / 160 + 4].into_boxed_slice();
        let mut start = None;
        let mut add = |start, end| {
            let (cell, bits) = Probe::of(text, start, end).place(cells.len());
            cells[cell] |= bits;
        };
        for (index, block) in text.chunks(64).enumerate() {
            let bits = word_bits(block);
            let mut edges = bits ^ (bits << 1 | u64::from(start.is_some()));
            while edges != 0 {
                let at = index * 64 + edges.trailing_zeros() as usize;
                edges &= edges - 1;
                match start.take() {
                    Some(start) => add(start, at),
                    None => start = Some(at),
                }
            }
        }
        start.into_iter().for_each(|start| add(start, text.len()));
        Self(cells)
    }

    pub fn may_hold(&self, name: &[Probe]) -> bool {
        name.iter()
            .map(|probe| probe.place(self.0.len()))
            .all(|(cell, bits)| self.0[cell] & bits == bits)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_word_is_held_wherever_it_stands_and_few_others_are() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut word = |length| (0..length).map(|_| random.alphanumeric()).collect::<String>();
        for count in [1, 7, 300] {
            let words: Vec<_> =
                (0..count).map(|index| word(1 + index % 70) + ["", "é", "_"][index % 3]).collect();
            let filter = WordFilter::new(words.join(" (").as_bytes());
            assert!(words.iter().all(|word| filter.may_hold(&Probe::all(word))));
            assert!((0..1000).filter(|_| filter.may_hold(&Probe::all(&word(9)))).count() < 20);
        }
    }
}
