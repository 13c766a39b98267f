//! Plain inner loops over rows, windows and tiles, whose rounds an optimiser merges and shares.

use kcc::ir::Type;

use super::tiles::Phase;
use super::{Spread, Writer, tidied};

impl Writer {
    pub(super) fn sweep(&mut self) {
        let (sum, j, ty) = (self.name("sum"), self.name("j"), self.number_type());
        let tile = self.pick_if(&self.tiles.clone(), |tile| tile.phase == Phase::Read);
        let length = match &tile {
            Some(tile) => self.pick(&tile.dimensions).1.min(40),
            None => self.pick(&[3, 4, 9, 12, 16, 19, 32]),
        };
        let size = if tile.is_some() || self.chance(50) {
            length.to_string()
        } else {
            format!("({length} + k)")
        };
        let (bounds, spread) = match self.random.u32(..6) {
            0 => (format!("k..{size}"), Spread::Uniform),
            1 => (format!("0..{}", self.ragged_bound(length)), Spread::Varying),
            2 => {
                let (lo, hi) = (self.ragged_bound(length / 2), self.ragged_bound(length));
                (format!("{lo}..{hi}"), Spread::Varying)
            }
            3 if self.fault() => (format!("0..{size} + k / 4"), Spread::Uniform),
            _ => (format!("0..{size}"), Spread::Uniform),
        };
        let (rows, own): (Vec<_>, Vec<_>) =
            self.range.iter().map(|axis| (axis.size.clone(), axis.index.clone())).unzip();
        let (rows, own, inside) = (rows.join(", "), own.join(", "), self.inside.clone());
        self.line(format!("var {sum} = {ty}(1);"));
        let guard = if inside.is_empty() { "true".to_owned() } else { inside.join(" && ") };
        self.block(format!("if {guard}"), |this| {
            this.block(format!("for {j} in {bounds}"), |this| {
                this.scope.control = Spread::Varying;
                this.know_axis(&j, &size, spread);
                let [a, b] = [(); 2].map(|()| match (&tile, this.chance(70)) {
                    (Some(tile), true) => this.read_from(tile, ty, Spread::Varying),
                    _ => this.swept_input(ty, (&rows, &own), (&size, &j)),
                });
                let update = this.pick(&[
                    format!("{sum} += {a} * {b};"),
                    format!("{sum} = {sum} * 3 + {a};"),
                    format!("{sum} = max({sum}, {a}) - {b};"),
                ]);
                this.line(update);
                if this.chance(35) {
                    this.update_in_memory(ty, (&rows, &own), &a, &j);
                }
                if this.chance(30) {
                    let (out, value) = (this.name("out"), this.pick(&[&a, &sum]));
                    this.params.push(format!("{out}: {ty}[{rows}, {size}]"));
                    this.line(format!("{out}[{own}, {j}] = {};", tidied(ty, value)));
                }
            });
        });
        self.know(&sum, ty, Spread::Varying, true);
    }

    /// Adds to cells of the item's own in each round. Some rounds may reach them another way.
    fn update_in_memory(&mut self, ty: Type, (rows, own): (&str, &str), term: &str, j: &str) {
        let out = self.name("out");
        self.params.push(format!("{out}: {ty}[{rows}, 3]"));
        for _ in 0..self.random.u32(1..4) {
            let column =
                self.pick(&["0", "0", "0", "1", "1", "k % 3", &format!("{j} % 3")]).to_owned();
            let cell = format!("{out}[{own}, {column}]");
            let update = format!("{cell} = {};", tidied(ty, &format!("{cell} * 3 + {term}")));
            let line = self.pick(&[
                update.clone(),
                update.clone(),
                format!("if {j} % 3 == 1 {{ {update} }}"),
                format!("for _ in 0..k {{ {update} }}"),
                format!("{update} if {cell} > 50 {{ break; }}"),
            ]);
            self.line(line);
        }
    }

    /// Differs between items, and is at most `most`.
    fn ragged_bound(&mut self, most: u32) -> String {
        format!("i64(u32({}) % {})", self.value(Type::I32), most + 1)
    }

    /// A load from a new array. The pairs are the item's and the loop's shapes and indices.
    fn swept_input(
        &mut self,
        ty: Type,
        (rows, own): (&str, &str),
        (size, j): (&str, &str),
    ) -> String {
        let name = self.name("x");
        let (shape, indices) = match self.random.u32(..10) {
            8.. if let Some(last) = self.range.last().cloned() => {
                let (i, width) = (&last.index, &last.size);
                let row = self.pick(&[j.to_owned(), format!("({size} - 1 - {j})")]);
                (format!("{size} * {width}"), format!("{row} * {width} + {i}"))
            }
            0 | 1 => (size.to_owned(), j.to_owned()),
            2 => (format!("{size}, {rows}"), format!("{j}, {own}")),
            3 => (format!("{rows} + {size}"), format!("{own} + {j}")),
            4 => (rows.to_owned(), own.to_owned()),
            5 => (format!("{size} * 2 + 1"), format!("2 * {j} + 1")),
            _ => (format!("{rows}, {size}"), format!("{own}, {j}")),
        };
        self.params.push(format!("@const {name}: {ty}[{shape}]"));
        format!("{name}[{indices}]")
    }
}
