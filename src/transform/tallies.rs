//! Gathers the updates that a CPU thread or a GPU block makes to a global array in an array of its
//! own, where they are cheap, and passes them on once at the end.

use indexmap::IndexMap;

use super::fills::Fillers;
use crate::analysis::liveness::Liveness;
use crate::ir::*;

pub struct Tally {
    pub global: Buffer,
    pub own: Buffer,
    op: AtomicOp,
    /// Cells past these are updated directly.
    most_cells: u32,
    cells: Value,
    identity: Value,
}

/// Redirects the atomics of each array of integers that the kernel only updates, in one way, without
/// looking at the old values: no item can tell when those happen. `room` says how many of an array's
/// cells are worth gathering, if any.
pub fn redirect_updates(
    function: &mut Function,
    body: &mut Block,
    mut room: impl FnMut(&Function, Buffer) -> Option<u32>,
) -> Vec<Tally> {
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
    let tallies: Vec<_> = updates
        .into_iter()
        .filter_map(|(global, op)| Tally::new(function, global, op?, &mut room))
        .collect();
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
    fn new(
        function: &mut Function,
        global: Buffer,
        op: AtomicOp,
        room: &mut impl FnMut(&Function, Buffer) -> Option<u32>,
    ) -> Option<Tally> {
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
        let most_cells = room(function, global)?;
        let size = function.product(&shape);
        let cells = function.binary_int(BinaryOp::Min, size, most_cells.into());
        let own = function.add_array(
            &name,
            Space::Local,
            ty,
            function.as_int(cells).map_or(most_cells, |cells| cells as u32),
        );
        Some(Tally {
            global,
            own,
            op,
            most_cells,
            cells,
            identity: function.constant(Const::int(ty, identity)),
        })
    }

    fn redirect(&self, function: &mut Function, direct: Stmt) -> Stmt {
        let mut redirected = Copier::default().stmt(function, &direct);
        let access = redirected.op.access_mut().expect("it is an atomic");
        access.buffer = self.own;
        if function.cell_count(self.global).is_some_and(|cells| cells <= self.most_cells.into()) {
            return redirected;
        }
        let limit = function.int(self.most_cells.into());
        let condition = function.compare(CompareOp::Below, access.index, limit);
        let [then, otherwise] = [redirected, direct].map(|stmt| Block::of(vec![stmt]));
        function.stmt(Op::If(If { condition, then, otherwise, versioned: false }), &[])
    }

    /// What goes before and after all the work, in worker form. The `fillers` share the cells.
    pub fn start_and_end(&self, function: &mut Function, fillers: Fillers) -> [Stmt; 2] {
        let (ty, cell) = (function.ty(self.identity), function.bind(Type::I64));
        let (mut start, mut end) = (Vec::new(), Vec::new());
        function.emit_store(&mut start, self.own, cell, self.identity);
        let total = function.emit_load(&mut end, self.own, cell, ty);
        let access = Access { mask: fillers.mask, ..function.access(self.global, ty, cell) };
        // Subtracting from zero has negated the total already.
        let op = if self.op == AtomicOp::Sub { AtomicOp::Add } else { self.op };
        let update = function.stmt(Op::Atomic { op, access, operands: vec![total] }, &[ty]);
        let matters = function.compare(CompareOp::Ne, total, self.identity);
        end.push(function.when(matters, Block::of(vec![update])));
        [start, end].map(|stmts| {
            let range =
                For::counting(cell, [fillers.first, self.cells, fillers.step], Block::of(stmts));
            let for_each_cell = function.stmt(Op::For(range), &[]);
            Copier::default().stmt(function, &for_each_cell)
        })
    }
}
