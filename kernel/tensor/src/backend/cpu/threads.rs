//! Sharing a kernel's jobs among cores, when the whole kernel may take only 50 microseconds.
//!
//! Waking a sleeping thread takes about that long. So the caller works instead of waiting, and a
//! helper stays awake for a moment afterwards, in case another kernel follows.

use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use rayon::{ThreadPool, ThreadPoolBuilder, Yield};
use stridewise_trace::Probe;

use crate::state::HELPERS;

const PATIENCE: Duration = Duration::from_micros(300);
/// One job for each thread would leave the others idle whenever one is held up.
const MOST_JOBS_PER_THREAD: usize = 4;

/// One thread for each core but the caller's. A browser has none to give.
pub(crate) fn start_helpers() -> Option<ThreadPool> {
    let wanted = std::env::var("STRIDEWISE_THREADS").ok().and_then(|text| text.trim().parse().ok());
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let helpers = wanted.filter(|&count| count > 0).unwrap_or(cores).min(1024) - 1;
    let builder = ThreadPoolBuilder::new().thread_name(|number| format!("stridewise-{number}"));
    (helpers > 0).then(|| builder.num_threads(helpers).build().ok())?
}

/// The number of threads that can work at once.
pub fn count() -> usize {
    HELPERS.as_ref().map_or(1, |pool| pool.current_num_threads() + 1)
}

/// Into how many jobs to cut `work`, if a job of less than `least` is not worth sharing.
pub fn jobs_for(work: usize, least: usize) -> usize {
    match work / least {
        0 | 1 => 1,
        _ if count() == 1 => 1,
        jobs if jobs < count() => jobs,
        jobs => (jobs / count() / 4).clamp(1, MOST_JOBS_PER_THREAD) * count(),
    }
}

/// Does each job once, on whichever thread is free.
pub fn for_each<Job: Send>(jobs: impl IntoIterator<Item = Job>, work: impl Fn(Job) + Sync) {
    let mut jobs = jobs.into_iter().peekable();
    let Some(first) = jobs.next() else { return };
    let Some(pool) = jobs.peek().and_then(|_| HELPERS.as_ref()) else {
        return [first].into_iter().chain(jobs).for_each(work);
    };
    let jobs = Vec::from_iter(jobs);
    let helpers = pool.current_num_threads().min(jobs.len());
    // The caller starts from the front and helpers from the back. So in kernel after kernel, a part
    // of a tensor tends to meet the core whose cache holds it.
    let queue = Mutex::new(jobs.into_iter());
    let queue = || queue.lock().unwrap_or_else(PoisonError::into_inner);
    let help = || std::iter::from_fn(|| queue().next_back()).for_each(&work);
    let lead = || [first].into_iter().chain(std::iter::from_fn(|| queue().next())).for_each(&work);
    run_together(pool, helpers, &help, Box::new(lead));
}

fn run_together(
    pool: &ThreadPool,
    helpers: usize,
    help: &(dyn Fn() + Sync),
    lead: Box<dyn FnOnce() + '_>,
) {
    let finished = AtomicUsize::new(0);
    pool.in_place_scope(|scope| {
        for _ in 0..helpers {
            scope.spawn(|_| {
                help();
                linger_soon();
                finished.fetch_add(1, Ordering::Relaxed);
            });
        }
        lead();
        // Leaving the scope early would put this thread to sleep until the helpers are done.
        let start = Instant::now();
        while finished.load(Ordering::Relaxed) < helpers && start.elapsed() < PATIENCE {
            std::hint::spin_loop();
        }
    });
}

/// Has this helper watch for more work, until none has come for a while.
fn linger_soon() {
    thread_local!(static IS_LINGERING: Cell<bool> = const { Cell::new(false) });
    if IS_LINGERING.get() {
        return;
    }
    rayon::spawn(|| {
        if IS_LINGERING.replace(true) {
            return;
        }
        let mut last_work = Instant::now();
        while last_work.elapsed() < PATIENCE {
            match rayon::yield_now() {
                Some(Yield::Executed) => last_work = Instant::now(),
                _ => std::hint::spin_loop(),
            }
        }
        IS_LINGERING.set(false);
    });
}

/// Like [`for_each`]. A probe that is on sees each job as a thread of its own.
pub fn for_each_watched<P: Probe, Job: Send>(
    probe: P,
    jobs: impl IntoIterator<Item = Job>,
    work: impl Fn(P, Job) + Sync,
) {
    if !P::IS_ON {
        return for_each(jobs, |job| work(probe, job));
    }
    probe.side_by_side(|| {
        jobs.into_iter().enumerate().for_each(|(number, job)| work(probe.on_thread(number), job));
    });
}
