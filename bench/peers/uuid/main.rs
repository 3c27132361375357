//! UUIDv7 from the uuid crate, with its fast generator and no allocation.

use std::time::Instant;
use uuid::{NoContext, Timestamp, Uuid};

const BATCH: usize = 1024;
const BATCHES: usize = 10;

fn keep<T>(value: &T) {
    unsafe { std::arch::asm!("/* {0} */", in(reg) value) }
}

fn report(task: &str, mut batch: impl FnMut()) -> String {
    batch();
    let start = Instant::now();
    for _ in 0..BATCHES {
        batch();
    }
    let each = start.elapsed().as_nanos() as f64 / (BATCHES * BATCH) as f64;
    format!("{task}\tRust uuid v7\t{each}\n")
}

fn main() {
    let mut texts = [[0u8; 36]; BATCH];
    for _ in std::io::stdin().lines() {
        let one = report("one", || {
            for text in texts.iter_mut() {
                Uuid::now_v7().hyphenated().encode_lower(text);
            }
            keep(&texts);
        });
        let batch = report("batch", || {
            let now = Timestamp::now(NoContext);
            for text in texts.iter_mut() {
                Uuid::new_v7(now).hyphenated().encode_lower(text);
            }
            keep(&texts);
        });
        let parse = report("parse", || {
            keep(&texts);
            for text in texts.iter() {
                keep(&Uuid::try_parse_ascii(text).unwrap());
            }
        });
        println!("{one}{batch}{parse}");
    }
}
