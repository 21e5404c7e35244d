use std::num::NonZeroUsize;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use edgematch::{Control, Error, MatchMethod, Method, Snapshot, Stats, Text, Unmatched, Value};

use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::output::count;
use crate::queries::{Chunk, Queries, QueryArgs};
use crate::question::{CombineArgs, Found, Goal, Plan, Question, WhereArgs};
use crate::source::SourceArgs;

/// How often the timer looks for Ctrl-C.
const TICK: Duration = Duration::from_millis(50);

const HEADER: [&str; 9] =
    ["command", "method", "queries", "milliseconds", "speedup", "filtered", "candidates", "refined", "agrees"];

const LEGEND: &str =
    "Means for one query, on one thread. filtered: graphs whose filter vector was read; candidates: those that
it could not rule out; refined: those that reached the solver. speedup and agrees are against the scan.";

/// Time each method of search and match beside the scan, and check that their answers agree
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
    #[command(flatten)]
    score: CombineArgs,
    #[command(flatten)]
    narrowed: WhereArgs,
    /// Time the methods of this command only
    #[arg(long, value_name = "COMMAND", value_enum, ignore_case = true)]
    only: Option<Command>,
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

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Command {
    Search,
    Match,
}

/// A method's answers to as many queries, from the first on, as it had time for.
struct Run {
    plan: Plan,
    answers: Vec<Answer>,
}

struct Answer {
    hits: Vec<(Text, f64)>,
    stats: Stats,
}

impl Bench {
    pub fn run(self, context: &mut Context) -> Result {
        self.queries.check(&self.source)?;
        if self.only == Some(Command::Match) && self.goal.radius.is_some() {
            return Err(Failure::Usage("match takes -k, and no --radius".into()));
        }
        let snapshot = self.source.open(context, true)?;
        if snapshot.is_empty() {
            return Err(Failure::Other(format!("{}: the store is empty", self.source.path().display())));
        }
        let chunk = self.queries(&snapshot)?.chunk(self.sample.get())?;

        let groups = self.groups(&snapshot, &chunk, context);
        let (started, mut waiting) = (Instant::now(), groups.iter().map(|(plans, _)| plans.len() as u32).sum::<u32>());
        let (mut rows, mut verdict, mut idle) = (Vec::new(), Ok(()), Vec::new());
        for (plans, places) in &groups {
            let mut runs = Vec::new();
            for &plan in plans {
                let question = Question { snapshot: &snapshot, plan, condition: self.narrowed.condition.as_ref() };
                let share = self.time_limit.saturating_sub(started.elapsed()) / waiting;
                runs.push(within(share, &context.control, |control| time(question, &chunk, places, control))?);
                context.control.check()?;
                waiting -= 1;
            }
            runs.rotate_right(1);
            rows.extend(runs.iter().map(|run| run.row(&runs[0])));
            idle.extend(runs.iter().filter(|run| run.answers.is_empty()).map(|run| run.plan));
            verdict = verdict.and(verify(&runs, |query| &chunk.graphs[places[query]].id));
        }

        context.out.caption(&format!("{} in {}", count(snapshot.len(), "graph"), self.source.path().display()))?;
        context.out.rows(&HEADER, &rows)?;
        [""].into_iter().chain(LEGEND.lines()).try_for_each(|line| context.out.caption(line))?;
        context.out.flush()?;
        for plan in idle {
            context.console.note(format_args!("{plan} finished no query; raise --time-limit to compare it"));
        }
        verdict
    }

    /// For each command, its methods and the places of its queries. The quick methods go first, so that the slow ones
    /// inherit the time that they leave, and the scan goes last.
    fn groups(&self, snapshot: &Snapshot, chunk: &Chunk, context: &Context) -> Vec<(Vec<Plan>, Vec<usize>)> {
        let (mut groups, mut places) = (Vec::new(), Vec::from_iter(0..chunk.graphs.len()));
        if self.only != Some(Command::Match) {
            let mut methods = vec![Method::Auto, Method::Multistep, Method::Mtree];
            methods.extend((snapshot.schema().unmatched == Unmatched::Max).then_some(Method::PaperFilter));
            methods.push(Method::Scan);
            groups.push((methods.into_iter().map(|method| Plan::Search(self.goal, method)).collect(), places.clone()));
        }
        if self.only == Some(Command::Search) || self.goal.radius.is_some() {
            return groups;
        }
        let refusal =
            |place: usize| snapshot.best_matches(&chunk.graphs[place]).combine(self.score.combine).top(0).err();
        match refusal(0) {
            Some(error) if places.iter().all(|&place| refusal(place).is_some()) => {
                if self.only.is_none() {
                    context.console.note(format_args!("match is left out: {error}"));
                    return groups;
                }
            }
            _ => places.retain(|&place| !chunk.graphs[place].vertices().is_empty()),
        }
        let methods = [MatchMethod::Auto, MatchMethod::A0ws, MatchMethod::Scan];
        groups.push((methods.map(|method| Plan::Match(self.goal.k, self.score.combine, method)).into(), places));
        groups
    }

    fn queries(&self, snapshot: &Snapshot) -> Result<Queries> {
        if self.queries.is_given() {
            return self.queries.open(&self.source, snapshot);
        }
        let mut random = fastrand::Rng::with_seed(self.seed);
        let mut ids = random.choose_multiple(snapshot.ids(), self.sample.get().min(snapshot.len()));
        // A method that runs out of time must still have seen a fair sample.
        random.shuffle(&mut ids);
        Ok(Queries::stored(snapshot, ids.into_iter().map(|id| id.map(String::from)).collect::<Result<_, _>>()?))
    }
}

fn time(question: Question<'_>, chunk: &Chunk, places: &[usize], control: &Control) -> Result<Run> {
    let (plan, mut answers) = (question.plan, Vec::new());
    // An untimed query opens the index, and computes the paper's vectors. The scan comes last, and finds all warm.
    let warm_ups = usize::from(plan.method() != Method::Scan.name());
    let quiet = control.clone().on_progress(|_| {});
    for (turn, &place) in places[..warm_ups].iter().chain(places).enumerate() {
        match control.check().and_then(|()| question.one(chunk, place, &quiet)) {
            Ok(_) if turn < warm_ups => {}
            Ok(found) => {
                answers.push(Answer { hits: found.hits.iter().map(Found::entry).collect(), stats: found.stats })
            }
            Err(Error::Cancelled) => break,
            Err(error) => return Err(error.into()),
        }
        control.report(plan.method(), answers.len() as u64, places.len() as u64);
    }
    Ok(Run { plan, answers })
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
            self.plan.command().into(),
            self.plan.method().into(),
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
fn verify<'a>(runs: &[Run], id: impl Fn(usize) -> &'a str) -> Result {
    for (place, run) in runs.iter().enumerate() {
        for earlier in &runs[..place] {
            if let Some(query) = run.first_difference(earlier) {
                let (a, b, id) = (run.plan, earlier.plan.method(), id(query));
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
        let plan = Plan::Search(Goal { k: NonZeroUsize::MIN, radius: None }, method);
        Run { plan, answers: distances.iter().map(answer).collect() }
    }

    #[test]
    fn a_difference_fails_even_where_the_scan_had_no_time() {
        let id = |query: usize| ["first", "second"][query];
        let runs = [run(Method::Scan, &[1.0]), run(Method::Auto, &[1.0, 2.0]), run(Method::Mtree, &[1.0, 2.5])];
        assert!(verify(&runs[..2], id).is_ok());
        assert_eq!(
            verify(&runs, id).unwrap_err().to_string(),
            "search by mtree and auto disagree on the query `second`"
        );
        assert_eq!(run(Method::Auto, &[3.0]).row(&runs[0]).last(), Some(&false.into()));
    }

    #[test]
    fn endless_work_is_cancelled() {
        let endless = |control: &Control| std::iter::repeat_with(|| control.check()).find_map(Result::err);
        assert!(matches!(within(Duration::from_millis(1), &Control::new(), endless), Some(Error::Cancelled)));
    }
}
