package dev.edgewise.algorithms.ondisc.simulation;

import dev.edgewise.algorithms.ondisc.Demand;
import dev.edgewise.algorithms.ondisc.Quote;
import dev.edgewise.algorithms.ondisc.internal.Observation;
import dev.edgewise.algorithms.ondisc.internal.Request;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** An edge server in simulated time, which runs what its queue plans. */
abstract class SimulatedNode {
  private static final long NOT_RUNNING = -1;

  /** A job that has been sent here. */
  static final class Run {
    final int job;
    final Request request;
    final List<Integer> slots;
    final int moves;
    boolean withdrawing;
    double observedAge;
    private long work;
    private long ran;
    private long since = NOT_RUNNING;

    Run(int job, Request request, List<Integer> slots, int moves) {
      this.job = job;
      this.request = request;
      this.slots = slots;
      this.moves = moves;
    }
  }

  /** A quote, and the slots that it is for if the policy binds jobs to any. */
  record Offer(Quote quote, List<Integer> slots) {}

  final int index;
  final Knowledge knowledge;
  final Events events;
  private final Results results;
  private final Runnable changed;
  private Set<Run> running = new LinkedHashSet<>();
  private long steps;

  /** What every node of a fleet shares. */
  record Parts(Knowledge knowledge, Events events, Results results) {}

  SimulatedNode(int index, Parts parts, Runnable changed) {
    this.index = index;
    this.knowledge = parts.knowledge();
    this.events = parts.events();
    this.results = parts.results();
    this.changed = changed;
  }

  /** Prices a job that is sent now. */
  abstract Offer quote(Request request, Demand demand);

  /** Counts a job in the quotes while it is on its way. */
  abstract void expect(Run run);

  abstract void enqueue(Run run);

  abstract void ended(Run run);

  abstract List<Run> plan();

  abstract long nextChangeAt();

  final void send(Run run, long upload) {
    run.work = knowledge.trueWork(run.job, index);
    expect(run);
    events.after(
        upload,
        () -> {
          finishDue();
          enqueue(run);
          step();
        });
  }

  public final long ran(Run run) {
    return run.ran + (run.since == NOT_RUNNING ? 0 : events.now() - run.since);
  }

  final void observeEnd(Run run) {
    knowledge.observe(
        new Observation(
            run.request.sizeClass(),
            run.observedAge,
            (double) ran(run) / run.request.scale(),
            true));
  }

  final void step() {
    finishDue();
    Set<Run> wanted = new LinkedHashSet<>(plan());
    running.stream().filter(run -> !wanted.contains(run)).forEach(this::stop);
    running = wanted;
    long now = events.now();
    long next = Math.max(now + 1, nextChangeAt());
    for (Run run : running) {
      run.since = run.since == NOT_RUNNING ? now : run.since;
      next = Math.min(next, Math.addExact(now, run.work - ran(run)));
    }
    // An event cannot be cancelled, so one that a later step has outdated does nothing.
    long thisStep = ++steps;
    if (!running.isEmpty()) {
      events.after(
          next - now,
          () -> {
            if (thisStep == steps) {
              step();
            }
          });
    }
    changed.run();
  }

  private void finishDue() {
    for (Run run : running.stream().filter(each -> ran(each) == each.work).toList()) {
      running.remove(run);
      stop(run);
      ended(run);
    }
  }

  private void stop(Run run) {
    long length = events.now() - run.since;
    if (length > 0) {
      results.ran(new Piece(run.job, index, run.since, events.now()), ran(run) == run.work);
      knowledge.countWork(length, run.ran == 0);
    }
    run.ran += length;
    run.since = NOT_RUNNING;
  }
}
