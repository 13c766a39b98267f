//! Gathers a thread's updates of a global array in an array of its own, which needs no locks, and
//! passes them on once at the end.

use indexmap::IndexMap;

use crate::analysis::liveness::Liveness;
use crate::ir::*;

/// Cells past these are updated directly.
const MOST_CELLS: u32 = 4096;

pub struct Tally {
    pub global: Buffer,
    own: Buffer,
    op: AtomicOp,
    cells: Value,
    identity: Value,
}

/// Redirects the atomics of each array of integers that the kernel only updates, in one way, without
/// looking at the old values: no item can tell when those happen.
pub fn redirect_updates(function: &mut Function, body: &mut Block) -> Vec<Tally> {
    if body.any(&|op| matches!(op, Op::Fence(_))) {
        return Vec::new();
    }
    let used = Liveness::of(function, body, |op| op.blocks().is_empty()).values;
    let mut updates = IndexMap::<Buffer, Option<AtomicOp>>::new();
    body.walk(&mut |stmt| {
        let Some(access) = stmt.op.access() else { return };
        let update = match stmt.op {
            Op::Atomic { op, .. } if !stmt.results.iter().any(|result| used.contains(result)) => {
                Some(op)
            }
            _ => None,
        };
        let known = updates.entry(access.buffer).or_insert(update);
        *known = known.filter(|_| *known == update);
    });
    let tallies: Vec<_> =
        updates.into_iter().filter_map(|(global, op)| Tally::new(function, global, op?)).collect();
    body.each_block(&mut |block| {
        for stmt in std::mem::take(&mut block.stmts) {
            match tallies.iter().find(|tally| stmt.op.written_buffer() == Some(tally.global)) {
                Some(tally) => block.stmts.push(tally.redirect(function, stmt)),
                None => block.stmts.push(stmt),
            }
        }
    });
    tallies
}

impl Tally {
    fn new(function: &mut Function, global: Buffer, op: AtomicOp) -> Option<Tally> {
        let BufferData { name, space, element: DataType::Scalar(ty), shape, .. } =
            function[global].clone()
        else {
            return None;
        };
        let (least, most) = (space.is_global() && ty.is_integer()).then(|| ty.limits())?;
        let identity = match op {
            AtomicOp::Add | AtomicOp::Sub | AtomicOp::Or | AtomicOp::Xor => 0,
            AtomicOp::And => -1,
            AtomicOp::Min => most,
            AtomicOp::Max => least,
            _ => return None,
        };
        let size = function.product(&shape);
        let cells = function.binary_int(BinaryOp::Min, size, MOST_CELLS.into());
        let own = function.add_array(
            &name,
            Space::Local,
            ty,
            function.as_int(cells).map_or(MOST_CELLS, |cells| cells as u32),
        );
        Some(Tally {
            global,
            own,
            op,
            cells,
            identity: function.constant(Const::int(ty, identity)),
        })
    }

    fn redirect(&self, function: &mut Function, direct: Stmt) -> Stmt {
        let mut redirected = Copier::default().stmt(function, &direct);
        let access = redirected.op.access_mut().expect("it is an atomic");
        access.buffer = self.own;
        if function.cell_count(self.global).is_some_and(|cells| cells <= MOST_CELLS.into()) {
            return redirected;
        }
        let limit = function.int(MOST_CELLS.into());
        let condition = function.compare(CompareOp::Below, access.index, limit);
        let [then, otherwise] = [redirected, direct].map(|stmt| Block::of(vec![stmt]));
        function.stmt(Op::If(If { condition, then, otherwise, versioned: false }), &[])
    }

    /// Puts the start and the end of the tally around all of a thread's work, in worker form.
    pub fn surround(&self, function: &mut Function, body: &mut Block) {
        let [zero, one] = [0, 1].map(|bound| function.int(bound));
        let for_each_cell =
            |function: &mut Function, make: &dyn Fn(&mut Function, Value, &mut Vec<Stmt>)| {
                let (cell, mut stmts) = (function.bind(Type::I64), Vec::new());
                make(function, cell, &mut stmts);
                function.stmt(
                    Op::For(For::counting(cell, [zero, self.cells, one], Block::of(stmts))),
                    &[],
                )
            };
        body.stmts.insert(
            0,
            for_each_cell(function, &|function, cell, out| {
                function.emit_store(out, self.own, cell, self.identity)
            }),
        );
        body.stmts.push(for_each_cell(function, &|function, cell, out| {
            let (ty, lane) = (function.ty(self.identity), function.leaf(Leaf::Lane));
            let total = function.emit_load(out, self.own, cell, ty);
            let access = Access {
                mask: function.compare(CompareOp::Eq, lane, zero),
                ..function.access(self.global, ty, cell)
            };
            // Subtracting from zero has negated the total already.
            let op = if self.op == AtomicOp::Sub { AtomicOp::Add } else { self.op };
            let update = function.stmt(Op::Atomic { op, access, operands: vec![total] }, &[ty]);
            let matters = function.compare(CompareOp::Ne, total, self.identity);
            out.push(function.when(matters, Block::of(vec![update])));
        }));
    }
}
