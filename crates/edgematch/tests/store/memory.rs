use edgematch::SchemaOptions;

use crate::{graph, on_one_thread, options, place, scale};

const SEGMENT: usize = 3000;

/// The most heap that a load of this many segments takes. Only one thread's is counted, so it does all the work.
fn peak(segments: usize) -> u64 {
    let (_parent, path) = place();
    let load = || {
        let store = options().segment_limit(SEGMENT).create_on_commit(&path, SchemaOptions::default()).unwrap();
        let mut batch = store.write().unwrap();
        for seed in 0..segments * SEGMENT {
            let mut graph = graph(&format!("g{seed}"), seed);
            graph.set_property("note", "x".repeat(500));
            batch.add(graph).unwrap();
        }
        assert_eq!(batch.commit().unwrap().graphs, segments * SEGMENT);
    };
    on_one_thread(|| allocation_counter::measure(load).bytes_max)
}

#[test]
fn a_load_takes_the_memory_of_one_segment() {
    let many = scale(10, 100);
    let (small, large) = (peak(2), peak(many));
    println!("peak heap in bytes, with {SEGMENT} graphs a segment: {small} for 2 segments, {large} for {many}");
    // A finished segment keeps only its directory of sections, while its graphs would take 1.6 MB.
    assert!(large < small + small / 4 + 4096 * many as u64);
}
