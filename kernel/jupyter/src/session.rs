//! One evcxr context with the library loaded: it runs cells and knows what became of variables.

use std::collections::BTreeMap;
use std::process::Command;
use std::{env, fs, thread};

use anyhow::{Context, Result, anyhow};
use evcxr::{CommandContext, Completions, Error, EvalContext, EvalContextOutputs, EvalOutputs};
use stridewise::notebook::INTERRUPT_FILE;

use crate::Library;
use crate::build_folder::BuildFolder;
use crate::cell::{Cell, SENTINEL};
use crate::failure::Failure;
use crate::hints::{self, Gone};
use crate::interrupter::Interrupter;
use crate::relay::{Output, Relay, Testimony};

/// evcxr tries `evcxr_display` on a cell's last expression. If that does not compile, as for a
/// value that holds a borrow, it compiles the cell again to print the value. A type's own method
/// wins.
///
/// The trait cannot be in the library. In the stock kernel, rustc would suggest importing it, and
/// evcxr would report that in place of trying again.
const PRELUDE: &str = r#"
use stridewise::prelude::*;
trait StridewiseDisplay: std::fmt::Debug {
    fn evcxr_display(&self) { stridewise::notebook::display_result(&(), format!("{self:?}")) }
}
impl<T: std::fmt::Debug + std::any::Any> StridewiseDisplay for T {
    fn evcxr_display(&self) { stridewise::notebook::display_result(self, format!("{self:?}")) }
}
impl<T: std::fmt::Debug> StridewiseDisplay for [T] {}
impl StridewiseDisplay for str {}"#;

pub struct Session {
    context: CommandContext,
    streams: EvalContextOutputs,
    gone: BTreeMap<String, Gone>,
    has_seen_question_mark: bool,
}

impl Session {
    /// Starts evcxr and loads the prelude. With `offline`, Cargo may not fetch what that needs.
    pub fn start(library: &Library, folder: &BuildFolder, offline: bool) -> Result<Session> {
        folder.fill_from(&library.prebuilt)?;
        let (context, streams) = EvalContext::with_subprocess_command(cell_process(folder)?)?;
        let mut context = CommandContext::with_eval_context(context);
        // Any earlier, evcxr's own first build would prune the lock file to nothing.
        let lock = library.workspace.join("Cargo.lock");
        fs::copy(&lock, folder.package().join("Cargo.lock"))
            .with_context(|| format!("reading {}", lock.display()))?;

        let path = serde_json::to_string(&library.workspace.join("kernel").join("dylib"))?;
        let features = r#"features = ["download", "gpu"]"#;
        let source = format!(r#"package = "stridewise-dylib", path = {path}, {features}"#);
        let dependency = format!(":dep stridewise = {{ {source} }}");
        let opening = format!(":offline {}\n{dependency}\n{PRELUDE}", u8::from(offline));
        context.execute(&opening).map_err(|error| anyhow!("loading the library: {error}"))?;
        context.execute(":offline 0")?;
        Ok(Session { context, streams, gone: BTreeMap::new(), has_seen_question_mark: false })
    }

    pub fn entrust_to(&self, interrupter: &Interrupter) {
        interrupter.watch(self.context.process_handle());
    }

    /// Runs a cell that calls the library. To have compiled one does not show that it will load.
    pub fn try_out(&mut self) -> Result<()> {
        self.context.execute("Tensor::zeros([1]).sum();").map(drop).map_err(|error| {
            let complaints = Vec::from_iter(self.streams.stderr.try_iter()).join("\n");
            anyhow!("the library was compiled, but a cell cannot use it: {error}\n{complaints}")
        })
    }

    /// rust-analyzer reads the library only when it first needs a type. This makes it need one.
    pub fn warm_up(&mut self) {
        let code = "(Tensor::zeros([1]) + 1.0).su";
        self.complete(code, code.len());
    }

    pub fn complete(&mut self, code: &str, byte: usize) -> Completions {
        let nothing =
            Completions { start_offset: byte, end_offset: byte, ..Completions::default() };
        let mut found = self.context.completions(code, byte).unwrap_or(nothing);
        found.completions.retain(|completion| {
            completion.code != SENTINEL && !completion.code.starts_with("evcxr_")
        });
        found
    }

    pub fn run(
        &mut self,
        code: &str,
        publish: &(dyn Fn(Output) + Sync),
        interrupter: &Interrupter,
    ) -> Result<(), Failure> {
        let cell = Cell::new(code);
        // evcxr allows `?` once one has failed to compile. If that one is in a last expression, it
        // also gives up on drawing the value, so the first is ours.
        if !self.has_seen_question_mark && cell.tokens().iter().any(|token| token.text() == "?") {
            self.has_seen_question_mark =
                self.context.execute("stridewise::Result::<()>::Ok(())?;").is_ok();
        }
        let (before, bindings) = (self.variables(), cell.bindings());
        let is_rebound = |name: &&String| before.contains_key(*name) && !code.contains(":clear");
        let rebound: Vec<&str> = bindings.iter().filter(is_rebound).map(String::as_str).collect();
        let (result, testimony) = self.execute(&cell.instrumented(&rebound), publish, interrupter);

        let failure = match result {
            Ok(outputs)
                if !cell.has_code()
                    || self.context.variables_and_types().any(|(name, _)| name == SENTINEL) =>
            {
                if !outputs.is_empty() {
                    publish(Output::Result(outputs.content_by_mime_type.into_iter().collect()));
                }
                if cell.has_code() {
                    self.note_missing(before.into_keys(), Gone::Moved);
                }
                return Ok(());
            }
            Err(Error::CompilationErrors(errors)) => {
                return Err(Failure::of_compiling(&cell, &errors, &self.gone));
            }
            Err(Error::SubprocessTerminated(_)) if interrupter.has_killed() => {
                Failure::new("Killed", "the cell was interrupted twice")
            }
            Err(Error::SubprocessTerminated(how)) => Failure::of_crash(&how),
            Err(other) => {
                return Err(Failure::new("CompileError", other).with_fix(hints::for_syntax(&cell)));
            }
            Ok(_) => {
                let failure = self.explain(&cell, &testimony);
                self.restore(&testimony.kept, &before, failure)
            }
        };
        let lost = self.note_missing(before.into_keys().chain(bindings), Gone::Lost);
        Err(match lost.is_empty() {
            true => failure,
            false => failure.note(format!("Not defined now: {}", lost.join(", "))),
        })
    }

    fn execute(
        &mut self,
        code: &str,
        publish: &(dyn Fn(Output) + Sync),
        interrupter: &Interrupter,
    ) -> (Result<EvalOutputs, Error>, Testimony) {
        let (finish, done) = crossbeam_channel::bounded(1);
        thread::scope(|scope| {
            let relay = scope.spawn(|| Relay::new(publish, interrupter).run(&self.streams, &done));
            // Moved in here, so that even a panic in evcxr ends the relay.
            let finish = finish;
            let result = self.context.execute(code);
            _ = finish.send(!matches!(result, Err(Error::SubprocessTerminated(_))));
            (result, relay.join().unwrap_or_default())
        })
    }

    /// Why a cell that compiled did not reach its end.
    fn explain(&self, cell: &Cell, testimony: &Testimony) -> Failure {
        if testimony.was_interrupted {
            return Failure::new("Interrupted", "the cell was stopped");
        }
        let Some((last, earlier)) = testimony.panics.split_last() else {
            return Failure::new(
                "Error",
                testimony.last_complaint.as_deref().unwrap_or("the cell returned early"),
            );
        };
        let mut failure = Failure::new("Panic", &last.message);
        failure = match last.file.replace('\\', "/").as_str() {
            "src/lib.rs" => {
                failure.at_line(cell, &self.context.last_source().unwrap_or_default(), last.line)
            }
            file => failure.note(format!("at {file}:{}", last.line)),
        };
        earlier.last().into_iter().fold(failure, |failure, panic| {
            failure.note(format!("after an earlier panic: {}", panic.message))
        })
    }

    /// Puts back the variables that the failed cell had bound again.
    fn restore(
        &mut self,
        kept: &[String],
        types: &BTreeMap<String, String>,
        failure: Failure,
    ) -> Failure {
        let binding = |name: &String| {
            Some(format!(
                "let mut {name}: {} = stridewise::notebook::restore({name:?});",
                types.get(name)?
            ))
        };
        let code: String = kept.iter().filter_map(binding).collect();
        match !code.is_empty() && self.context.execute(&code).is_ok() {
            true => failure.note(format!("As before this cell: {}", kept.join(", "))),
            false => failure,
        }
    }

    fn variables(&self) -> BTreeMap<String, String> {
        let users = self.context.variables_and_types().filter(|&(name, _)| name != SENTINEL);
        users.map(|(name, type_name)| (name.to_owned(), type_name.to_owned())).collect()
    }

    /// Remembers which of `names` no longer exist, for a later hint, and returns them.
    fn note_missing(&mut self, names: impl Iterator<Item = String>, why: Gone) -> Vec<String> {
        let present = self.variables();
        self.gone.retain(|name, _| !present.contains_key(name));
        let missing: BTreeMap<_, _> =
            names.filter(|name| !present.contains_key(name)).map(|name| (name, why)).collect();
        self.gone.extend(missing.clone());
        missing.into_keys().collect()
    }
}

/// This same program, which `runtime_hook` turns into the process that loads and runs cells.
fn cell_process(folder: &BuildFolder) -> Result<Command> {
    let mut command = Command::new(env::current_exe()?);
    command.env(INTERRUPT_FILE, folder.interrupt_file());
    Ok(command)
}
