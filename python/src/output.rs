//! A result of the library, kept so that Python can have it in each format without a second search.

use std::any::Any;
use std::sync::{Mutex, MutexGuard, PoisonError};

use pyo3::prelude::*;
use serde_json::json;
use wfcheck::{Render, Style};

use crate::errors::{Failure, choice};

trait Held: Render + Any + Send {}

impl<T: Render + Any + Send> Held for T {}

#[pyclass(frozen, module = "wfcheck._native")]
pub struct Output {
    held: Mutex<Box<dyn Held>>,
    #[pyo3(get)]
    outcome: Option<String>,
}

#[pymethods]
impl Output {
    fn render(
        &self,
        py: Python,
        format: &str,
        color: bool,
        verbose: bool,
        coverage: bool,
        width: Option<usize>,
    ) -> Result<String, Failure> {
        let chosen = choice("format", format)?;
        let style = Style::default().color(color).verbose(verbose).coverage(coverage);
        let style = width.into_iter().fold(style, Style::width);
        py.detach(|| self.lock().render(chosen, &style))
            .ok_or_else(|| Failure::request(format!("this result has no format `{format}`")))
    }
}

impl Output {
    pub fn of(result: impl Render + Send + 'static) -> Self {
        let outcome = json!(result.outcome()).as_str().map(str::to_owned);
        Output { held: Mutex::new(Box::new(result)), outcome }
    }

    /// Does `work` on the result, which must be a `T`. Call it without the interpreter's lock.
    pub fn with<T: Any, R>(&self, work: impl FnOnce(&mut T) -> R) -> Result<R, Failure> {
        let mut held = self.lock();
        let held: &mut dyn Any = &mut **held;
        held.downcast_mut().map(work).ok_or_else(Failure::internal)
    }

    fn lock(&self) -> MutexGuard<'_, Box<dyn Held>> {
        self.held.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Declares a result that borrows from what it is about, in one value with an `Arc` of that.
macro_rules! owning_result {
    ($name:ident: $result:ident of $owner:ty) => {
        self_cell::self_cell!(
            struct $name {
                owner: std::sync::Arc<$owner>,
                #[covariant]
                dependent: $result,
            }
        );

        impl wfcheck::Render for $name {
            fn outcome(&self) -> wfcheck::Outcome {
                self.borrow_dependent().outcome()
            }

            fn render(&self, format: wfcheck::Format, style: &wfcheck::Style) -> Option<String> {
                self.borrow_dependent().render(format, style)
            }
        }
    };
}
pub(crate) use owning_result;
