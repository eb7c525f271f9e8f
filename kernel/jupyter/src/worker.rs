//! Answers the requests that need evcxr, one at a time and in order.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use crossbeam_channel::Receiver;
use jupyter_protocol::JupyterMessageContent as Content;
use jupyter_protocol::*;
use serde_json::json;
use stridewise_grader::{ExerciseCell, Material, NotebookGrader};
use stridewise_prebuilt::Prebuilt;

use crate::build_folder::BuildFolder;
use crate::cell::byte_of;
use crate::failure::Failure;
use crate::interrupter::Interrupter;
use crate::relay::Output;
use crate::server::Outbox;
use crate::session::{Client, Session};
use crate::{assist, exercises};

pub struct Worker {
    /// If evcxr could not start, each cell is told why.
    session: Result<Session, String>,
    grader: NotebookGrader,
    requests: Receiver<JupyterMessage>,
    /// Requests that were waiting when a cell failed. Their cells are not run.
    doomed: VecDeque<JupyterMessage>,
    outbox: Outbox,
    interrupter: Arc<Interrupter>,
    cells_run: usize,
}

impl Worker {
    pub fn run(
        course: Material,
        folder: &BuildFolder,
        requests: Receiver<JupyterMessage>,
        outbox: Outbox,
        interrupter: Arc<Interrupter>,
    ) {
        let (library, early) = wait_for_library(&course, &requests, &outbox);
        let session = library.and_then(|library| Session::start(library, folder));
        let mut session = session.map_err(|error| format!("{error:#}"));
        if let Ok(session) = &mut session {
            interrupter.watch(session.context.process_handle());
            if early.is_none() && requests.is_empty() {
                assist::warm_up(session);
            }
        }
        let mut worker = Worker {
            session,
            grader: NotebookGrader::new(course),
            requests,
            doomed: VecDeque::new(),
            outbox,
            interrupter,
            cells_run: 0,
        };
        for request in early.into_iter().chain(worker.requests.clone()) {
            worker.answer(&request, true);
            while let Some(request) = worker.doomed.pop_front() {
                worker.answer(&request, false);
            }
        }
    }

    fn answer(&mut self, request: &JupyterMessage, may_run: bool) {
        self.outbox.publish(Status::busy(), request);
        match &request.content {
            Content::ExecuteRequest(execute) => {
                let aborted =
                    ExecuteReply { status: ReplyStatus::Aborted, ..ExecuteReply::default() };
                let reply = if may_run { self.execute(execute, request) } else { aborted };
                self.interrupter.cell_ended();
                self.outbox.reply(reply, request);
            }
            Content::CompleteRequest(complete) => {
                let reply = self.complete(complete);
                self.outbox.reply(reply, request);
            }
            Content::InspectRequest(inspect) => {
                let reply = self.inspect(inspect);
                self.outbox.reply(reply, request);
            }
            _ => {}
        }
        self.outbox.publish(Status::idle(), request);
    }

    fn execute(&mut self, execute: &ExecuteRequest, request: &JupyterMessage) -> ExecuteReply {
        self.cells_run += usize::from(execute.store_history && !execute.silent);
        let execution_count = ExecutionCount::new(self.cells_run);
        let announce = |content: Content| {
            if !execute.silent {
                self.outbox.publish(content, request);
            }
        };
        announce(ExecuteInput { code: execute.code.clone(), execution_count }.into());

        let publish =
            |output| announce(message_for(output, execution_count, &request.header.msg_id));
        let client = Client { publish: &publish, interrupter: &self.interrupter };
        let cell = ExerciseCell::of(&execute.code);
        let outcome = match (cell.check, &mut self.session) {
            (Some(name), _) => exercises::check(&mut self.grader, name, &cell.text, &publish),
            _ if cell.text.trim().is_empty() => Ok(()),
            (None, Ok(session)) => {
                guarded(|| run(session, &cell.text, client)).unwrap_or_else(|| {
                    let words = "evcxr panicked on this cell; Jupyter's log has the details";
                    Err(Failure::new("KernelError", words))
                })
            }
            (None, Err(cause)) => {
                Err(Failure::new("KernelError", format!("the kernel could not start: {cause}"))
                    .note("Run `stridewise setup`, and then restart the kernel."))
            }
        };
        let outcome = outcome.and(exercises::hints(&self.grader, &cell, &publish));
        let reply = ExecuteReply {
            execution_count,
            user_expressions: Some(Default::default()),
            ..ExecuteReply::default()
        };
        let Err(failure) = outcome else { return reply };
        let error = ReplyError::from(failure);
        let ReplyError { ename, evalue, traceback } = error.clone();
        announce(ErrorOutput { ename, evalue, traceback }.into());
        if execute.stop_on_error {
            self.doomed.extend(self.requests.try_iter());
        }
        ExecuteReply { status: ReplyStatus::Error, error: Some(Box::new(error)), ..reply }
    }

    fn complete(&mut self, request: &CompleteRequest) -> CompleteReply {
        let CompleteRequest { code, cursor_pos } = request;
        let byte = byte_of(code, *cursor_pos);
        let found = self.ask(|session| assist::complete(session, code, byte));
        let (matches, bytes) = found.unwrap_or((Vec::new(), byte..byte));
        let [cursor_start, cursor_end] = [bytes.start, bytes.end]
            .map(|byte| code.get(..byte).map_or(*cursor_pos, |before| before.chars().count()));
        CompleteReply { matches, cursor_start, cursor_end, ..CompleteReply::default() }
    }

    fn inspect(
        &mut self,
        InspectRequest { code, cursor_pos, .. }: &InspectRequest,
    ) -> InspectReply {
        let docs = self.ask(|session| assist::docs_at(session, code, byte_of(code, *cursor_pos)));
        let found = docs.is_some();
        let data = Media::new(Vec::from_iter(docs.map(MediaType::Plain)));
        InspectReply { found, data, ..InspectReply::default() }
    }

    fn ask<T>(&mut self, question: impl FnOnce(&mut Session) -> Option<T>) -> Option<T> {
        let session = self.session.as_mut().ok()?;
        guarded(|| question(session))?
    }
}

/// It is there at once, unless Rust has been updated since set-up. Then the first request is told
/// why it waits, and is given back too.
fn wait_for_library(
    course: &Material,
    requests: &Receiver<JupyterMessage>,
    outbox: &Outbox,
) -> (anyhow::Result<Prebuilt>, Option<JupyterMessage>) {
    std::thread::scope(|scope| {
        let (provider, start) = (scope.spawn(|| (course.library)()), Instant::now());
        let mut early = None;
        while !provider.is_finished() {
            std::thread::sleep(Duration::from_millis(5));
            if early.is_none() && start.elapsed() > Duration::from_secs(3) {
                let words = "The library is not ready for this version of Rust. Getting it ready can \
                             take some minutes, once.\n";
                let tell = |it: &JupyterMessage| outbox.publish(StreamContent::stderr(words), it);
                early = requests.try_recv().ok().inspect(tell);
            }
        }
        (provider.join().unwrap_or_else(|_| Err(anyhow::anyhow!("set-up panicked"))), early)
    })
}

/// A panic in evcxr or in rust-analyzer must cost only the one request.
fn guarded<T>(work: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok()
}

fn run(session: &mut Session, text: &str, client: Client) -> Result<(), Failure> {
    let Some(name) = assist::asked_about(text).filter(|name| !session.is_fallible(name)) else {
        return session.run(text, client);
    };
    let docs = assist::docs_at(session, name, name.len());
    let docs = docs.ok_or_else(|| Failure::new("Error", format!("nothing is called `{name}`")))?;
    (client.publish)(Output::Result(vec![("text/plain".to_owned(), docs)]));
    Ok(())
}

/// A live figure's name includes `cell_id`, so that updates never reach another cell's output.
fn message_for(output: Output, execution_count: ExecutionCount, cell_id: &str) -> Content {
    let bundle = |media: Vec<(String, String)>| {
        Media::new(
            media
                .into_iter()
                .map(|(kind, content)| MediaType::Other((kind, json!(content))))
                .collect(),
        )
    };
    match output {
        Output::Text { is_error: false, text } => StreamContent::stdout(&text).into(),
        Output::Text { is_error: true, text } => StreamContent::stderr(&text).into(),
        Output::Result(media) => {
            // `None` would be sent as null, which the protocol does not allow.
            let transient = Some(Transient { display_id: None });
            ExecuteResult { transient, ..ExecuteResult::new(execution_count, bundle(media)) }.into()
        }
        Output::Figure { id, is_update, media } => {
            let transient = Transient { display_id: id.map(|id| format!("{cell_id}-{id}")) };
            let (data, metadata) = (bundle(media), Default::default());
            match is_update {
                true => UpdateDisplayData { data, metadata, transient }.into(),
                false => DisplayData { data, metadata, transient: id.map(|_| transient) }.into(),
            }
        }
    }
}
