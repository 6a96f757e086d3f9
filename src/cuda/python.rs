//! A Python interpreter inside this process, so that Python code can use the worker's CUDA context.
//!
//! Only functions of Python's stable interface are called, so one glossgen serves every version of Python 3.

use std::ffi::{CString, c_char, c_int, c_void};
use std::path::Path;
use std::ptr::null_mut;

use super::library::Library;

type Object = *mut c_void;
type Text = *const c_char;

/// It lasts as long as the process, and stays on the thread that started it.
pub struct Python {
    main_module: Object,
    lock: unsafe extern "C" fn() -> c_int,
    unlock: unsafe extern "C" fn(c_int),
    call_method: unsafe extern "C" fn(Object, Text, Text, ...) -> Object,
    as_utf8: unsafe extern "C" fn(Object, *mut isize) -> *const u8,
    release: unsafe extern "C" fn(Object),
    print_error: unsafe extern "C" fn(),
}

fn c_string(bytes: impl Into<Vec<u8>>) -> Result<CString, String> {
    CString::new(bytes).map_err(|error| error.to_string())
}

impl Python {
    /// Starts the Python in `library` as if it were `interpreter`, with that one's packages, and runs `program` as its
    /// main module. A process can do this once.
    pub fn start(library: &Path, interpreter: &Path, program: &str) -> Result<Self, String> {
        let library = Library::open_globally(library)?;
        let (interpreter, program) = (c_string(interpreter.as_os_str().as_encoded_bytes())?, c_string(program)?);
        // SAFETY: each function has the type that Python.h gives it, and they are called in the documented order.
        unsafe {
            let decode: unsafe extern "C" fn(Text, *mut usize) -> Object = library.function("Py_DecodeLocale")?;
            let set_name: unsafe extern "C" fn(Object) = library.function("Py_SetProgramName")?;
            let initialise: unsafe extern "C" fn(c_int) = library.function("Py_InitializeEx")?;
            let run: unsafe extern "C" fn(Text) -> c_int = library.function("PyRun_SimpleString")?;
            let module: unsafe extern "C" fn(Text) -> Object = library.function("PyImport_AddModule")?;
            let let_threads_run: unsafe extern "C" fn() -> Object = library.function("PyEval_SaveThread")?;
            set_name(decode(interpreter.as_ptr(), null_mut()));
            initialise(0);
            let (status, main_module) = (run(program.as_ptr()), module(c"__main__".as_ptr()));
            let_threads_run();
            if status != 0 {
                return Err("glossgen's own module failed; GLOSSGEN_TRACE=1 shows why".to_owned());
            }
            Ok(Self {
                main_module,
                lock: library.function("PyGILState_Ensure")?,
                unlock: library.function("PyGILState_Release")?,
                call_method: library.function("PyObject_CallMethod")?,
                as_utf8: library.function("PyUnicode_AsUTF8AndSize")?,
                release: library.function("Py_DecRef")?,
                print_error: library.function("PyErr_Print")?,
            })
        }
    }

    /// Calls a function of the main module that takes text and returns text.
    pub fn call(&self, function: &str, argument: &str) -> Result<String, String> {
        let (name, argument) = (c_string(function)?, c_string(argument)?);
        // SAFETY: the interpreter's lock is held throughout, and the text is copied before its object is released.
        unsafe {
            let state = (self.lock)();
            let result = (self.call_method)(self.main_module, name.as_ptr(), c"s".as_ptr(), argument.as_ptr());
            let mut length = 0;
            let start = if result.is_null() { std::ptr::null() } else { (self.as_utf8)(result, &mut length) };
            let answer = if start.is_null() {
                (self.print_error)();
                Err(format!("glossgen's own `{function}` failed; GLOSSGEN_TRACE=1 shows why"))
            } else {
                Ok(String::from_utf8_lossy(std::slice::from_raw_parts(start, length as usize)).into_owned())
            };
            (self.release)(result);
            (self.unlock)(state);
            answer
        }
    }
}
