//! `stridewise install-kernel` and `uninstall-kernel`, for a Jupyter that is already there.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;
use stridewise::nn::data::FashionMnist;

use crate::home::Home;
use crate::setup::{Steps, copy_files, kernel, toolchain, visualizer};
use crate::shared::Shared;
use crate::streams;

#[derive(Args)]
pub struct Place {
    /// For all users: Jupyter's prefix, such as /usr/local or its virtual environment
    #[arg(long, value_name = "FOLDER")]
    pub prefix: Option<PathBuf>,
}

pub const STEPS: usize = 5;

pub struct Installed {
    pub kernel_spec: PathBuf,
    pub data: Option<PathBuf>,
}

impl Place {
    /// The user's own home, or that of the installation at the prefix.
    pub fn home(&self, own: Home) -> Result<Home> {
        Ok(match &self.prefix {
            Some(prefix) => own.within(Shared { prefix: std::path::absolute(prefix)? }),
            None => own,
        })
    }

    pub fn install(&self, own: Home) -> Result<()> {
        let home = self.home(own)?;
        let spec = match (&self.prefix, &home.shared) {
            (Some(_), Some(shared)) => for_everyone(&home, shared)?,
            _ => for_this_user(&home, &mut Steps::new(STEPS))?.kernel_spec,
        };
        streams::answer(&format!("The kernel is installed in {}", spec.display()))
    }

    pub fn uninstall(&self, own: Home) -> Result<()> {
        let home = self.home(own)?;
        let (folders, what_stays) = match (&self.prefix, &home.shared) {
            (Some(_), Some(shared)) => {
                (vec![kernel::shared_spec(shared), shared.store()], shared.program())
            }
            _ => (vec![kernel::own_spec()?], home.cache.clone()),
        };
        for folder in folders {
            streams::answer(&match fs::remove_dir_all(&folder) {
                Ok(()) => format!("Removed {}", folder.display()),
                Err(error) if error.kind() == ErrorKind::NotFound => {
                    format!("There is nothing at {}", folder.display())
                }
                Err(error) => Err(error).context(format!("removing {}", folder.display()))?,
            })?;
        }
        match what_stays.exists() {
            true => streams::answer(&format!("You may also delete {}", what_stays.display())),
            false => Ok(()),
        }
    }
}

/// Within a shared installation, this finds everything built and only registers the kernel.
pub fn for_this_user(home: &Home, steps: &mut Steps) -> Result<Installed> {
    let course = home.course()?;
    let _lock = home.lock()?;
    let data = steps.run("Getting Fashion-MNIST", || Ok(fashion_mnist()))?;
    steps.run(visualizer::TITLE, || visualizer::build(home))?;
    steps.run("Compiling the library for notebooks", || kernel::prebuild(home))?;
    steps.run("Compiling the checks of the exercises", || course.prepare())?;
    let kernel_spec = kernel::own_spec()?;
    steps.run("Registering the kernel with Jupyter", || {
        let program = match &home.shared {
            Some(shared) => shared.program(),
            // A copy, so that `cargo clean` or a rebuild cannot take the kernel away.
            None => kernel::copy_this_program(&home.versioned)?,
        };
        kernel::register(home, &program, &kernel_spec)
    })?;
    Ok(Installed { kernel_spec, data })
}

/// An earlier version goes on serving until the last step.
fn for_everyone(home: &Home, shared: &Shared) -> Result<PathBuf> {
    let (spec, mut steps) = (kernel::shared_spec(shared), Steps::new(STEPS));
    fs::create_dir_all(&home.versioned).with_context(|| {
        format!("cannot write to {}: run this as its owner", shared.prefix.display())
    })?;
    home.course()?;
    let _lock = home.lock()?;
    steps.run("Getting Fashion-MNIST", || {
        let copy = shared.data().join("fashion-mnist");
        let found = fashion_mnist().filter(|found| *found != copy);
        found.map_or(Ok(()), |found| copy_files(&found, &copy))
    })?;
    steps.run(visualizer::TITLE, || visualizer::build(home))?;
    steps.run("Copying the compiler", || toolchain::share(home))?;
    steps.run("Compiling the library and the checks, for everyone", || kernel::prebuild(home))?;
    steps.run("Registering the kernel with Jupyter", || {
        let_everyone_read(&shared.store())?;
        let program = kernel::copy_this_program(&shared.prefix.join("bin"))?;
        shared.mark_complete()?;
        kernel::register(home, &program, &spec)?;
        for version in fs::read_dir(shared.store().join("versions"))? {
            let version = version?.path();
            if version != home.versioned {
                fs::remove_dir_all(version)?;
            }
        }
        [&shared.store(), &spec, &program].into_iter().try_for_each(|it| let_everyone_read(it))
    })?;
    #[cfg(unix)]
    warn_of_closed_folders(&[&shared.store(), &spec, &shared.program()]);
    Ok(spec)
}

/// Most lessons work without it, so its absence stops nothing.
fn fashion_mnist() -> Option<PathBuf> {
    FashionMnist::locate().inspect_err(|error| streams::remark(format!("warning: {error}"))).ok()
}

/// Some crates come with files that only their owner may read, and a umask can do the same.
#[cfg(unix)]
fn let_everyone_read(root: &Path) -> Result<()> {
    use std::os::unix::fs::PermissionsExt;
    for entry in walkdir::WalkDir::new(root) {
        let entry = entry?;
        let mode = entry.metadata()?.permissions().mode();
        let wanted = mode | if mode & 0o100 == 0 { 0o444 } else { 0o555 };
        if wanted != mode && !entry.path_is_symlink() {
            fs::set_permissions(entry.path(), fs::Permissions::from_mode(wanted))?;
        }
    }
    Ok(())
}

#[cfg(not(unix))]
fn let_everyone_read(_: &Path) -> Result<()> {
    Ok(())
}

/// The folders above ours are not ours to open.
#[cfg(unix)]
fn warn_of_closed_folders(ours: &[&Path]) {
    use std::os::unix::fs::PermissionsExt;
    let is_closed = |it: &&Path| it.metadata().is_ok_and(|it| it.permissions().mode() & 1 == 0);
    let closed = ours.iter().flat_map(|path| path.ancestors()).filter(is_closed);
    for folder in std::collections::BTreeSet::from_iter(closed) {
        let folder = folder.display();
        streams::remark(format!(
            "warning: other users cannot enter {folder}; `chmod o+x` lets them"
        ));
    }
}
