//! Sketches, and the lower bound that two of them give.

/// No coordinate is further from 0, so that the difference of two fits in 16 bits.
pub const MAX_COORDINATE: i16 = 16_000;
/// The most coordinates that a sketch may have.
pub const MAX_WIDTH: usize = 256;

/// How the differences of two sketches' coordinates combine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Norm {
    /// Their sum, for filter vectors.
    Sum,
    /// Their maximum, for distances to pivots.
    Max,
}

/// What the sketches of one tree mean.
///
/// With `apart = step * norm - slack`, and `gap` the difference of their sizes, two objects are at least
/// `max(apart + gap * gap_added, gap * gap_alone)` apart.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shape {
    /// The number of coordinates: a multiple of 16, at most [`MAX_WIDTH`].
    pub width: usize,
    /// How their differences combine.
    pub norm: Norm,
    /// The distance that one step of a coordinate stands for.
    pub step: f64,
    /// What rounding may have added to a bound.
    pub slack: f64,
    /// What each unit of a gap in size adds to the coordinates' bound.
    pub gap_added: f64,
    /// What each unit of a gap in size costs at least.
    pub gap_alone: f64,
}

impl Shape {
    /// The bound for coordinates that are `steps` apart and sizes that are `gap` apart.
    #[inline(always)]
    pub(crate) fn bound(&self, steps: i32, gap: i32) -> f64 {
        let (steps, gap) = (f64::from(steps), f64::from(gap));
        let (added, alone) = (steps * self.step - self.slack + gap * self.gap_added, gap * self.gap_alone);
        if added > alone { added } else { alone }
    }

    /// The bound that two sketches give. A tree keeps its sketches in fewer bits, so its bounds can be a little lower.
    pub fn between(&self, a: &Sketch, b: &Sketch) -> f64 {
        let gaps = a.coordinates.iter().zip(&b.coordinates).map(|(a, b)| i32::from(a.abs_diff(*b)));
        let steps = if self.norm == Norm::Sum { gaps.sum() } else { gaps.max().unwrap_or(0) };
        self.bound(steps, a.size.abs_diff(b.size).into())
    }
}

/// A summary of one object.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sketch {
    /// As many as [`Shape::width`], none beyond [`MAX_COORDINATE`].
    pub coordinates: Vec<i16>,
    /// How many parts the object has.
    pub size: u16,
}

/// The sketches of all objects that a tree is built from. An object is known by its position here.
#[derive(Clone, Debug)]
pub struct Sketches {
    pub(crate) shape: Shape,
    coordinates: Vec<i16>,
    pub(crate) sizes: Vec<u16>,
}

impl Sketches {
    /// No sketches yet, and room for `count`.
    ///
    /// # Panics
    /// If the shape's width is not one that [`Shape::width`] allows.
    pub fn with_capacity(shape: Shape, count: usize) -> Self {
        assert!(shape.width.is_multiple_of(16) && (16..=MAX_WIDTH).contains(&shape.width));
        Self { shape, coordinates: Vec::with_capacity(count * shape.width), sizes: Vec::with_capacity(count) }
    }

    /// Adds the next object's sketch.
    ///
    /// # Panics
    /// If it is not as wide as the shape says.
    pub fn push(&mut self, sketch: &Sketch) {
        assert_eq!(sketch.coordinates.len(), self.shape.width);
        self.coordinates.extend(sketch.coordinates.iter().map(|value| *value.clamp(&-MAX_COORDINATE, &MAX_COORDINATE)));
        self.sizes.push(sketch.size);
    }

    #[inline(always)]
    pub(crate) fn sum(&self, object: u32) -> i32 {
        self.get(object).iter().map(|&value| i32::from(value)).sum()
    }

    #[inline(always)]
    pub(crate) fn get(&self, object: u32) -> &[i16] {
        &self.coordinates[object as usize * self.shape.width..][..self.shape.width]
    }
}
