//! A kernel's range and group shape, and its body as a launch.

use std::mem::replace;

use ast::AttributeKind;

use super::exits::Returns;
use super::prelude::*;
use super::report::counted;

const RANK_LIMIT: usize = 3;
const GROUP_LIMIT: i64 = 1024;

/// The launch that code is in.
pub struct Kernel {
    pub name: ast::Name,
    /// In items.
    pub range: Vec<Value>,
    /// The stated shape, or none at all.
    pub group: Vec<u32>,
    /// How many groups there are in each dimension, if the shape is stated.
    pub groups: Vec<Value>,
    pub whole_groups: bool,
}

impl<'a> Elaborator<'a> {
    /// Only host code may call the kernel or pipeline `routine`.
    pub(super) fn allow_launch(&mut self, routine: &ast::Routine, span: Span) -> Outcome<()> {
        let place = match self.code.context {
            Context::Host => return Ok(()),
            Context::Unknown => return Err(Reported),
            Context::Kernel(_) => "this is inside a kernel",
            Context::Constant => "this is computed at compile time",
        };
        let title =
            format!("only a pipeline can launch the {} `{}`", routine.noun(), routine.name.text);
        let error = Diagnostic::error(codes::WRONG_PLACE, title).label(span, place);
        self.fail(error.help("make it a `fn`, or call both from a `pipeline`"))
    }

    pub(super) fn launch(
        &mut self,
        routine: &'a ast::Routine,
        over: &'a ast::Over,
    ) -> Outcome<Val<'a>> {
        let kernel = self.kernel_shape(routine, over).map(Rc::new);
        let context = kernel.clone().map_or(Context::Unknown, Context::Kernel);
        let outer = replace(&mut self.code.context, context);
        let frozen = replace(&mut self.code.frozen, self.code.variables.count());
        let arm = self.arm(false, |this| this.body(&routine.body, Returns::Nothing, "a kernel"));
        (self.code.context, self.code.frozen) = (outer, frozen);

        let (kernel, body) = (kernel?, Block::of(arm.stmts));
        self.note_uniformity(&body);
        let launch = Launch {
            name: routine.name.text.clone(),
            range: kernel.range.clone(),
            group: Some(kernel.group.clone()).filter(|group| !group.is_empty()),
            whole_groups: kernel.whole_groups,
            body,
        };
        let call = self.frame().call;
        self.code.function.site = call.unwrap_or_else(|| self.at(routine.name.span));
        self.emit(Op::Launch(launch), &[]);
        Ok(Val::Nothing)
    }

    fn kernel_shape(&mut self, routine: &'a ast::Routine, over: &'a ast::Over) -> Outcome<Kernel> {
        let name = routine.name.clone();
        if let Some(extra) = over.sizes.get(RANK_LIMIT) {
            let title = format!("a range has at most {RANK_LIMIT} dimensions");
            let error =
                Diagnostic::error(codes::BAD_RANGE, title).label(extra.span, "one too many");
            return self.fail(error.help("multiply two of them, and divide the index"));
        }
        let sizes: Outcome<Vec<_>> = over.sizes.iter().map(|size| self.size(size)).collect();
        let (group, sizes) = (self.group_shape(routine, over)?, sizes?);
        if over.groups && group.is_empty() {
            return Err(self.lacks_workgroup(&name, "`over groups`", over.span));
        }
        self.at(over.span);
        let unit =
            if over.groups { group.iter().map(|&size| u64::from(size)).product() } else { 1 };
        self.check_sizes(&sizes, unit, &format!("the range of `{}`", name.text));

        let function = self.ir();
        let pairs = || sizes.iter().copied().zip(group.iter().copied());
        if over.groups {
            let range =
                pairs().map(|(count, size)| function.binary_int(BinaryOp::Mul, count, size.into()));
            return Ok(Kernel {
                name,
                range: range.collect(),
                group,
                groups: sizes,
                whole_groups: true,
            });
        }
        let whole_groups =
            !group.is_empty() && pairs().all(|(items, size)| is_multiple(function, items, size));
        let groups = pairs().map(|(items, size)| function.group_count(items, size)).collect();
        Ok(Kernel { name, range: sizes, group, groups, whole_groups })
    }

    fn group_shape(&mut self, routine: &'a ast::Routine, over: &ast::Over) -> Outcome<Vec<u32>> {
        let stated = routine.attribute(|kind| matches!(kind, AttributeKind::Workgroup(_)));
        let Some(ast::Attribute { kind: AttributeKind::Workgroup(sizes), span }) = stated else {
            return Ok(Vec::new());
        };
        if sizes.len() != over.sizes.len() {
            let [group, range] =
                [sizes, &over.sizes].map(|sizes| counted(sizes.len(), "dimension"));
            let error =
                Diagnostic::error(codes::BAD_RANGE, "a group has as many dimensions as its range");
            return self.fail(
                error
                    .label(*span, format!("this has {group}"))
                    .label(over.span, format!("this has {range}")),
            );
        }
        let each = sizes.iter().map(|size| self.constant_size(size, "the size of a group"));
        let shape = each.collect::<Outcome<Vec<_>>>()?;
        let items = shape.iter().fold(1, |items: i64, &size| items.saturating_mul(size.max(0)));
        if !(1..=GROUP_LIMIT).contains(&items) {
            let title = format!("a group has from 1 to {GROUP_LIMIT} items");
            let label = format!("this asks for {}", listed(&shape).replace(", ", " by "));
            return self.refuse(codes::BAD_RANGE, title, *span, label);
        }
        Ok(shape.into_iter().map(|size| size as u32).collect())
    }

    /// The present launch, which `what` needs.
    pub(super) fn kernel(&mut self, what: &str, span: Span) -> Outcome<Rc<Kernel>> {
        match &self.code.context {
            Context::Kernel(kernel) => Ok(kernel.clone()),
            Context::Unknown => Err(Reported),
            Context::Host | Context::Constant => Err(self.outside_kernel(what, span)),
        }
    }

    pub(super) fn outside_kernel(&mut self, what: &str, span: Span) -> Reported {
        let title = format!("{} is only for kernels", self.as_user_sees(what));
        let error = Diagnostic::error(codes::WRONG_PLACE, title);
        self.report(match self.code.context {
            Context::Constant => error.label(span, "this is computed at compile time"),
            _ => error
                .label(span, "this runs once, in a pipeline")
                .help("move it into a kernel, and launch that"),
        })
    }

    /// The same, where `what` would show the shape of the groups.
    pub(super) fn grouped_kernel(&mut self, what: &str, span: Span) -> Outcome<Rc<Kernel>> {
        let kernel = self.kernel(what, span)?;
        if kernel.group.is_empty() {
            return Err(self.lacks_workgroup(&kernel.name, what, span));
        }
        Ok(kernel)
    }

    fn lacks_workgroup(&mut self, kernel: &ast::Name, what: &str, span: Span) -> Reported {
        let title = format!("{} needs a kernel with `@workgroup`", self.as_user_sees(what));
        self.report(
            Diagnostic::error(codes::NEEDS_WORKGROUP, title)
                .label(span, "this depends on the shape of the groups")
                .label(kernel.span, "here the compiler chooses that shape")
                .help("state it before the kernel, as in `@workgroup(256)`"),
        )
    }
}

fn is_multiple(function: &Function, items: Value, size: u32) -> bool {
    let divides = |value| function.as_int(value).is_some_and(|value| value % i128::from(size) == 0);
    match function.node(items) {
        Node::Binary(BinaryOp::Mul, a, b) if divides(a) || divides(b) => true,
        _ => size == 1 || divides(items),
    }
}
