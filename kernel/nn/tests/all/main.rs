//! The crate's tests are one program, since each further one would be compiled and linked anew.

mod csv;
#[cfg(feature = "download")]
mod downloads;
mod files;
mod models;
mod modules;
mod optimizers;
mod pitfalls;
mod tensor_files;
mod training;
