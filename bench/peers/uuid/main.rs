//! UUIDv7 from the uuid crate, with its fast generator and no allocation.

use std::hint::black_box;
use std::time::Instant;
use uuid::{NoContext, Timestamp, Uuid};

const BATCH: usize = 1024;
const BATCHES: usize = 10;

fn report(task: &str, mut batch: impl FnMut()) -> String {
    batch();
    let start = Instant::now();
    for _ in 0..BATCHES {
        batch();
    }
    let each = start.elapsed().as_nanos() as f64 / (BATCHES * BATCH) as f64;
    format!("{task}\tuuid\t{each}\n")
}

fn main() {
    let mut texts = [[0u8; 36]; BATCH];
    for _ in std::io::stdin().lines() {
        let one = report("one", || {
            for text in texts.iter_mut() {
                Uuid::now_v7().hyphenated().encode_lower(text);
            }
            black_box(&texts);
        });
        let batch = report("batch", || {
            let now = Timestamp::now(NoContext);
            for text in texts.iter_mut() {
                Uuid::new_v7(now).hyphenated().encode_lower(text);
            }
            black_box(&texts);
        });
        let parse = report("parse", || {
            black_box(&texts);
            for text in texts.iter() {
                black_box(&Uuid::try_parse_ascii(text).unwrap());
            }
        });
        println!("{one}{batch}{parse}");
    }
}
