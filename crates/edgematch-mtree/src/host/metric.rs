/// Why bytes are not an object.
pub type DecodeError = Box<dyn std::error::Error + Send + Sync>;

/// A host's own type of object, and the distance between two of them.
///
/// The distance must be a pseudometric: finite, from 0 up, 0 from an object to itself, symmetric, and with the triangle
/// inequality. It must give the same value each time. [`check_axioms`](super::check_axioms) looks for exceptions.
///
/// Rounding, also that of `f32`, is allowed for: a few millionths of each distance, and a thousandth of the typical
/// distance between the stored objects. A metric that can be further off states its [`rounding`](Self::rounding).
pub trait Metric: Send + Sync {
    /// What is stored and searched for.
    type Object: Send + Sync;

    /// The name that an index records, and must be opened with. Change it whenever distances or bytes change.
    fn name(&self) -> &str;

    /// The distance between two objects.
    fn distance(&self, a: &Self::Object, b: &Self::Object) -> f64;

    /// Appends an object's bytes.
    fn encode(&self, object: &Self::Object, out: &mut Vec<u8>);

    /// The object that [`encode`](Self::encode) gave these bytes for.
    fn decode(&self, bytes: &[u8]) -> Result<Self::Object, DecodeError>;

    /// The same value as [`distance`](Self::distance), or `None` to give up on one that is above `limit`.
    fn distance_within(&self, a: &Self::Object, b: &Self::Object, _limit: f64) -> Option<f64> {
        Some(self.distance(a, b))
    }

    /// Whether every distance is an exact whole number. Then bounds are rounded up, and ties need not be measured.
    fn is_whole(&self) -> bool {
        false
    }

    /// By how much rounding may break the triangle inequality on account of this stored object.
    fn rounding(&self, _object: &Self::Object) -> f64 {
        0.0
    }

    /// Why the distance of these two is NaN, negative or infinite. It becomes part of the error.
    fn diagnose(&self, _a: &Self::Object, _b: &Self::Object) -> Option<String> {
        None
    }
}
