//! `break`, `continue` and `return`, as flags that the code after them is made to depend on.

use super::coerce::widens;
use super::prelude::*;

/// The slots of the hidden variables of a body. Each flag is true until the exit is taken.
#[derive(Clone)]
pub struct Exits {
    /// Whether the next statement runs.
    pub running: usize,
    pub unreturned: usize,
    /// [`Val::Nothing`] until some path has returned.
    pub result: usize,
    pub returns: Returns,
    /// None outside loops; else whether the innermost goes on, if anything can stop it.
    pub innermost_loop: Option<Option<usize>>,
}

#[derive(Clone)]
pub enum Returns {
    Nothing,
    Value(Ty),
    /// Of a lambda that is tried out to infer a generic parameter. Only its result's type counts.
    Inferred,
}

impl From<Option<Ty>> for Returns {
    fn from(result: Option<Ty>) -> Returns {
        result.map_or(Returns::Nothing, Returns::Value)
    }
}

impl<'a> Elaborator<'a> {
    pub(super) fn exits(&mut self) -> &mut Exits {
        self.frame_mut().exits.as_mut().expect("statements are only in bodies")
    }

    pub(super) fn add_flag(&mut self) -> usize {
        let raised = self.ir().bool(true);
        self.code.variables.add(Val::Scalar(raised))
    }

    pub(super) fn flag(&self, slot: usize) -> Value {
        match self.code.variables.get(slot) {
            Val::Scalar(flag) => *flag,
            _ => unreachable!("a flag is a scalar"),
        }
    }

    pub(super) fn set_flag(&mut self, slot: usize, raised: bool) {
        let flag = self.ir().bool(raised);
        self.code.variables.set(slot, Val::Scalar(flag));
    }

    /// Walks the body of the present frame, and gives its result. `owner` names it in errors.
    pub(super) fn body(
        &mut self,
        body: &'a ast::Block,
        returns: Returns,
        owner: &str,
    ) -> Outcome<Val<'a>> {
        let (running, unreturned) = (self.add_flag(), self.add_flag());
        let result = self.code.variables.add(Val::Nothing);
        self.frame_mut().exits =
            Some(Exits { running, unreturned, result, returns, innermost_loop: None });
        let mistakes = self.mistakes;
        self.block(body);
        let ty = match self.exits().returns.clone() {
            Returns::Value(ty) => ty,
            Returns::Inferred if self.mistakes != mistakes => return Err(Reported),
            Returns::Inferred | Returns::Nothing => return Ok(self.frame().returned.clone()),
        };
        // An argument that happens to be constant must not hide a missing `return`.
        let returns = if self.frame().specialised {
            self.code.function.is_false(self.flag(running))
        } else {
            body.always_exits()
        };
        if !returns {
            if self.mistakes != mistakes {
                return Err(Reported);
            }
            let title = format!("{owner} can reach its end without returning `{ty}`");
            let end = Span { start: body.span.end.saturating_sub(1), ..body.span };
            let error =
                Diagnostic::error(codes::MISSING_RETURN, title).label(end, "a path ends here");
            return self.fail(error.help("end every path with `return ...;`"));
        }
        Ok(match self.code.variables.get(result) {
            // Every path loops for ever.
            Val::Nothing => self.zero(&ty),
            val => val.clone(),
        })
    }

    /// `break` or `continue`.
    pub(super) fn leave_round(&mut self, breaks: bool, span: Span) -> Outcome<()> {
        let Exits { running, innermost_loop, .. } = *self.exits();
        let Some(goes_on) = innermost_loop else {
            let title = format!("`{}` outside a loop", if breaks { "break" } else { "continue" });
            let label = match self.frame().routine {
                Some(_) => "no loop is around this",
                None => "a lambda cannot leave a loop around it",
            };
            return self.refuse(codes::WRONG_PLACE, title, span, label);
        };
        for flag in goes_on.filter(|_| breaks).into_iter().chain([running]) {
            self.set_flag(flag, false);
        }
        Ok(())
    }

    pub(super) fn leave_body(&mut self, value: Option<&'a Expr>, span: Span) -> Outcome<()> {
        let val = self.returned(value, span);
        let Exits { running, unreturned, result, innermost_loop, .. } = *self.exits();
        let stand_in = match self.exits().returns.clone() {
            Returns::Value(ty) if val.is_err() => self.fresh(&ty),
            _ => Val::Nothing,
        };
        self.code.variables.set(result, val.clone().unwrap_or(stand_in));
        for flag in innermost_loop.flatten().into_iter().chain([running]) {
            self.set_flag(flag, false);
        }
        // Only the code after a loop reads it.
        if innermost_loop.is_some() {
            self.set_flag(unreturned, false);
        }
        val.map(drop)
    }

    /// Of two results of a lambda, the one whose type the other can take, part by part. If there is
    /// none, the first: the real call reports the second.
    fn more_telling(&self, first: Val<'a>, second: Val<'a>) -> Val<'a> {
        match (&first, &second) {
            (Val::Nothing, _) | (Val::Untyped(_), Val::Scalar(_)) => second,
            (Val::Untyped(a), Val::Untyped(b)) if a.kind() < b.kind() => second,
            (&Val::Scalar(a), &Val::Scalar(b)) if widens(self.type_of(a), self.type_of(b)) => {
                second
            }
            (Val::Tuple(a), Val::Tuple(b)) if a.len() == b.len() => {
                let pairs = a.iter().cloned().zip(b.iter().cloned());
                Val::Tuple(pairs.map(|(a, b)| self.more_telling(a, b)).collect())
            }
            _ => first,
        }
    }

    fn returned(&mut self, value: Option<&'a Expr>, span: Span) -> Outcome<Val<'a>> {
        let returns = self.exits().returns.clone();
        let wish = if let Returns::Value(ty) = &returns { Some(ty) } else { None };
        let operand = value.map(|value| self.operand_for(value, wish)).transpose()?;
        match (returns, operand) {
            (Returns::Value(ty), Some(operand)) => self.coerce(&operand, &ty),
            (Returns::Value(ty), None) => {
                let title = format!("this `return` needs a value of `{ty}`");
                self.refuse(codes::TYPE_MISMATCH, title, span, "nothing is returned")
            }
            (_, None | Some(Operand { val: Val::Nothing, .. })) => Ok(Val::Nothing),
            (Returns::Inferred, Some(operand)) => {
                if !operand.val.is_data() {
                    self.data(&operand)?;
                }
                let so_far = self.frame().returned.clone();
                self.frame_mut().returned = self.more_telling(so_far, operand.val);
                Ok(Val::Nothing)
            }
            (Returns::Nothing, Some(operand)) => {
                let noun = self.frame().routine.map_or("lambda", ast::Routine::noun);
                let help = match noun {
                    "function" => format!("declare one: `-> {}`", self.type_text(&operand.val)),
                    _ => "write `return;`, and store results in an array".to_owned(),
                };
                let error =
                    Diagnostic::error(codes::TYPE_MISMATCH, format!("this {noun} has no result"));
                self.fail(error.label(operand.span, "but this is returned").help(help))
            }
        }
    }
}
