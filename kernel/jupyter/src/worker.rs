//! Answers the requests that need evcxr, one at a time and in order.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use crossbeam_channel::Receiver;
use jupyter_protocol::JupyterMessageContent as Content;
use jupyter_protocol::*;
use serde_json::json;
use stridewise_grader::Desk;

use crate::build_folder::BuildFolder;
use crate::cell::byte_of;
use crate::failure::Failure;
use crate::interrupter::Interrupter;
use crate::relay::Output;
use crate::server::Outbox;
use crate::session::Session;
use crate::{Library, exercises};

pub struct Worker {
    /// If evcxr could not start, each cell is told why.
    session: Result<Session, String>,
    desk: Desk,
    requests: Receiver<JupyterMessage>,
    /// Requests that were waiting when a cell failed. Their cells are not run.
    doomed: VecDeque<JupyterMessage>,
    outbox: Outbox,
    interrupter: Arc<Interrupter>,
    cells_run: usize,
}

impl Worker {
    pub fn run(
        library: &Library,
        desk: Desk,
        folder: &BuildFolder,
        requests: Receiver<JupyterMessage>,
        outbox: Outbox,
        interrupter: Arc<Interrupter>,
    ) {
        let mut session =
            Session::start(library, folder, true).map_err(|error| format!("{error:#}"));
        if let Ok(session) = &mut session {
            session.entrust_to(&interrupter);
            if requests.is_empty() {
                session.warm_up();
            }
        }
        let mut worker = Worker {
            session,
            desk,
            requests,
            doomed: VecDeque::new(),
            outbox,
            interrupter,
            cells_run: 0,
        };
        while let Ok(request) = worker.requests.recv() {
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
        let outcome = match (self.desk.answer(&execute.code), &mut self.session) {
            (Some(reply), _) => exercises::show(reply, &publish),
            (None, Ok(session)) => catch_unwind(AssertUnwindSafe(|| {
                session.run(&execute.code, &publish, &self.interrupter)
            }))
            .unwrap_or_else(|_| {
                Err(Failure::new(
                    "KernelError",
                    "evcxr panicked on this cell; Jupyter's log has the details",
                ))
            }),
            (None, Err(cause)) => {
                Err(Failure::new("KernelError", format!("the kernel could not start: {cause}"))
                    .note("Run `stridewise setup`, and then restart the kernel."))
            }
        };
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

    fn complete(
        &mut self,
        CompleteRequest { code, cursor_pos }: &CompleteRequest,
    ) -> CompleteReply {
        let nothing = CompleteReply {
            cursor_start: *cursor_pos,
            cursor_end: *cursor_pos,
            ..CompleteReply::default()
        };
        let Ok(session) = &mut self.session else { return nothing };
        let Ok(found) =
            catch_unwind(AssertUnwindSafe(|| session.complete(code, byte_of(code, *cursor_pos))))
        else {
            return nothing;
        };
        let characters =
            |byte: usize| code.get(..byte).map_or(*cursor_pos, |before| before.chars().count());
        CompleteReply {
            matches: found.completions.into_iter().map(|completion| completion.code).collect(),
            cursor_start: characters(found.start_offset),
            cursor_end: characters(found.end_offset),
            ..nothing
        }
    }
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
