//! The items of a fused launch, and which of them stand for the items of each of its parts.

use super::proof::Facts;
use crate::ir::*;

#[derive(Clone, PartialEq)]
pub struct Frame {
    pub range: Vec<Value>,
    pub group: Option<Vec<u32>>,
    pub whole_groups: bool,
}

/// One frame for two launches.
pub struct Union {
    pub frame: Frame,
    /// For each launch, whether the frame may have more items than it.
    pub has_spare_items: [bool; 2],
    /// The launch, if any, whose items are dealt out to those of the frame in row-major order.
    /// Otherwise an item has the same indices in the frame as in its launch.
    pub guest: Option<usize>,
}

impl Frame {
    pub fn of(launch: &Launch) -> Frame {
        Frame {
            range: launch.range.clone(),
            group: launch.group.clone(),
            whole_groups: launch.whole_groups && launch.group.is_some(),
        }
    }

    pub fn launch(self, name: String, body: Block) -> Launch {
        Launch { name, range: self.range, group: self.group, whole_groups: self.whole_groups, body }
    }
}

/// The frame that holds both ranges at its origin, unless it could be far larger than either.
pub fn align(function: &mut Function, facts: &mut Facts, frames: [&Frame; 2]) -> Option<Union> {
    let [a, b] = frames;
    if a.range.len() != b.range.len() {
        return None;
    }
    let mut covers = |outer: &Frame, inner: &Frame| {
        let mut sizes = outer.range.iter().zip(&inner.range);
        sizes.all(|(&outer, &inner)| {
            facts.equal(function, outer, inner) || facts.ordered(function, inner, outer, 0)
        })
    };
    let has_spare_items = [!covers(a, b), !covers(b, a)];
    let (range, whole_groups) = match has_spare_items {
        [false, false] => (a.range.clone(), a.whole_groups || b.whole_groups),
        [false, true] => (a.range.clone(), a.whole_groups),
        [true, false] => (b.range.clone(), b.whole_groups),
        [true, true] => {
            let mut differs = |&axis: &usize| !facts.equal(function, a.range[axis], b.range[axis]);
            let [axis] = (0..a.range.len()).filter(&mut differs).collect::<Vec<_>>()[..] else {
                return None;
            };
            let mut range = a.range.clone();
            range[axis] = function.binary(BinaryOp::Max, a.range[axis], b.range[axis]);
            (range, a.whole_groups && b.whole_groups)
        }
    };
    let frame = Frame { range, group: a.group.clone().or(b.group.clone()), whole_groups };
    Some(Union { frame, has_spare_items, guest: None })
}

/// The frame of the launch with groups, or else of the higher rank, with rows added for as many
/// items as the other has.
pub fn flatten(function: &mut Function, facts: &mut Facts, frames: [&Frame; 2]) -> Option<Union> {
    let [first, second] = frames.map(|frame| (frame.group.is_some(), frame.range.len()));
    let guest = usize::from(first >= second);
    let (host, visitor) = (frames[1 - guest], frames[guest]);
    if visitor.group.is_some() || first.1.max(second.1) == 1 {
        return None;
    }
    let [room, items] = [host, visitor].map(|frame| function.product(&frame.range));
    let mut union = Union { frame: host.clone(), has_spare_items: [false; 2], guest: Some(guest) };
    if facts.equal(function, room, items) {
        return Some(union);
    }
    union.has_spare_items[guest] = true;
    if !facts.ordered(function, items, room, 0) {
        // The dimensions of an empty range may be anything, so rows of one item take their place.
        let (zero, one) = (function.int(0), function.int(1));
        let is_empty = function.compare(CompareOp::Eq, room, zero);
        let row: Vec<_> =
            host.range[1..].iter().map(|&size| function.select(is_empty, one, size)).collect();
        let row_items = function.product(&row);
        let own_rows = function.select(is_empty, zero, host.range[0]);
        let guest_rows = function.ceil_div(items, row_items);
        let rows = function.binary(BinaryOp::Max, own_rows, guest_rows);
        union.frame = Frame {
            range: [&[rows], &row[..]].concat(),
            group: host.group.clone(),
            whole_groups: false,
        };
        union.has_spare_items = [true; 2];
    }
    Some(union)
}

/// `body`, written for the items of `range`, as the body for those of `frame`, in row-major order.
pub fn deal_out(
    function: &mut Function,
    body: &Block,
    range: &[Value],
    frame: &Frame,
    has_spare_items: bool,
) -> Block {
    let indices = global_indices(function, frame.range.len());
    let position = function.row_major(&indices, &frame.range);
    let mut copier = Copier::default();
    let own = global_indices(function, range.len());
    copier.replace_all(&own, &unravel(function, position, range));
    let body = copier.block(function, body);
    let items = function.product(range);
    let is_inside = if has_spare_items {
        function.compare(CompareOp::Lt, position, items)
    } else {
        function.bool(true)
    };
    only_if(function, is_inside, body)
}

/// Whether an item of `frame` is in the range of `part`. Groups agree on that if its are whole.
pub fn is_inside(function: &mut Function, part: &Frame, frame: &[Value]) -> Value {
    let mut inside = function.bool(true);
    for (axis, (&size, &room)) in (0..).zip(part.range.iter().zip(frame)) {
        if size != room {
            let index = match &part.group {
                Some(group) if part.whole_groups => group_start(function, axis, group),
                _ => function.leaf(Leaf::GlobalIndex(axis)),
            };
            let below = function.compare(CompareOp::Lt, index, size);
            inside = function.and(inside, below);
        }
    }
    inside
}

/// The global index of the group's first item.
pub fn group_start(function: &mut Function, axis: u8, group: &[u32]) -> Value {
    let index = function.leaf(Leaf::GroupIndex(axis));
    function.binary_int(BinaryOp::Mul, index, group[usize::from(axis)].into())
}

pub fn only_if(function: &mut Function, condition: Value, then: Block) -> Block {
    if function.is_true(condition) {
        return then;
    }
    let branch = If { condition, then, otherwise: Block::default(), versioned: false };
    Block::of(vec![function.stmt(Op::If(branch), &[])])
}

pub fn global_indices(function: &mut Function, rank: usize) -> Vec<Value> {
    (0..rank as u8).map(|axis| function.leaf(Leaf::GlobalIndex(axis))).collect()
}

/// The inverse of [`Function::row_major`].
pub fn unravel(function: &mut Function, mut position: Value, shape: &[Value]) -> Vec<Value> {
    let mut indices = Vec::new();
    for &size in shape[1..].iter().rev() {
        // Not a `Rem`: in this form, putting the indices together again evidently gives `position`.
        let outer = function.binary(BinaryOp::Div, position, size);
        let start = function.binary(BinaryOp::Mul, outer, size);
        indices.push(function.binary(BinaryOp::Sub, position, start));
        position = outer;
    }
    indices.push(position);
    indices.reverse();
    indices
}
