//! Chrome's Trace Event Format, which Perfetto opens too. Its times are in microseconds.

use serde_json::{Map, Value, json};
use stridewise_figure::Usage;

use super::{Call, Profile};

impl Profile {
    /// The JSON of a trace: a slice for each call, and a counter for memory.
    pub fn to_chrome_trace(&self) -> String {
        let slice = |Call { site, phase, start, seconds, bytes, flops, copies }: &Call| {
            let copies = Vec::from_iter(
                copies.iter().map(|(reason, bytes)| json!({"reason": reason, "bytes": bytes})),
            );
            let details = json!({"line": site.line(), "module": self.module_of(site), "bytes": bytes, "flops": flops, "copies": copies});
            json!({"ph": "X", "name": site.op, "cat": phase.to_string(), "ts": start * 1e6, "dur": seconds * 1e6, "pid": 1, "tid": 1, "args": details})
        };
        let counter = |&(time, bytes): &(f64, [u64; 5])| {
            let uses = Map::from_iter(
                Usage::USES.map(String::from).into_iter().zip(bytes.map(Value::from)),
            );
            json!({"ph": "C", "name": "memory", "ts": time * 1e6, "pid": 1, "args": uses})
        };
        let events = self.calls.iter().map(slice).chain(self.memory.timeline.iter().map(counter));
        json!({"traceEvents": Vec::from_iter(events), "displayTimeUnit": "ms"}).to_string()
    }
}
