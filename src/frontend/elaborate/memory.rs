//! Arrays: their buffers, views of them, and checked accesses.

use num_traits::ToPrimitive;

use super::prelude::*;
use super::report::counted;

/// What a scalar is in memory.
pub fn cell_type(ty: Type) -> Type {
    if ty == Type::Bool { Type::U8 } else { ty }
}

impl View {
    /// One field of an element.
    pub fn field(&self, position: usize) -> View {
        let fields = self.element.parts();
        let start: usize = fields[..position].iter().map(|field| field.leaves().len()).sum();
        let element = fields[position].clone();
        let columns = self.columns[start..start + element.leaves().len()].into();
        View { element, columns, ..self.clone() }
    }

    /// The error for the code at `span`, which needs to write, if this is read-only.
    pub fn refusal_to_write(&self, span: Span) -> Option<Diagnostic> {
        let Handle { name, permission, .. } = self.handle.guard()?;
        let why = if *permission == Permission::Table { "a constant table" } else { "`@const`" };
        let error =
            Diagnostic::error(codes::NOT_ASSIGNABLE, format!("`{}` is read-only", name.text));
        Some(
            error.label(span, "this needs to write to it").label(name.span, format!("it is {why}")),
        )
    }

    /// The whole of an array in C's layout.
    pub fn interleaved(
        buffer: Buffer,
        element: &DataType,
        shape: &[Value],
        handle: Handle,
    ) -> View {
        let columns = element.leaves().into_iter().map(|(ty, offset)| Column {
            buffer,
            stride: (element.bytes() / ty.bytes()) as i64,
            offset: (offset / ty.bytes()) as i64,
        });
        let (columns, handle) = (columns.collect(), Rc::new(handle));
        View { element: element.into(), columns, origin: None, shape: shape.into(), handle }
    }
}

impl<'a> Elaborator<'a> {
    /// A new array with a buffer for each scalar of an element, in the next of `spaces`.
    pub(super) fn add_array(
        &mut self,
        handle: Handle,
        element: &Ty,
        shape: &[Value],
        spaces: impl Iterator<Item = Space>,
    ) -> View {
        let site = self.at(handle.name.span);
        let columns = element.leaves().into_iter().zip(spaces).map(|(ty, space)| {
            let (name, element) = (handle.name.text.clone(), DataType::Scalar(cell_type(ty)));
            let data = BufferData { name, space, element, shape: shape.to_vec(), site };
            Column { buffer: self.code.function.add_buffer(data), stride: 1, offset: 0 }
        });
        let (columns, handle) = (columns.collect(), Rc::new(handle));
        View { element: element.clone(), columns, origin: None, shape: shape.into(), handle }
    }

    fn array(&mut self, operand: &Operand<'a>) -> Outcome<View> {
        match &operand.val {
            Val::View(view) => Ok(view.clone()),
            other => {
                let what = self.describe(other);
                let error = Diagnostic::error(codes::BAD_INDEX, format!("{what} is not an array"))
                    .label(operand.span, "this has no elements");
                self.fail(match other {
                    Val::Tuple(_) => error.help("take a tuple apart: `let (a, b) = ...;`"),
                    _ => error,
                })
            }
        }
    }

    pub(super) fn add_offset(&mut self, origin: Option<Value>, offset: Value) -> Value {
        match origin.filter(|&origin| self.ir().as_int(origin) != Some(0)) {
            Some(origin) => self.ir().binary(BinaryOp::Add, origin, offset),
            None => offset,
        }
    }

    pub(super) fn index(
        &mut self,
        array: &Operand<'a>,
        indices: &[Operand<'a>],
        span: Span,
    ) -> Outcome<View> {
        let mut view = self.array(array)?;
        let (name, rank) = (view.handle.name.text.clone(), view.shape.len());
        if indices.len() > rank {
            let title =
                format!("{} indices for an array of {}", indices.len(), counted(rank, "dimension"));
            return self.fail(
                Diagnostic::error(codes::BAD_INDEX, title)
                    .label(indices[rank].span, "one too many")
                    .label(array.span, format!("this is `{}`", self.type_text(&array.val))),
            );
        }
        for (dimension, operand) in indices.iter().enumerate() {
            let written = self.integer(operand, "an index")?;
            self.at(span);
            let (index, size) = (self.ir().convert(written, Type::I64), view.shape[0]);
            if !self.frame().setting.inbounds {
                let ok = self.ir().compare(CompareOp::Below, index, size);
                let which = if rank > 1 { &format!("dimension {dimension} of ") } else { "" };
                let text = format!("index {{}} is out of bounds for {which}`{name}`, of size {{}}");
                self.check(ok, Status::OutOfBounds, &text, &[written, size]);
                self.warn_of_index(operand, size, &name);
            }
            view = self.row(&view, index);
        }
        Ok(view)
    }

    /// Warns of a literal or a constant that cannot be an index below `size`.
    fn warn_of_index(&mut self, index: &Operand<'a>, size: Value, array: &str) {
        let Some(exact) = index.val.as_exact().and_then(ToPrimitive::to_i128) else { return };
        let label = match self.ir().as_int(size) {
            _ if exact < 0 => "an index is never negative".to_owned(),
            Some(size) if exact >= size => format!("the size is {size}, and indices start at 0"),
            _ => return,
        };
        self.warn_of_failure(
            format!("index {exact} is out of bounds for `{array}`"),
            index.span,
            label,
        );
    }

    /// `view[index]`, unchecked.
    pub(super) fn row(&mut self, view: &View, index: Value) -> View {
        let row = self.add_offset(view.origin, index);
        let origin =
            view.shape.get(1).map_or(row, |&size| self.ir().binary(BinaryOp::Mul, row, size));
        View { origin: Some(origin), shape: view.shape[1..].into(), ..view.clone() }
    }

    pub(super) fn slice(
        &mut self,
        array: &Operand<'a>,
        bounds: [&Operand<'a>; 2],
        span: Span,
    ) -> Outcome<View> {
        let view = self.array(array)?;
        let [lo, hi] = bounds.map(|bound| self.position(bound, "the bound of a slice"));
        let (lo, hi, size) = (lo?, hi?, view.shape[0]);
        self.at(span);
        if !self.frame().setting.inbounds {
            let zero = self.ir().int(0);
            let steps = [(zero, lo), (lo, hi), (hi, size)];
            let steps =
                steps.map(|(a, b)| (a != b).then(|| self.ir().compare(CompareOp::Le, a, b)));
            let ok = self.ir().all(steps.into_iter().flatten());
            let name = &view.handle.name.text;
            let text = format!("the slice {{}}..{{}} is out of bounds for `{name}`, of size {{}}");
            self.check(ok, Status::OutOfBounds, &text, &[lo, hi, size]);
        }
        let mut shape = view.shape.to_vec();
        shape[0] = self.length(lo, hi);
        let at_start = self.ir().as_int(lo) == Some(0);
        let origin = if at_start { view.origin } else { Some(self.add_offset(view.origin, lo)) };
        Ok(View { origin, shape: shape.into(), ..view })
    }

    /// `hi - lo`, in a form that keeps the size of `a[i..i + 4]` a constant.
    fn length(&mut self, lo: Value, hi: Value) -> Value {
        match self.ir().node(hi) {
            _ if self.ir().as_int(lo) == Some(0) => hi,
            Node::Binary(BinaryOp::Add, start, length)
            | Node::Binary(BinaryOp::Add, length, start)
                if start == lo =>
            {
                length
            }
            _ => self.ir().binary(BinaryOp::Sub, hi, lo),
        }
    }

    pub(super) fn flat(&mut self, array: &Operand<'a>) -> Outcome<View> {
        let view = self.array(array)?;
        Ok(self.flattened(&view))
    }

    pub(super) fn flattened(&mut self, view: &View) -> View {
        let origin =
            view.origin.map(|rows| self.ir().product(&[&[rows], &view.shape[1..]].concat()));
        View { origin, shape: [self.ir().product(&view.shape)].into(), ..view.clone() }
    }

    /// One for each scalar of an element.
    pub(super) fn accesses(&mut self, cell: &View) -> Vec<Access> {
        let function = self.ir();
        let element = cell.origin.unwrap_or_else(|| function.int(0));
        let each = cell.columns.iter().zip(cell.element.leaves()).map(|(column, ty)| {
            let mut index = element;
            if column.stride != 1 {
                index = function.binary_int(BinaryOp::Mul, index, column.stride);
            }
            if column.offset != 0 {
                index = function.binary_int(BinaryOp::Add, index, column.offset);
            }
            function.access(column.buffer, cell_type(ty), index)
        });
        each.collect()
    }

    pub(super) fn load(&mut self, cell: &View) -> Val<'a> {
        let mut accesses = self.accesses(cell).into_iter();
        cell.element.build(&mut |ty| {
            let access = accesses.next().expect("an access for each scalar");
            let value = match self.table_entry(access) {
                Some(entry) => self.ir().constant(entry),
                None => self.emit(Op::Load(access), &[access.ty])[0],
            };
            if ty != Type::Bool {
                return value;
            }
            let zero = self.ir().zero(access.ty);
            self.ir().compare(CompareOp::Ne, value, zero)
        })
    }

    fn table_entry(&self, access: Access) -> Option<Const> {
        let Space::Table(bytes) = &self.code.function[access.buffer].space else { return None };
        let index = usize::try_from(self.code.function.as_int(access.index)?).ok()?;
        let entry = bytes.chunks_exact(access.ty.bytes() as usize).nth(index)?;
        Some(Const::from_le_bytes(access.ty, entry))
    }

    /// `val` has the element's type.
    pub(super) fn store(&mut self, cell: &View, val: &Val<'a>) {
        for (access, value) in self.accesses(cell).into_iter().zip(val.leaves()) {
            let value = self.ir().convert(value, access.ty);
            self.emit(Op::Store(access, value), &[]);
        }
    }

    /// Notes that the code at `span` writes to `view`.
    pub(super) fn claim_for_writing(&mut self, view: &View, span: Span) -> Outcome<()> {
        if let Some(error) = view.refusal_to_write(span) {
            return self.fail(error);
        }
        for handle in view.handle.chain().filter(|handle| !handle.written.replace(true)) {
            self.usage.written.insert(handle.name.span);
        }
        Ok(())
    }

    /// Items outside the range load no tiles, so their cells must have a stated value.
    pub(super) fn check_tile(&mut self, cell: &View, span: Span) -> Outcome<()> {
        let tile = cell.handle.chain().find_map(|handle| Some((&handle.name, handle.lacks_value?)));
        let Some((name, end)) = tile.filter(|_| !self.code.in_forall) else { return Ok(()) };
        let title = format!("`{}` must state its initial value", name.text);
        self.fail(
            Diagnostic::error(codes::TILE_WITHOUT_VALUE, title)
                .label(name.span, "declared without a value")
                .label(
                    span,
                    "items outside the range skip this, and leave their cells as they were",
                )
                .note("the last group may stick out of the range")
                .fix("state what those cells hold, such as `= 0`", end, " = 0")
                .help("or assign it in a `forall`, which the items in range share")
                .help("or write `over groups(...)`, so that every item runs"),
        )
    }
}
