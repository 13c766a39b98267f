//! What a value is for each item of the group, as far as that is known.

use std::ops::BitOr;
use std::rc::Rc;

use crate::ir::{Const, Function, Node, Value, eval};

/// Which of the samples a value was computed from.
#[derive(Clone, Copy, Default)]
pub struct Taint {
    /// An extent or a scalar parameter.
    pub argument: bool,
    /// The position of the group in the range.
    pub position: bool,
    /// The contents of an array.
    pub data: bool,
}

impl BitOr for Taint {
    type Output = Taint;

    fn bitor(self, other: Taint) -> Taint {
        Taint {
            argument: self.argument || other.argument,
            position: self.position || other.position,
            data: self.data || other.data,
        }
    }
}

#[derive(Clone, Default)]
pub struct Column {
    /// For the items, unless they all have `shared`.
    each: Option<Rc<[Option<Const>]>>,
    shared: Option<Const>,
    pub taint: Taint,
}

impl Column {
    pub fn same(constant: Const, taint: Taint) -> Column {
        Column { each: None, shared: Some(constant), taint }
    }

    pub fn from_fn(items: usize, taint: Taint, of: impl FnMut(usize) -> Option<Const>) -> Column {
        let each: Rc<[_]> = (0..items).map(of).collect();
        if each.iter().all(|value| *value == each[0]) {
            Column { each: None, shared: each[0], taint }
        } else {
            Column { each: Some(each), shared: None, taint }
        }
    }

    pub fn get(&self, item: usize) -> Option<Const> {
        self.each.as_ref().map_or(self.shared, |each| each[item])
    }

    pub fn is_same(&self) -> bool {
        self.each.is_none()
    }

    pub fn is_unknown(&self) -> bool {
        self.is_same() && self.shared.is_none()
    }

    /// Unknown if it hangs on the contents of arrays, about which the caller may know more.
    pub fn without_data(self) -> Column {
        if self.taint.data { Column::default() } else { self }
    }

    /// Unknown if it hangs on any sample but the group's position.
    pub fn without_samples(self) -> Column {
        if self.taint.argument { Column::default() } else { self.without_data() }
    }

    /// `other` for the `chosen` items, and `self` for the rest.
    pub fn overlaid(&self, other: &Column, chosen: &[usize], items: usize) -> Column {
        if chosen.len() == items {
            return other.clone();
        } else if chosen.is_empty() || self.is_unknown() && other.is_unknown() {
            return self.clone();
        }
        let mut chosen = chosen.iter().peekable();
        Column::from_fn(items, self.taint | other.taint, |item| {
            if chosen.next_if_eq(&&item).is_some() { other.get(item) } else { self.get(item) }
        })
    }
}

#[derive(Clone, Default)]
struct Slot {
    column: Column,
    /// The rounds in which it was last computed, and last found to be current.
    computed: u32,
    confirmed: u32,
}

/// The columns of a function's values. A pure one is computed when it is asked for, and again only
/// after one of its operands has changed.
pub struct Columns<'a> {
    function: &'a Function,
    slots: Vec<Slot>,
    pub items: usize,
    /// Counts the rounds of all loops: within one, no value is bound twice.
    pub round: u32,
    /// How many operations on single items have been done.
    pub work: usize,
}

impl<'a> Columns<'a> {
    pub fn new(function: &'a Function) -> Self {
        let slots = vec![Slot::default(); function.value_count()];
        Columns { function, slots, items: 1, round: 1, work: 0 }
    }

    pub fn bind(&mut self, value: Value, column: Column) {
        self.slots[value.index()] = Slot { column, computed: self.round, confirmed: self.round };
    }

    pub fn bind_all(&mut self, values: &[Value], columns: &[Column]) {
        for (position, &value) in values.iter().enumerate() {
            self.bind(value, columns.get(position).cloned().unwrap_or_default());
        }
    }

    pub fn get(&mut self, value: Value) -> Column {
        self.refresh(value);
        self.slots[value.index()].column.clone()
    }

    pub fn get_all(&mut self, values: &[Value]) -> Vec<Column> {
        values.iter().map(|&value| self.get(value)).collect()
    }

    /// Returns the round in which the value last changed.
    fn refresh(&mut self, value: Value) -> u32 {
        let node = self.function.node(value);
        let Slot { computed, confirmed, .. } = self.slots[value.index()];
        if confirmed == self.round || matches!(node, Node::Bound | Node::Leaf(_)) {
            return computed;
        }
        self.work += 1;
        let newest = node.operands().map(|operand| self.refresh(operand)).max().unwrap_or(0);
        if computed == 0 || newest > computed {
            let column = self.compute(node, value);
            self.bind(value, column);
        }
        self.slots[value.index()].confirmed = self.round;
        self.slots[value.index()].computed
    }

    fn compute(&mut self, node: Node, value: Value) -> Column {
        let column = |operand: Value| &self.slots[operand.index()].column;
        if !matches!(node, Node::Select(..)) && node.operands().any(|it| column(it).is_unknown()) {
            return Column::default();
        }
        let mut taint = node.operands().fold(Taint::default(), |all, it| all | column(it).taint);
        // A guard such as `row < rows` says where the group lies, and some group lies there.
        taint.argument &= !(taint.position && matches!(node, Node::Compare(..)));
        let items = if node.operands().all(|it| column(it).is_same()) { 1 } else { self.items };
        self.work += items;
        let ty = self.function.ty(value);
        Column::from_fn(items, taint, |item| eval::fold(node, ty, |it| column(it).get(item)))
    }
}
