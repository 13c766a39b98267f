//! Builds values whose lanes come from the lanes of other values.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::Lanes;
use super::permute::complete;
use crate::ir::*;

/// A lane of a value.
pub type Place = (Value, u8);

/// Where each lane of a wanted value is now, if it matters.
pub type Request = Vec<Option<Place>>;

fn sources<'a>(requests: impl IntoIterator<Item = &'a Request>) -> IndexSet<Value> {
    requests.into_iter().flatten().flatten().map(|place| place.0).collect()
}

impl Lanes<'_> {
    /// The values asked for, of type `ty`. Requests with the same sources share their work.
    pub fn gather(&mut self, requests: &[Request], ty: Type) -> Vec<Value> {
        let mut families = indexmap::IndexMap::<Vec<Value>, Vec<usize>>::new();
        for (position, request) in requests.iter().enumerate() {
            let mut sources = Vec::from_iter(sources([request]));
            sources.sort();
            families.entry(sources).or_default().push(position);
        }
        let mut results = vec![self.function.zero(ty); requests.len()];
        for (sources, members) in families.into_iter().filter(|family| !family.0.is_empty()) {
            let family: Vec<_> = members.iter().map(|&member| requests[member].clone()).collect();
            let values = match self.lockstep && sources.len() > 2 {
                true => {
                    self.by_halves(&family, ty).unwrap_or_else(|| self.through_network(family, 1))
                }
                false => family.iter().map(|request| self.directly(request)).collect(),
            };
            members.into_iter().zip(values).for_each(|(member, value)| results[member] = value);
        }
        results
    }

    /// Halves the sources by merging pairs while what is needed of each pair fits in one value,
    /// and halves the requests when it does not. A transposition so takes `n log n` steps. Values
    /// keep to their own of the `parts` of a vector.
    pub(super) fn through_network(
        &mut self,
        mut requests: Vec<Request>,
        parts: usize,
    ) -> Vec<Value> {
        let width = self.count() / parts;
        let sources = Vec::from_iter(sources(&requests));
        if sources.len() <= 2 {
            return requests.iter().map(|request| self.directly(request)).collect();
        }
        let needed_of = |pair: &[Value]| {
            let mut places: Vec<_> = requests
                .iter()
                .flatten()
                .flatten()
                .filter(|place| pair.contains(&place.0))
                .copied()
                .collect();
            places.sort_by_key(|place| (place.0 != pair[0], place.1));
            places.dedup();
            let of_part = |part| places.iter().filter(move |of| usize::from(of.1) / width == part);
            Vec::from_iter((0..parts).map(|part| Vec::from_iter(of_part(part).copied())))
        };
        let pairs: Vec<_> = sources.chunks_exact(2).map(needed_of).collect();
        if pairs.iter().flatten().any(|places| places.len() > width) {
            let later = requests.split_off(requests.len() / 2);
            return [requests, later].map(|some| self.through_network(some, parts)).concat();
        }
        let mut moved = FxHashMap::default();
        for places in pairs {
            let place = |lane: usize| places[lane / width].get(lane % width).copied();
            let request: Request = (0..self.count()).map(place).collect();
            let merged = self.directly(&request);
            moved.extend((0..).zip(request).filter_map(|(lane, of)| Some((of?, (merged, lane)))));
        }
        requests
            .iter_mut()
            .flatten()
            .flatten()
            .for_each(|place| *place = *moved.get(place).unwrap_or(place));
        self.through_network(requests, parts)
    }

    pub(super) fn directly(&mut self, request: &Request) -> Value {
        let sources = Vec::from_iter(sources([request]));
        let stays =
            |lanes: &Self, lane: u8, place: Place| place.1 == lane || !lanes.varies(place.0);
        let is_blend = (0..)
            .zip(request)
            .all(|(lane, place)| place.is_none_or(|place| stays(self, lane, place)));
        if let (&[a, b], true, false) = (&sources[..], self.lockstep, is_blend) {
            let count = self.count() as u8;
            let wanted: Vec<_> = request
                .iter()
                .map(|place| place.map(|(of, lane)| lane + count * u8::from(of == b)))
                .collect();
            let pattern = self.function.add_pattern(complete(&wanted, 2));
            self.moves += 1;
            return self.function.intern(Node::Permute(a, b, pattern), self.function.ty(a));
        }
        if !is_blend
            && sources.len() > 1
            && let Some(senders) = self.senders(request)
        {
            let merged = self.directly(&senders);
            return self.directly(
                &request.iter().map(|place| place.map(|place| (merged, place.1))).collect(),
            );
        }
        let mut blended = None;
        for source in sources {
            let wanted: Vec<_> = request
                .iter()
                .map(|place| place.filter(|place| place.0 == source).map(|place| place.1))
                .collect();
            let moved = self.permute(source, &complete(&wanted, 1));
            let taken = self.mask(&wanted.iter().map(Option::is_some).collect::<Vec<_>>());
            blended =
                Some(blended.map_or(moved, |earlier| self.function.select(taken, moved, earlier)));
        }
        blended.expect("a request has a source")
    }

    /// What each lane must send, if no lane must send two values and all sources vary.
    fn senders(&self, request: &Request) -> Option<Request> {
        let mut senders = vec![None; self.count()];
        let can_send = |&place: &Place| {
            self.varies(place.0) && *senders[usize::from(place.1)].get_or_insert(place) == place
        };
        request.iter().flatten().all(can_send).then_some(senders)
    }
}
