//! Whatever is proved about random index expressions must hold when they are computed.

use std::collections::HashMap;

use super::{Columns, Facts, Owner, touches};
use crate::ir::*;
use crate::source::Span;

const GROUP: i64 = 4;

fn expression(function: &mut Function, random: &mut fastrand::Rng, n: Value, depth: u32) -> Value {
    use BinaryOp::*;
    if depth == 0 || random.u8(0..5) == 0 {
        return match random.u8(0..8) {
            0..3 => function.leaf(Leaf::GlobalIndex(0)),
            3 => function.leaf(Leaf::GroupIndex(0)),
            4 => function.leaf(Leaf::LocalIndex(0)),
            5 => n,
            _ => function.int(random.choice([-4, -1, 1, 2, 3, 4, 8, 62, 1 << 62]).unwrap()),
        };
    }
    let a = expression(function, random, n, depth - 1);
    let b = match random.choice([0, 0, 0, 1, 2, 3, 4, 15, -1]).unwrap() {
        0 => expression(function, random, n, depth - 1),
        -1 => n,
        constant => function.int(constant),
    };
    match random
        .choice([Add, Add, Sub, Mul, Div, Rem, And, Or, Xor, Shl, Shr, Min, Max, MulHi])
        .unwrap()
    {
        MulHi => {
            let narrow =
                function.convert(a, random.choice([Type::I8, Type::U8, Type::U64]).unwrap());
            let scaled = function.binary_int(Mul, narrow, random.choice([1, 64]).unwrap());
            function.convert(scaled, Type::I64)
        }
        op => function.binary(op, a, b),
    }
}

/// The cell that each item of a range of `items` touches, if its condition holds.
fn cells(
    function: &mut Function,
    n: Value,
    items: i64,
    [index, condition]: [Value; 2],
) -> Vec<(i64, i128)> {
    let cell = |item: i64| {
        let mut constants = Copier::default();
        constants.replace(n, function.int(items));
        for (leaf, value) in [
            (Leaf::GlobalIndex(0), item),
            (Leaf::GroupIndex(0), item / GROUP),
            (Leaf::LocalIndex(0), item % GROUP),
        ] {
            constants.replace(function.leaf(leaf), function.int(value));
        }
        let [index, condition] = [index, condition].map(|value| constants.value(function, value));
        function.is_true(condition).then(|| (item, function.as_int(index).unwrap()))
    };
    (0..items).filter_map(cell).collect()
}

#[test]
fn proved_owners_are_the_real_ones() {
    let mut verdicts = HashMap::<_, u32>::new();
    for seed in 0..6000 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let function = &mut Function::new("test", Span::default());
        let [n, size] = [(); 2].map(|()| function.bind(Type::I64));
        let (space, element) = (Space::Temporary, DataType::Scalar(Type::I64));
        let data =
            BufferData { name: "t".into(), space, element, shape: vec![size], site: function.site };
        let buffer = function.add_buffer(data);
        let first = expression(function, random, n, 2 + seed as u32 % 2);
        let second = if random.bool() { first } else { expression(function, random, n, 2) };
        let accesses = [first, second].map(|index| {
            let [a, b] = [(); 2].map(|()| expression(function, random, n, 1));
            let op = random
                .choice([CompareOp::Lt, CompareOp::Le, CompareOp::Eq, CompareOp::Ne])
                .unwrap();
            [index, if random.bool() { function.bool(true) } else { function.compare(op, a, b) }]
        });
        let stores = accesses.map(|[index, condition]| {
            let store = Op::Store(function.access(buffer, Type::I64, index), n);
            let store = Block::of(vec![function.stmt(store, &[])]);
            crate::transform::fusion::frame::only_if(function, condition, store).stmts.remove(0)
        });
        let body = Block::of(stores.into());
        let facts = Facts::default().in_kernel(function, &[n], Some(&[GROUP as u32]), &body);
        let touches = touches(function, facts, &body);
        let pair = [&touches[0], &touches[1]];
        let columns = Columns::of(&pair);
        let (disjoint, owner) = (columns.are_disjoint(), columns.owner());
        *verdicts.entry(format!("{disjoint} {owner:?}")).or_default() += 1;
        let owner = if columns.meet_within_item() { Some(Owner::Item) } else { owner };
        if !disjoint && owner.is_none() {
            continue;
        }
        let items = random.i64(9..20);
        let [first, second] = accesses.map(|access| cells(function, n, items, access));
        for (a, b) in
            first.iter().flat_map(|a| second.iter().filter(|b| a.1 == b.1).map(|b| (a.0, b.0)))
        {
            let same_owner =
                if owner == Some(Owner::Item) { a == b } else { a / GROUP == b / GROUP };
            assert!(!disjoint && same_owner, "seed {seed}: {}", function.show(&body));
        }
    }
    for verdict in ["true None", "false Some(Item)", "false Some(Group)"] {
        assert!(verdicts[verdict] > 50, "{verdicts:?}");
    }
}
