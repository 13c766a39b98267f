//! Local arrays. Between two barriers each is in one phase, which keeps its accesses from racing.

use kcc::ir::Type;

use super::arrays::guarded_load;
use super::{Axis, Spread, Writer};

#[derive(Clone, Debug, PartialEq)]
pub enum Phase {
    /// Each item may use the cell at these indices.
    Own(String),
    Read,
    /// Items only add to it, atomically.
    Count,
    /// A fixed piece of code is using it.
    Busy,
}

#[derive(Clone)]
pub struct Tile {
    pub name: String,
    pub ty: Type,
    /// For each dimension: a local index, how many values it has, and the dimension's size.
    pub dimensions: Vec<(String, u32, u32)>,
    pub phase: Phase,
}

impl Tile {
    pub fn cells(&self) -> u32 {
        self.dimensions.iter().map(|&(.., size)| size).product()
    }
}

impl Writer {
    pub(super) fn group_size(&self) -> u32 {
        self.group.iter().product()
    }

    pub(super) fn declare_tile(&mut self) {
        let (name, ty) = (self.name("tile"), self.number_type());
        let mut counts: Vec<_> =
            self.group.iter().enumerate().map(|(at, &count)| (format!("l{at}"), count)).collect();
        if counts.len() == 1 || self.chance(35) {
            counts = vec![("l".to_owned(), self.group_size())];
        } else if self.chance(25) {
            counts.reverse();
        }
        let doubled = self.group_size() <= 256 && counts.len() == 1;
        let dimensions: Vec<_> = (counts.into_iter())
            .map(|(index, count)| {
                let spare = self.pick(&[0, 0, 0, 1, 2, if doubled { count } else { 0 }]);
                (index, count, count + spare)
            })
            .collect();
        let shape: Vec<_> = dimensions.iter().map(|(.., size)| size.to_string()).collect();
        let filled = !self.whole_groups || self.chance(40);
        let fill = if filled {
            format!(" = {}", self.expression(ty, Spread::Uniform, 0))
        } else {
            String::new()
        };
        self.line(format!("@localmem {name}: {ty}[{}]{fill};", shape.join(", ")));
        let mut tile = Tile { name, ty, dimensions, phase: Phase::Busy };
        tile.phase = self.writing_phase(&tile);
        self.tiles.push(tile.clone());
        self.write_to(&tile);
    }

    fn writing_phase(&mut self, tile: &Tile) -> Phase {
        if tile.ty.is_integer() && tile.ty.bits() >= 32 && self.chance(15) {
            return Phase::Count;
        }
        let index = |(l, count, size): &(String, u32, u32)| match self.random.u32(..8) {
            0 => format!("{} - {l}", size - 1),
            1 if *size == 2 * count => format!("2 * {l}"),
            2 if count % 2 == 0 => format!("{l} ^ 1"),
            1..5 if size > count => format!("{l} + {}", self.random.u32(1..=size - count)),
            _ => l.clone(),
        };
        Phase::Own(tile.dimensions.iter().map(index).collect::<Vec<_>>().join(", "))
    }

    pub(super) fn phases(&self) -> Vec<Phase> {
        self.tiles.iter().map(|tile| tile.phase.clone()).collect()
    }

    /// Writes a barrier, and moves the tiles on to other phases.
    pub(super) fn barrier(&mut self) {
        self.line("@synchronize;");
        for at in 0..self.tiles.len() {
            let tile = self.tiles[at].clone();
            let writes = self.chance(if tile.phase == Phase::Read { 55 } else { 10 });
            self.tiles[at].phase = if writes { self.writing_phase(&tile) } else { Phase::Read };
        }
    }

    pub(super) fn return_to(&mut self, phases: &[Phase]) {
        if !self.phases().starts_with(phases) {
            self.line("@synchronize;");
            self.tiles.iter_mut().zip(phases).for_each(|(tile, phase)| tile.phase = phase.clone());
        }
    }

    pub(super) fn write_tile(&mut self) {
        let writable = |tile: &Tile| matches!(tile.phase, Phase::Own(_) | Phase::Count);
        if let Some(tile) = self.pick_if(&self.tiles.clone(), writable) {
            self.write_to(&tile);
        }
    }

    fn write_to(&mut self, tile: &Tile) {
        let (name, value) = (&tile.name, self.value(tile.ty));
        let statement = match &tile.phase {
            Phase::Own(cell) => format!("{name}[{cell}] {} {value};", self.pick(&["=", "=", "+="])),
            _ => {
                let index = self.index_below(tile.cells(), Spread::Varying);
                format!("atomic_add(flat({name})[{index}], {value});")
            }
        };
        let guards = Vec::from_iter(self.chance(20).then(|| self.condition(Spread::Varying, 0)));
        self.guarded_line(&guards, statement);
    }

    pub(super) fn read_tile(&mut self, ty: Type, spread: Spread) -> Option<String> {
        let readable = |tile: &Tile| match tile.phase {
            Phase::Own(_) => spread == Spread::Varying,
            ref phase => *phase == Phase::Read,
        };
        let tile = self.pick_if(&self.tiles.clone(), readable)?;
        Some(self.read_from(&tile, ty, spread))
    }

    pub(super) fn read_from(&mut self, tile: &Tile, ty: Type, spread: Spread) -> String {
        let mut guards = Vec::new();
        let indices = match &tile.phase {
            Phase::Own(cell) => cell.clone(),
            _ => {
                let index = |dimension| self.tile_index(dimension, spread, &mut guards);
                tile.dimensions.iter().map(index).collect::<Vec<_>>().join(", ")
            }
        };
        guarded_load(&guards, format!("{ty}({}[{indices}])", tile.name), self.literal(ty))
    }

    fn tile_index(
        &mut self,
        dimension: &(String, u32, u32),
        spread: Spread,
        guards: &mut Vec<String>,
    ) -> String {
        let (l, count, size) = dimension;
        if spread == Spread::Uniform || self.chance(30) {
            return self.index_below(*size, spread);
        }
        let window =
            |axis: &Axis| axis.size.parse().is_ok_and(|width: u32| count + width <= size + 1);
        match self.pick_if(&self.scope.axes.clone(), window) {
            Some(axis) if self.chance(50) => format!("{l} + {}", axis.index),
            _ if self.chance(30) => format!("{l} + {}", self.random.u32(..=size - count)),
            _ if count.is_power_of_two() && self.chance(30) => {
                format!("{l} ^ {}", self.random.u32(..*count))
            }
            _ => {
                let subscript = self.nearby_subscript(&Axis {
                    index: l.clone(),
                    size: size.to_string(),
                    spread,
                });
                guards.extend(subscript.guard);
                subscript.index
            }
        }
    }
}
