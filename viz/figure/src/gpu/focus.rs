//! What is picked out of one phase: a thread, a line of the shader, and one request of that line.

use stridewise_layout::OrderBy;
use stridewise_wgsl::{Phase, Request, Space, Touch, Traffic};

use super::Stepped;
use crate::Color;

/// How many lines are listed. Beyond that, the cheapest are left out.
pub const MOST_ACCESSES: usize = 8;

/// All that one line does to one variable, in one phase.
#[derive(Clone, Copy)]
pub struct Access {
    pub line: u32,
    pub variable: usize,
    pub touch: Touch,
    pub traffic: Traffic,
    pub worst: u64,
}

impl Access {
    pub fn includes(&self, request: &Request) -> bool {
        (self.line, self.touch, self.variable) == (request.line, request.touch, request.variable)
    }
}

/// What a request costs, where a whole warp that wastes nothing costs 4.
pub fn cost(request: &Request) -> u64 {
    let traffic = request.traffic();
    match request.space {
        Space::Storage => traffic.transactions / u64::from(request.words),
        Space::Workgroup | Space::Uniform | Space::Thread => 4 * traffic.ways,
    }
    .max(4)
}

/// In the order of the source, and how many more there are.
pub fn accesses(phase: &Phase) -> (Vec<Access>, usize) {
    let mut all: Vec<Access> = Vec::new();
    for request @ &Request { line, variable, touch, .. } in &phase.requests {
        let place = all.iter().position(|known| known.includes(request)).unwrap_or_else(|| {
            all.push(Access { line, variable, touch, traffic: Traffic::default(), worst: 0 });
            all.len() - 1
        });
        all[place].traffic = [all[place].traffic, request.traffic()].into_iter().sum();
        all[place].worst = all[place].worst.max(cost(request));
    }
    all.order_by(|access| std::cmp::Reverse(access.worst));
    let more = all.drain(all.len().min(MOST_ACCESSES)..).len();
    all.order_by(|access| (access.line, access.touch, access.variable));
    (all, more)
}

/// Each thread of a warp has a colour, and takes it wherever it goes.
pub fn lane_color(thread: u32) -> Color {
    Color::ramp(u64::from(thread % 32), 32)
}

pub struct Focus<'a> {
    pub number: usize,
    pub phase: &'a Phase,
    pub accesses: &'a [Access],
    pub thread: Option<u32>,
    pub request: Option<&'a Request>,
}

impl<'a> Focus<'a> {
    pub fn new(stepped: &'a Stepped, number: usize) -> Focus<'a> {
        let (phase, accesses) = (&stepped.run.phases[number], &stepped.accesses[number].0[..]);
        let thread = stepped.figure.thread.filter(|&thread| thread < stepped.thread_count());
        let picked = stepped.figure.access.and_then(|place| accesses.get(place));
        let wrong = stepped.findings_in(number).next();
        let leader = thread.or_else(|| stepped.culprits(wrong?).next());
        let merit = |request: &&Request| {
            let is_wrong = wrong.is_some_and(|it| {
                it.line == request.line && it.word.is_some_and(|it| it.0 == request.variable)
            });
            (
                request.threads.iter().any(|&(its, _)| Some(its) == leader),
                is_wrong,
                cost(request),
                request.space == Space::Workgroup,
            )
        };
        let listed =
            phase.requests.iter().filter(|it| picked.is_none_or(|access| access.includes(it)));
        Focus { number, phase, accesses, thread, request: listed.rev().max_by_key(merit) }
    }

    /// Each access of the phase: its request, its thread and its first word.
    pub fn touches(&self) -> impl Iterator<Item = (&'a Request, u32, u32)> + use<'a> {
        let each = |request: &'a Request| {
            request.threads.iter().map(move |&(thread, word)| (request, thread, word))
        };
        self.phase.requests.iter().flat_map(each)
    }
}
