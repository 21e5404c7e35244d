use std::num::NonZeroUsize;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use edgematch::{Control, Error, Method, Snapshot, Stats, Text, Unmatched, Value};

use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::output::count;
use crate::queries::{Chunk, Goal, Queries, QueryArgs};
use crate::source::SourceArgs;

/// How often the timer looks for Ctrl-C.
const TICK: Duration = Duration::from_millis(50);

const HEADER: [&str; 8] =
    ["method", "queries", "milliseconds", "speedup", "filtered", "candidates", "refined", "agrees"];

const LEGEND: &str =
    "Means for one query, on one thread. filtered: graphs whose filter vector was read; candidates: those that
it could not rule out; refined: those that reached the solver. speedup and agrees are against the scan.";

/// Time each search method beside the scan, and check that their answers agree
#[derive(clap::Args)]
#[command(after_help = "Example:
  edgematch bench molecules.em
  edgematch bench molecules.em queries.jsonl -k 5 --time-limit 30")]
pub struct Bench {
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten, next_help_heading = None)]
    queries: QueryArgs,
    #[command(flatten)]
    goal: Goal,
    /// The time for all methods together
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds)]
    time_limit: Duration,
    /// The most queries to run: the first of those given, or else a sample of the stored graphs
    #[arg(long, value_name = "N", default_value = "100")]
    sample: NonZeroUsize,
    /// The seed of the sample
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
}

/// A method's answers to as many queries, from the first on, as it had time for.
struct Run {
    method: Method,
    answers: Vec<Answer>,
}

struct Answer {
    hits: Vec<(Text, f64)>,
    stats: Stats,
}

impl Bench {
    pub fn run(self, context: &mut Context) -> Result {
        self.queries.check(&self.source)?;
        let snapshot = self.source.open(context, true)?;
        if snapshot.is_empty() {
            return Err(Failure::Other(format!("{}: the store is empty", self.source.path().display())));
        }
        let chunk = self.queries(&snapshot)?.chunk(self.sample.get())?;

        // The quick methods go first, so that the slow ones inherit the time that they leave.
        let mut methods = vec![Method::Auto, Method::Multistep, Method::Mtree];
        methods.extend((snapshot.schema().unmatched == Unmatched::Max).then_some(Method::PaperFilter));
        methods.push(Method::Scan);
        let (started, mut runs) = (Instant::now(), Vec::new());
        for (place, &method) in methods.iter().enumerate() {
            let share = self.time_limit.saturating_sub(started.elapsed()) / (methods.len() - place) as u32;
            runs.push(within(share, &context.control, |control| self.time(&snapshot, &chunk, method, control))?);
            context.control.check()?;
        }
        runs.rotate_right(1);

        let scan = &runs[0];
        context.out.caption(&format!("{} in {}", count(snapshot.len(), "graph"), self.source.path().display()))?;
        context.out.rows(&HEADER, &runs.iter().map(|run| run.row(scan)).collect::<Vec<_>>())?;
        [""].into_iter().chain(LEGEND.lines()).try_for_each(|line| context.out.caption(line))?;
        context.out.flush()?;
        for run in runs.iter().filter(|run| run.answers.is_empty()) {
            context.console.note(format_args!("{} finished no query; raise --time-limit to compare it", run.method));
        }
        verify(&runs, &chunk)
    }

    fn queries(&self, snapshot: &Snapshot) -> Result<Queries> {
        if self.queries.is_given() {
            return Ok(self.queries.open(&self.source, snapshot));
        }
        let mut random = fastrand::Rng::with_seed(self.seed);
        let mut ids = random.choose_multiple(snapshot.ids(), self.sample.get().min(snapshot.len()));
        // A method that runs out of time must still have seen a fair sample.
        random.shuffle(&mut ids);
        Ok(Queries::stored(snapshot, ids.into_iter().map(|id| id.map(String::from)).collect::<Result<_, _>>()?))
    }

    fn time(&self, snapshot: &Snapshot, chunk: &Chunk, method: Method, control: &Control) -> Result<Run> {
        // An untimed query opens the index, and computes the paper's vectors. The scan comes last, and finds all warm.
        let warm_ups = usize::from(method != Method::Scan);
        let mut answers = Vec::new();
        for (turn, place) in (0..warm_ups).chain(0..chunk.graphs.len()).enumerate() {
            match control.check().and_then(|()| self.goal.one(snapshot, &chunk.graphs[place], method, control)) {
                Ok(_) if turn < warm_ups => {}
                Ok(hits) => {
                    let stats = hits.stats;
                    answers.push(Answer { hits: hits.into_iter().map(|hit| (hit.id, hit.distance)).collect(), stats });
                }
                Err(Error::Cancelled) => break,
                Err(error) => return Err(chunk.blame(place, error).into()),
            }
            control.report(method.name(), answers.len() as u64, chunk.graphs.len() as u64);
        }
        Ok(Run { method, answers })
    }
}

/// Runs `work` under a control that is cancelled after `limit`, or when `outer` is.
fn within<T>(limit: Duration, outer: &Control, work: impl FnOnce(&Control) -> T) -> T {
    let (started, listener) = (Instant::now(), outer.clone());
    let control = &Control::new().on_progress(move |at| listener.report(at.stage, at.done, at.total));
    if limit.is_zero() {
        // The timer's thread may start later than the work.
        control.cancel();
    }
    std::thread::scope(|scope| {
        let (_working, ended) = mpsc::channel::<()>();
        scope.spawn(move || {
            while let Some(left) = limit.checked_sub(started.elapsed())
                && outer.check().is_ok()
                && ended.recv_timeout(left.min(TICK)) == Err(RecvTimeoutError::Timeout)
            {}
            control.cancel();
        });
        work(control)
    })
}

impl Run {
    /// The first query that both runs answered, and differently.
    fn first_difference(&self, other: &Self) -> Option<usize> {
        self.answers.iter().zip(&other.answers).position(|(own, other)| own.hits != other.hits)
    }

    /// The mean of a figure over the first `queries` answers.
    fn mean(&self, queries: usize, figure: impl Fn(&Stats) -> f64) -> Option<f64> {
        let total: f64 = self.answers[..queries].iter().map(|answer| figure(&answer.stats)).sum();
        (queries > 0).then(|| total / queries as f64)
    }

    fn row(&self, scan: &Self) -> Vec<Value> {
        let (all, shared) = (self.answers.len(), self.answers.len().min(scan.answers.len()));
        let milliseconds = |stats: &Stats| stats.elapsed.as_secs_f64() * 1e3;
        let speedup =
            scan.mean(shared, milliseconds).zip(self.mean(shared, milliseconds)).map(|(scan, own)| scan / own);
        vec![
            self.method.name().into(),
            all.into(),
            self.mean(all, milliseconds).into(),
            speedup.into(),
            self.mean(all, |stats| stats.filtered as f64).into(),
            self.mean(all, |stats| stats.candidates as f64).into(),
            self.mean(all, |stats| stats.refined as f64).into(),
            (shared > 0).then(|| self.first_difference(scan).is_none()).into(),
        ]
    }
}

/// Holds every two runs against each other, which also covers the queries that the scan had no time for.
fn verify(runs: &[Run], chunk: &Chunk) -> Result {
    for (place, run) in runs.iter().enumerate() {
        for earlier in &runs[..place] {
            if let Some(query) = run.first_difference(earlier) {
                let (a, b, id) = (run.method, earlier.method, &chunk.graphs[query].id);
                return Err(Failure::Other(format!("{a} and {b} disagree on the query `{id}`")));
            }
        }
    }
    Ok(())
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.trim().parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.filter(|seconds| !seconds.is_zero()).ok_or("a number of seconds above 0 is expected")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(method: Method, distances: &[f64]) -> Run {
        let answer = |&distance| Answer { hits: vec![("hit".into(), distance)], stats: Stats::default() };
        Run { method, answers: distances.iter().map(answer).collect() }
    }

    #[test]
    fn a_difference_fails_even_where_the_scan_had_no_time() {
        let mut chunk = Chunk::default();
        chunk.graphs = ["first", "second"].map(edgematch::Graph::new).into();
        let runs = [run(Method::Scan, &[1.0]), run(Method::Auto, &[1.0, 2.0]), run(Method::Mtree, &[1.0, 2.5])];
        assert!(verify(&runs[..2], &chunk).is_ok());
        assert_eq!(verify(&runs, &chunk).unwrap_err().to_string(), "mtree and auto disagree on the query `second`");
        assert_eq!(run(Method::Auto, &[3.0]).row(&runs[0]).last(), Some(&false.into()));
    }

    #[test]
    fn endless_work_is_cancelled() {
        let endless = |control: &Control| std::iter::repeat_with(|| control.check()).find_map(Result::err);
        assert!(matches!(within(Duration::from_millis(1), &Control::new(), endless), Some(Error::Cancelled)));
    }
}
