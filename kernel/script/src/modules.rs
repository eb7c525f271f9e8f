//! What a module has: functions that are written in Rust, constants, and its part of the library.
//!
//! The library is Python that this interpreter runs: layers, optimizers, and the ops that are only
//! a line or two of others. A part is read when a script first needs a name from it.

use std::f64::consts::{E, PI};
use std::rc::Rc;

use stridewise_tensor::{DType, Error, Result};

use crate::functions::{find, names_in, place_of};
use crate::heap::{Table, TableKind};
use crate::machine::{Frame, Machine};
use crate::suggest::unknown;
use crate::syntax::parse_code;
use crate::value::Value;

pub const LIBRARY: [(&str, &str); 15] = [
    ("builtins", include_str!("library/builtins.py")),
    ("torch", include_str!("library/torch_ops.py")),
    ("torch._complex", include_str!("library/torch_complex.py")),
    ("torch.nn", include_str!("library/nn.py")),
    ("torch.nn.functional", include_str!("library/functional.py")),
    ("torch.nn.init", include_str!("library/init.py")),
    ("torch.optim", include_str!("library/optim.py")),
    ("numpy", include_str!("library/numpy_ops.py")),
    ("numpy.random", include_str!("library/numpy_random.py")),
    ("einops", include_str!("library/einops_layers.py")),
    ("math", include_str!("library/math_functions.py")),
    ("dataclasses", include_str!("library/data_classes.py")),
    ("functools", include_str!("library/function_tools.py")),
    ("itertools", include_str!("library/iteration_tools.py")),
    ("collections", "OrderedDict = dict"),
];
/// Modules that are only another's names, each with that other.
const ALIASES: [(&str, &str); 5] = [
    ("numpy.lib", "numpy"),
    ("numpy.lib.stride_tricks", "numpy"),
    ("einops.layers", "einops"),
    ("einops.layers.torch", "einops"),
    ("torch.nn.parameter", "torch.nn"),
];
const CONSTANTS: [(&str, f64); 4] =
    [("pi", PI), ("e", E), ("inf", f64::INFINITY), ("nan", f64::NAN)];
pub const TYPES: [(&str, DType); 16] = [
    ("float16", DType::F16),
    ("half", DType::F16),
    ("bfloat16", DType::BF16),
    ("uint8", DType::U8),
    ("int8", DType::I8),
    ("int16", DType::I16),
    ("short", DType::I16),
    ("int32", DType::I32),
    ("int", DType::I32),
    ("float32", DType::F32),
    ("float", DType::F32),
    ("float64", DType::F64),
    ("double", DType::F64),
    ("int64", DType::I64),
    ("long", DType::I64),
    ("bool", DType::Bool),
];
/// Names that only stand for themselves.
const PLAIN: &str = "torch.contiguous_format torch.channels_last \
    torch.preserve_format torch.complex64 numpy.ndarray";

fn real_name(module: &str) -> &str {
    ALIASES.iter().find(|(alias, _)| *alias == module).map_or(module, |(_, real)| real)
}

fn is_module(path: &str) -> bool {
    LIBRARY.iter().any(|(name, _)| *name == real_name(path))
}

impl Machine {
    /// What an `import` binds. A name that is missing is refused only if it is used.
    pub fn import(&mut self, path: &str) -> Value {
        let member =
            path.rsplit_once('.').and_then(|(module, name)| self.member(module, name).ok()?);
        member.unwrap_or(Value::Path(path.into()))
    }

    pub fn library(&mut self, module: &str) -> Result<Option<Rc<Table>>> {
        let Some(&(path, source)) = LIBRARY.iter().find(|(path, _)| *path == real_name(module))
        else {
            return Ok(None);
        };
        if !self.modules.contains_key(path) {
            let scope = Table::new(TableKind::Scope, None, None);
            self.modules.insert(path, scope.clone());
            let frame = Frame { is_within_op: true, ..Frame::of_library(&scope) };
            let (block, watcher) = (parse_code(source)?, self.watcher.take());
            let loaded = self.within(frame, |machine| machine.block(&block));
            self.watcher = watcher;
            loaded?;
            // A tensor's method is a function too, if its class says so.
            let shared = scope
                .named("_Shared")
                .and_then(|it| it.table(TableKind::Class).map(|it| it.pairs()));
            for [name, function] in shared.unwrap_or_default() {
                scope.set(name, function);
            }
        }
        Ok(self.modules.get(path).cloned())
    }

    pub fn member(&mut self, module: &str, name: &str) -> Result<Option<Value>> {
        let path = format!("{module}.{name}");
        let (module, is_hidden) =
            (real_name(module), name.starts_with('_') && !self.frame.is_library);
        let constant = CONSTANTS.iter().find(|(known, _)| *known == name && module != "builtins");
        let dtype = TYPES.iter().find(|(known, _)| *known == name && module == "torch");
        let is_error = name.ends_with("Error") || name.ends_with("Exception");
        let is_native = place_of(module).is_some_and(|place| find(place, name).is_some());
        Ok(Some(match (constant, dtype) {
            _ if is_hidden => return Ok(None),
            (Some(&(_, constant)), _) if is_module(module) => constant.into(),
            (_, Some(&(_, dtype))) => Value::DType(dtype),
            _ if is_module(&path) => Value::Path(path.into()),
            _ if module == "numpy" && crate::numpy::is_dtype(name) => {
                crate::numpy::dtype_called(name)
            }
            _ if module == "builtins" && (is_native || is_error || name == "object") => {
                Value::Path(name.into())
            }
            _ if is_native || PLAIN.split(' ').any(|it| it == path) => {
                Value::Path(format!("{module}.{name}").into())
            }
            _ => {
                // What a part of the library has imported is not its own.
                let own = self.library(module)?.and_then(|scope| scope.named(name));
                let own = own.map(|it| it.called(name));
                return Ok(own.filter(|it| !matches!(it, Value::Path(path) if is_module(path))));
            }
        }))
    }

    pub fn members(&mut self, module: &str) -> Vec<String> {
        let pairs = self.library(module).ok().flatten().map(|it| it.pairs()).unwrap_or_default();
        let written =
            pairs.into_iter().filter(|[_, it]| !matches!(it, Value::Path(path) if is_module(path)));
        let native = place_of(real_name(module)).into_iter().flat_map(names_in);
        let mut names = Vec::from_iter(native.chain(written.map(|[name, _]| name.brief())));
        names.retain(|name| !name.starts_with('_'));
        names
    }

    /// The refusal of a name that `module` lacks.
    pub fn no_member(&mut self, module: &str, name: &str) -> Error {
        let headline = format!("`{module:.60}.{name:.40}` is not supported");
        if !is_module(module) {
            return Error::unsupported(headline).note("only torch, numpy, einops and math are");
        }
        let types = TYPES.iter().filter(|_| module == "torch").map(|(name, _)| name.to_string());
        unknown(headline, name, &mut self.members(module).into_iter().chain(types))
    }
}
