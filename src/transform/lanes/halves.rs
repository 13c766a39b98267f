//! A 256-bit register is two halves, and few permutations across them are quick. So a network
//! moves whole halves in one step, first or last, and all else within them.

use indexmap::IndexSet;

use super::Lanes;
use super::route::{Place, Request};
use crate::ir::*;

/// The places of a low half, and those of a high one.
type Halves = [Vec<Place>; 2];

impl Lanes<'_> {
    /// None unless the halves of the requests have the same patterns.
    pub(super) fn by_halves(&mut self, requests: &[Request], ty: Type) -> Option<Vec<Value>> {
        let half = self.count() / 2;
        if self.count() as u64 * ty.bytes() != 32 {
            return None;
        }
        let split = |request: &Request| {
            let mut low = request.iter().copied().collect::<Option<Vec<_>>>()?;
            let high = low.split_off(half);
            Some([low, high])
        };
        let requests = requests.iter().map(split).collect::<Option<Vec<_>>>()?;
        self.pairing_sources(&requests).or_else(|| self.pairing_results(&requests))
    }

    /// First joins the halves that a request's low and high lanes draw on.
    fn pairing_sources(&mut self, requests: &[Halves]) -> Option<Vec<Value>> {
        let half = (self.count() / 2) as u8;
        let start = |(value, lane): Place| (value, lane / half * half);
        let partners = || requests.iter().flat_map(|[low, high]| low.iter().zip(high));
        let pairs: IndexSet<_> = partners().map(|(&a, &b)| [start(a), start(b)]).collect();
        let starts: IndexSet<_> = pairs.iter().flatten().collect();
        if starts.len() < 2 * pairs.len() || partners().any(|(a, b)| a.1 % half != b.1 % half) {
            return None;
        }
        let joined = Vec::from_iter(pairs.iter().map(|&pair| self.join(pair)));
        let within = requests.iter().map(|[low, high]| {
            let place = |(&a, &b): (&Place, &Place)| {
                let pair = pairs.get_index_of(&[start(a), start(b)]).expect("it was listed");
                (joined[pair], a.1 % half)
            };
            in_both_halves(&Vec::from_iter(low.iter().zip(high).map(place)))
        });
        Some(self.through_network(within.collect(), 2))
    }

    /// Makes like halves of two results in one value, and parts them last.
    fn pairing_results(&mut self, requests: &[Halves]) -> Option<Vec<Value>> {
        let half = (self.count() / 2) as u8;
        let mut patterns = IndexSet::<Vec<Place>>::new();
        let mut wanted = Vec::new();
        for places in requests.iter().flatten() {
            let start = places[0].1 / half * half;
            let within = |&(value, lane): &Place| {
                lane.checked_sub(start).filter(|&lane| lane < half).map(|lane| (value, lane))
            };
            let pattern = places.iter().map(within).collect::<Option<_>>()?;
            wanted.push((patterns.insert_full(pattern).0, start));
        }
        if patterns.len() > requests.len() {
            return None;
        }
        let made = self.through_network(patterns.iter().map(|of| in_both_halves(of)).collect(), 2);
        let place = |(pattern, start): (usize, u8)| (made[pattern], start);
        Some(wanted.chunks(2).map(|of| self.join([place(of[0]), place(of[1])])).collect())
    }

    /// The two halves that start at these places.
    fn join(&mut self, starts: [Place; 2]) -> Value {
        let half = (self.count() / 2) as u8;
        let lanes = |(value, start): Place| (start..start + half).map(move |at| Some((value, at)));
        self.directly(&starts.into_iter().flat_map(lanes).collect())
    }
}

/// The request that treats the high halves as `low` does the low ones.
fn in_both_halves(low: &[Place]) -> Request {
    let high = low.iter().map(|&(value, lane)| (value, lane + low.len() as u8));
    low.iter().copied().chain(high).map(Some).collect()
}
