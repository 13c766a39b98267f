//! The sizes of arrays and ranges, and the checks that keep them from overflowing.

use super::prelude::*;

impl<'a> Elaborator<'a> {
    /// A size in a signature: a dimension, or one of a range.
    pub(super) fn size(&mut self, expr: &'a Expr) -> Outcome<Value> {
        let start = self.code.stmts.len();
        let on_host = matches!(self.code.context, Context::Host);
        self.frame_mut().sizing = on_host;
        let size = self.operand(expr).and_then(|operand| self.position(&operand, "a size"));
        self.frame_mut().sizing = false;
        let is_argument = |access: &Access| {
            let BufferData { space, site, .. } = &self.code.function[access.buffer];
            let mut calls = self.code.function.call_chain(*site);
            let is_own = calls.any(|call| expr.span.contains(self.code.function[call].span));
            !is_own && !matches!(space, Space::Table(_))
        };
        if self.code.stmts[start..]
            .iter()
            .any(|stmt| stmt.any(&|op| op.access().is_some_and(is_argument)))
        {
            let title = "a size in a signature cannot depend on the elements of an array";
            let error =
                Diagnostic::error(codes::BAD_RANGE, title).label(expr.span, "this reads one");
            return self
                .fail(error.help("pass the size as a parameter; a pipeline can read it first"));
        }
        size
    }

    pub(super) fn check_no_overflow(&mut self, op: BinaryOp, [a, b]: [Value; 2], result: Value) {
        let function = self.ir();
        if function.ty(result) != Type::I64 {
            return;
        }
        let ok = match op {
            BinaryOp::Add | BinaryOp::Sub => {
                // The result is below `a` exactly when it should be.
                let zero = function.int(0);
                let (low, high) = if op == BinaryOp::Add { (b, zero) } else { (zero, b) };
                let should_fall = function.compare(CompareOp::Lt, low, high);
                let fell = function.compare(CompareOp::Lt, result, a);
                function.compare(CompareOp::Eq, should_fall, fell)
            }
            BinaryOp::Mul => {
                let high = function.binary(BinaryOp::MulHi, a, b);
                let sign = function.binary_int(BinaryOp::Shr, result, 63);
                function.compare(CompareOp::Eq, high, sign)
            }
            _ => return,
        };
        self.check(ok, Status::BadArgument, "a size overflows", &[]);
    }

    /// Fails unless each of `sizes`, and `unit` times their product, is in `0..=RANGE_LIMIT`.
    /// `what` has those sizes.
    pub(super) fn check_sizes(&mut self, sizes: &[Value], unit: u64, what: &str) {
        let function = self.ir();
        let zero = function.int(0);
        let past_one = function.int(RANGE_LIMIT + 1);
        let past_all = function.int(RANGE_LIMIT / unit.max(1) as i64 + 1);
        let (mut each, mut fits) = (Vec::new(), Vec::new());
        let (mut product, mut is_empty) = (sizes[0], function.bool(false));
        for (position, &size) in sizes.iter().enumerate() {
            if position > 0 {
                let high = function.binary(BinaryOp::MulHi, product, size);
                product = function.binary(BinaryOp::Mul, product, size);
                fits.push(function.compare(CompareOp::Eq, high, zero));
            }
            fits.push(function.compare(CompareOp::Below, product, past_all));
            each.push(function.compare(CompareOp::Below, size, past_one));
            let is_zero = function.compare(CompareOp::Eq, size, zero);
            is_empty = function.or(is_empty, is_zero);
        }
        let mut ok = function.all(fits);
        if sizes.len() > 1 {
            each.push(function.or(is_empty, ok));
            ok = function.all(each);
        }
        let text = format!(
            "the size of {what}, {}, is negative or too large",
            vec!["{}"; sizes.len()].join(" by ")
        );
        self.check(ok, Status::BadArgument, &text, sizes);
    }

    /// The same for an array, where constant sizes that fail are an error.
    pub(super) fn check_shape(
        &mut self,
        name: &ast::Name,
        element: &Ty,
        shape: &[Value],
        span: Span,
    ) -> Outcome<()> {
        let start = self.code.stmts.len();
        self.at(span);
        self.check_sizes(shape, element.bytes(), &format!("`{}`", name.text));
        let function = &self.code.function;
        let fails = |stmt: &Stmt| matches!(stmt.op, Op::Check { ok, .. } if function.is_false(ok));
        if self.code.dead || !self.code.stmts[start..].iter().any(fails) {
            return Ok(());
        }
        let sizes = listed(shape.iter().filter_map(|&size| function.as_int(size)));
        let title = format!("the size of `{}` is negative or too large", name.text);
        self.refuse(codes::BAD_DECLARATION, title, span, format!("this is `{element}[{sizes}]`"))
    }

    /// The dimensions of an array whose size must be known at compile time.
    pub(super) fn constant_shape(
        &mut self,
        name: &ast::Name,
        element: &Ty,
        ty: &'a ast::Type,
    ) -> Outcome<Vec<Value>> {
        let what = &format!("the size of `{}`", name.text);
        let each = ty.dimensions().iter().map(|size| {
            let size = self.constant_size(size, what)?;
            Ok(self.ir().int(size))
        });
        let shape = each.collect::<Outcome<Vec<_>>>()?;
        self.check_shape(name, element, &shape, ty.span)?;
        Ok(shape)
    }

    /// Whether two sizes plainly differ, as `3` and `4` do, or `n` and `n + 1`.
    pub(super) fn sizes_differ(&self, a: Value, b: Value) -> bool {
        let function = &self.code.function;
        let split = |size: Value| match function.node(size) {
            Node::Const(constant) => (None, constant.as_int()),
            Node::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), base, offset) => {
                let sign = if op == BinaryOp::Add { 1 } else { -1 };
                function.as_int(offset).map_or((Some(size), 0), |it| (Some(base), sign * it))
            }
            _ => (Some(size), 0),
        };
        let (a, b) = (split(a), split(b));
        a.0 == b.0 && a.1 != b.1
    }
}
