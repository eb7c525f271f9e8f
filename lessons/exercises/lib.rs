//! Every solution and check in one crate, so that clippy and an editor see them. The grader does
//! not use it: `stridewise prove` is what tests the exercises.

#![expect(clippy::needless_range_loop, reason = "an index says more to a beginner than a zip")]
#![expect(missing_docs, reason = "a solution's comments are its task")]

include!(concat!(env!("OUT_DIR"), "/modules.rs"));
