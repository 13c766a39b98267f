//! Removes the checks that depend on the local index alone, by trying every item of the group. This
//! proves what ranges cannot, such as an index made of bits under a guard on other bits.

use crate::analysis::samples::Samples;
use crate::ir::*;

pub fn remove_checks_that_all_pass(function: &mut Function, body: &mut Block, group: &[u32]) {
    let mut items = Samples::of_items(function, group);
    let everyone = vec![true; items.count()];
    within(function, &mut items, body, &everyone);
}

/// `runners` has all the items that may run `block`.
fn within(function: &Function, items: &mut Samples, block: &mut Block, runners: &[bool]) {
    block.stmts.retain_mut(|stmt| {
        let mut under = |condition| {
            let admitted = items.split_mask(function, condition).0;
            Vec::from_iter(runners.iter().zip(admitted).map(|(&runs, admitted)| runs && admitted))
        };
        match &mut stmt.op {
            &mut Op::Check { ok, mask, .. } => {
                let checked = under(mask);
                let fails = |(is_checked, ok): (&bool, &Const)| *is_checked && !ok.as_bool();
                return items
                    .get(function, ok)
                    .is_none_or(|ok| checked.iter().zip(&*ok).any(fails));
            }
            Op::If(branch) => {
                let takers = under(branch.condition);
                within(function, items, &mut branch.then, &takers);
                within(function, items, &mut branch.otherwise, runners);
            }
            op => op.blocks_mut().into_iter().for_each(|of| within(function, items, of, runners)),
        }
        true
    });
}
