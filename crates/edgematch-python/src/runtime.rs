//! Where the work runs: off the GIL, within reach of Ctrl-C, and on threads that exist in this process.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;
use std::{io, panic, process, thread};

use edgematch::Control;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::errors::raise;

const SIGNAL_POLL: Duration = Duration::from_millis(25);

/// A process id and a number of threads.
type PoolKey = (u32, usize);

/// The pools. None is ever dropped, as a forked child has its parent's without their threads.
static POOLS: Mutex<Vec<(PoolKey, Arc<ThreadPool>)>> = Mutex::new(Vec::new());

/// This process's pool of so many threads; 0 stands for one a core. Rayon's global pool would hang in a forked child.
///
/// It takes the GIL so that no `fork` can come while the list is locked.
pub fn pool(_: Python<'_>, threads: usize) -> PyResult<Arc<ThreadPool>> {
    let (mut pools, key) = (POOLS.lock().unwrap_or_else(PoisonError::into_inner), (process::id(), threads));
    if let Some((_, pool)) = pools.iter().find(|(own, _)| *own == key) {
        return Ok(pool.clone());
    }
    let pool = Arc::new(ThreadPoolBuilder::new().num_threads(threads).build().map_err(io::Error::other)?);
    pools.push((key, pool.clone()));
    Ok(pool)
}

/// Does `work` without the GIL, and cancels it if a signal handler raises.
///
/// Python runs those handlers only on its main thread, so the caller keeps watch while another thread works. That is no
/// thread of the pool, where a wait for the store's lock could block the very writer who holds it.
pub fn run<T: Send>(py: Python<'_>, work: impl FnOnce(&Control) -> edgematch::Result<T> + Send) -> PyResult<T> {
    run_under(py, &Control::new(), work)
}

/// The same for one step of several that share a control.
pub fn run_under<T: Send>(
    py: Python<'_>,
    control: &Control,
    work: impl FnOnce(&Control) -> edgematch::Result<T> + Send,
) -> PyResult<T> {
    let (sender, mut receiver) = mpsc::sync_channel(1);
    thread::scope(|scope| {
        let worker = thread::Builder::new().spawn_scoped(scope, move || _ = sender.send(work(control)))?;
        let interruption = loop {
            let receiver = &mut receiver;
            match py.detach(move || receiver.recv_timeout(SIGNAL_POLL)) {
                Ok(result) => return result.map_err(raise),
                Err(RecvTimeoutError::Disconnected) => break Ok(()),
                Err(RecvTimeoutError::Timeout) => {}
            }
            if let Err(error) = py.check_signals() {
                break Err(error);
            }
        };
        control.cancel();
        py.detach(|| worker.join()).unwrap_or_else(|cause| panic::resume_unwind(cause));
        Err(interruption.err().unwrap_or_else(|| raise(edgematch::Error::Cancelled)))
    })
}
