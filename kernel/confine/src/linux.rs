//! A jail for root, and Landlock for everybody else.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::{env, io, thread};

use landlock::{
    ABI, Access, AccessFs, AccessNet, CompatLevel, Compatible, Ruleset, RulesetAttr,
    RulesetCreatedAttr, Scope, path_beneath_rules,
};
use rustix::process::{Gid, Uid, chdir, chroot};
use rustix::thread::{set_thread_gid, set_thread_groups, set_thread_uid};
use tempfile::TempDir;

use crate::{Mechanism, private_folder, scratch};

const NOBODY: u32 = 65534;

/// Starts a program so that it can read some files, and work in one folder.
pub struct Sandbox {
    /// The program's shared libraries are among them.
    readable: Vec<PathBuf>,
    /// Holds the jail's root, with a link to each of those files.
    jail: Option<TempDir>,
}

impl Sandbox {
    /// One for `program`, which may read `files`. A folder to be listed comes after its files.
    /// Only starting the program shows whether the means work.
    pub fn new(means: Mechanism, program: &Path, files: &[PathBuf]) -> io::Result<Sandbox> {
        let readable =
            [vec![program.to_owned()], files.to_vec(), shared_libraries(program)?].concat();
        let jail = match means {
            Mechanism::Jail if rustix::process::geteuid().is_root() => Some(jail_with(&readable)?),
            Mechanism::Jail => return Err(io::Error::other("only root can change users")),
            Mechanism::Landlock => None,
        };
        Ok(Sandbox { readable, jail })
    }

    /// How it confines.
    pub fn means(&self) -> Mechanism {
        if self.jail.is_some() { Mechanism::Jail } else { Mechanism::Landlock }
    }

    /// A new folder for the program to work in.
    pub fn scratch(&self) -> io::Result<TempDir> {
        let Some(jail) = &self.jail else { return scratch() };
        // All of them are nobody's, but their parent cannot be listed, nor their names guessed.
        let folder = private_folder("work-").rand_bytes(20).tempdir_in(root_of(jail))?;
        chown(&folder, Some(NOBODY), Some(NOBODY)).map(|()| folder)
    }

    /// Starts `command` in a `folder` from [`Sandbox::scratch`], with none of our environment.
    #[expect(unsafe_code, reason = "a child's root can be changed only between fork and exec")]
    pub fn spawn(&self, command: &mut Command, folder: &Path) -> io::Result<Child> {
        // Without /proc and /etc, the loader has to be told where to look.
        let mut places = Vec::from_iter(self.readable.iter().filter_map(|file| file.parent()));
        places.dedup();
        let places = env::join_paths(places).map_err(io::Error::other)?;
        command.env_clear().env("LD_LIBRARY_PATH", places).current_dir(folder);
        let Some(jail) = &self.jail else {
            // Landlock binds a thread and all that it starts, so it gets a thread of its own.
            let start = || restrict(&self.readable, &[folder]).and_then(|()| command.spawn());
            return thread::scope(|scope| scope.spawn(start).join().expect("it does not panic"));
        };
        let root = std::ffi::CString::new(root_of(jail).as_os_str().as_encoded_bytes())?;
        // SAFETY: the closure makes system calls, and neither allocates nor takes a lock.
        unsafe { command.pre_exec(move || Ok(chroot(&*root).and_then(|()| become_nobody())?)) };
        command.spawn()
    }
}

/// From now on this process can open no file. It must have one thread, and be in an empty folder.
pub fn seal(means: Mechanism) -> io::Result<()> {
    match means {
        Mechanism::Jail => {
            Ok(chroot(".").and_then(|()| chdir("/")).and_then(|()| become_nobody())?)
        }
        Mechanism::Landlock => restrict(&[], &[]),
    }
}

fn become_nobody() -> rustix::io::Result<()> {
    set_thread_groups(&[])?;
    set_thread_gid(Gid::from_raw(NOBODY))?;
    set_thread_uid(Uid::from_raw(NOBODY))
}

/// What a newer kernel can also refuse, such as signals and TCP, it is asked to.
fn restrict(readable: &[PathBuf], writable: &[&Path]) -> io::Result<()> {
    let (oldest, newest) = (ABI::V2, ABI::V6);
    let apply = || {
        Ruleset::default()
            .set_compatibility(CompatLevel::HardRequirement)
            .handle_access(AccessFs::from_all(oldest))?
            .set_compatibility(CompatLevel::BestEffort)
            .handle_access(AccessFs::from_all(newest))?
            .handle_access(AccessNet::from_all(newest))?
            .scope(Scope::from_all(newest))?
            .create()?
            .add_rules(path_beneath_rules(readable, AccessFs::from_read(newest)))?
            .add_rules(path_beneath_rules(writable, AccessFs::from_all(newest)))?
            .restrict_self()
    };
    apply().map(drop).map_err(io::Error::other)
}

/// As `ldd` lists them: `libc.so.6 => /lib/libc.so.6 (0x7f12)`, and the loader without an arrow.
fn shared_libraries(program: &Path) -> io::Result<Vec<PathBuf>> {
    let listing = Command::new("ldd").arg(program).output()?.stdout;
    let path = |line: &str| {
        let path = line.rsplit("=> ").next()?.rsplit_once(" (0x")?.0.trim();
        path.starts_with('/').then(|| PathBuf::from(path))
    };
    Ok(String::from_utf8_lossy(&listing).lines().filter_map(path).collect())
}

fn root_of(jail: &TempDir) -> PathBuf {
    jail.path().join("root")
}

/// Each file has the same path inside as outside.
fn jail_with(files: &[PathBuf]) -> io::Result<TempDir> {
    let jail = private_folder("stridewise-jail-").tempdir()?;
    let open_up = |path: &Path, mode| fs::set_permissions(path, Permissions::from_mode(mode));
    for file in files {
        let mut inside = root_of(&jail);
        for part in file.components().skip(1) {
            fs::create_dir_all(&inside)?;
            open_up(&inside, 0o755)?;
            inside.push(part);
        }
        let original = file.canonicalize()?;
        let is_public = original.metadata()?.permissions().mode() & 0o006 == 0o004;
        // A link costs nothing, but cannot cross to another file system or have its own mode.
        let is_there = inside.exists() || (is_public && fs::hard_link(&original, &inside).is_ok());
        if !is_there {
            fs::copy(&original, &inside)?;
            open_up(&inside, 0o755)?;
        }
    }
    open_up(&root_of(&jail), 0o711).map(|()| jail)
}
