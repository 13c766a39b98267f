//! Structured control flow.

use melior::ir::{Region, ValueLike};

use super::{Builder, Ty, Val, types_of};

/// `scf` cannot leave a function from inside a region. A call of this symbol says so instead, and
/// becomes a `ret` once the control flow is a graph.
pub const EARLY_RETURN: &str = "kcc.return";

impl<'c> Builder<'c> {
    /// Builds `side(true)` and `side(false)`, and gives what the one that runs returns.
    pub fn branch(
        &self,
        condition: Val<'c>,
        mut side: impl FnMut(bool) -> Vec<Val<'c>>,
    ) -> Vec<Val<'c>> {
        let mut types = Vec::new();
        let [then, otherwise] = [true, false].map(|taken| {
            self.region(&[], |_| {
                let yields = side(taken);
                types = types_of(&yields);
                self.op("scf.yield", &yields).done();
            })
        });
        self.op("scf.if", &[condition]).region(then).region(otherwise).results(&types)
    }

    pub fn when(&self, condition: Val<'c>, then: impl FnOnce()) {
        let then = self.region(&[], |_| {
            then();
            self.op("scf.yield", &[]).done();
        });
        self.op("scf.if", &[condition]).region(then).region(Region::new()).done();
    }

    /// What `then` returns if `condition` holds, and else `otherwise`.
    pub fn when_or(
        &self,
        condition: Val<'c>,
        otherwise: Val<'c>,
        mut then: impl FnMut() -> Val<'c>,
    ) -> Val<'c> {
        self.branch(condition, |taken| vec![if taken { then() } else { otherwise }])[0]
    }

    /// `condition`, with a hint of what it nearly always is.
    pub fn expect(&self, condition: Val<'c>, usual: bool) -> Val<'c> {
        self.arith("llvm.intr.expect", &[condition, self.int(1, usual.into())])
    }

    /// If `condition` holds, which is rare, runs `first` and leaves a function without a result.
    pub fn return_if(&self, condition: Val<'c>, first: impl FnOnce()) {
        self.when(self.expect(condition, false), || {
            first();
            self.call_external(EARLY_RETURN, &[], None);
        });
    }

    /// Runs `body` for each integer in `lo..hi`. It takes and returns the carried values.
    pub fn fold(
        &self,
        range: [Val<'c>; 2],
        inits: &[Val<'c>],
        body: impl FnOnce(Val<'c>, &[Val<'c>]) -> Vec<Val<'c>>,
    ) -> Vec<Val<'c>> {
        self.counted_loop(range, inits, false, body)
    }

    /// The same. Nothing further down may unroll a loop that `stays_rolled`.
    pub fn counted_loop(
        &self,
        [lo, hi]: [Val<'c>; 2],
        inits: &[Val<'c>],
        stays_rolled: bool,
        body: impl FnOnce(Val<'c>, &[Val<'c>]) -> Vec<Val<'c>>,
    ) -> Vec<Val<'c>> {
        let types = types_of(inits);
        let body = self.region(&[&[lo.r#type()], &types[..]].concat(), |arguments| {
            self.op("scf.yield", &body(arguments[0], &arguments[1..])).done();
        });
        let operands = [&[lo, hi, self.int_like(lo, 1)], inits].concat();
        let mut draft = self.op("scf.for", &operands).region(body);
        if stays_rolled {
            let annotation = "#llvm.loop_annotation<unroll = <disable = true>>";
            draft = draft.with("loop_annotation", self.dialect_attribute(annotation));
        }
        draft.results(&types)
    }

    /// Runs `body` for each integer in `0..count`.
    pub fn for_each(&self, count: Val<'c>, body: impl FnOnce(Val<'c>)) {
        self.fold([self.int_like(count, 0), count], &[], |index, _| {
            body(index);
            Vec::new()
        });
    }

    /// Each round, `head` turns the carried values into a condition and some values. While the
    /// condition holds, `body` turns those into the next carried values; then they are the results.
    pub fn repeat(
        &self,
        inits: &[Val<'c>],
        head: impl FnOnce(&[Val<'c>]) -> (Val<'c>, Vec<Val<'c>>),
        body: impl FnOnce(&[Val<'c>]) -> Vec<Val<'c>>,
    ) -> Vec<Val<'c>> {
        let mut types: Vec<Ty> = Vec::new();
        let head = self.region(&types_of(inits), |carried| {
            let (condition, handed) = head(carried);
            types = types_of(&handed);
            self.op("scf.condition", &[&[condition], &handed[..]].concat()).done();
        });
        let body = self.region(&types, |handed| self.op("scf.yield", &body(handed)).done());
        self.op("scf.while", inits).region(head).region(body).results(&types)
    }

    /// Runs `round` until it returns false with the carried values, and gives the last ones.
    pub fn do_while(
        &self,
        inits: &[Val<'c>],
        round: impl FnOnce(&[Val<'c>]) -> (Val<'c>, Vec<Val<'c>>),
    ) -> Vec<Val<'c>> {
        self.repeat(inits, round, <[Val]>::to_vec)
    }
}
