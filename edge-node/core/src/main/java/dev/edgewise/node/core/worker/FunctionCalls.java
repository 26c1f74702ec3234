package dev.edgewise.node.core.worker;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.edgewise.learning.uplink.Lease;
import dev.edgewise.node.core.function.Call;
import dev.edgewise.node.core.function.Instances;
import dev.edgewise.node.core.port.Driver;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.run.Assignment;
import dev.edgewise.node.model.run.Journalling;
import dev.edgewise.node.model.run.ResourceUsage;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Takes a worker's calls of functions from their arrival to their start, or to their deadline. */
final class FunctionCalls {
  /** After so many returns to wait for a warm instance, a call keeps its slots while one starts. */
  private static final int MAX_RETURNS = 2;

  private static final int AHEAD_PER_SLOT = 8;

  /** The steps that are the worker's to take. */
  interface Host {
    /** Puts it in the queue for slots. */
    void enter(Attempt call);

    /** Takes its slots, and has it wait again. */
    void unseat(Attempt call);

    void launch(Attempt call, Function<Driver.Listener, Driver.Task> start);

    /** Gives it back to its home if that has another node for it, and otherwise fails it. */
    void cannotRun(Attempt call, String reason);

    void handBack(Attempt call);

    void tooLate(Attempt call);
  }

  private final Loop loop;
  private final Instances instances;
  private final Allocator allocator;
  private final RunJournal journal;
  private final Host host;
  private final Map<Attempt, Pending> unstarted = new HashMap<>();

  /** The brief calls whose starts could be journalled ahead, oldest first. */
  private final Set<Pending> unjournalled = new LinkedHashSet<>();

  /** The calls that have not started, although the journal says so or soon will. */
  private final Set<Pending> journalled = new HashSet<>();

  FunctionCalls(
      Loop loop, Instances instances, Allocator allocator, RunJournal journal, Host host) {
    this.loop = loop;
    this.instances = instances;
    this.allocator = allocator;
    this.journal = journal;
    this.host = host;
  }

  /** The deadline is by this node's clock. */
  void add(Attempt call, @Nullable Long dropAtMicros) {
    Pending pending = new Pending(call, requireNonNullElse(dropAtMicros, Long.MAX_VALUE));
    unstarted.put(call, pending);
    if (dropAtMicros != null) {
      pending.deadline =
          loop.after(Math.max(0, dropAtMicros - loop.nowMicros()), () -> host.tooLate(call));
    }
  }

  /** Returns whether it may queue for its slots at once. If not, the host hears when. */
  boolean isWarmOrAwait(Attempt call) {
    Pending pending = requireNonNull(unstarted.get(call));
    pending.cold = !instances.isWarmFor(call.assignment());
    if (pending.cold) {
      instances.awaitWarm(pending);
    } else if (call.forecastMicros() < Attempt.BRIEF_MICROS && !Journalling.isWaived(call.spec)) {
      unjournalled.add(pending);
    }
    return !pending.cold;
  }

  /** Finds an instance for a call that has its slots. */
  void seat(Attempt call) {
    instances.seat(requireNonNull(unstarted.get(call)));
  }

  /** Lets go of an attempt, if it is a call that has not started. */
  void remove(Attempt attempt) {
    Pending pending = unstarted.get(attempt);
    if (pending != null) {
      if (journalled.contains(pending)) {
        journal.erase(attempt.run);
      }
      pending.settle();
      Optional.ofNullable(pending.lease)
          .ifPresentOrElse(Call.Lease::giveBack, () -> instances.forget(pending));
    }
  }

  /** Says what an attempt waits for, if it is a call whose function is cold. */
  Optional<String> whyCold(Attempt attempt) {
    return Optional.ofNullable(unstarted.get(attempt))
        .filter(pending -> pending.cold)
        .map(cold -> instances.whyCold(attempt.assignment()));
  }

  /**
   * Returns about how long an attempt would wait for a first instance; zero unless it is a call.
   */
  long coldMicros(Attempt attempt) {
    return attempt.isCall() ? instances.coldMicros(attempt.assignment()) : 0;
  }

  /**
   * Journals the starts of the next few brief calls together, or each would hold its slot through a
   * sync that takes longer than the call. A crash then finds them lost, as it does those that run.
   */
  private void journalAhead() {
    int room = AHEAD_PER_SLOT * allocator.slots() - journalled.size();
    unjournalled.stream().limit(Math.max(0, room)).toList().forEach(Pending::journalStart);
  }

  private final class Pending implements Call {
    private final Attempt attempt;
    private final AttemptSeat seat;
    private final long dropAtMicros;
    private Loop.@Nullable Alarm deadline;
    private @Nullable Lease lease;
    private boolean durable;
    private boolean cold;
    private int returns;

    Pending(Attempt attempt, long dropAtMicros) {
      this.attempt = attempt;
      this.seat = new AttemptSeat(attempt, allocator);
      this.dropAtMicros = dropAtMicros;
    }

    @Override
    public Assignment assignment() {
      return attempt.assignment();
    }

    @Override
    public List<Integer> gpus() {
      return seat.gpus();
    }

    @Override
    public List<Integer> gpuChoices() {
      return seat.gpuChoices();
    }

    @Override
    public void take(List<Integer> gpus) {
      seat.take(gpus);
    }

    @Override
    public boolean insists() {
      return returns >= MAX_RETURNS;
    }

    @Override
    public void queue(boolean warm) {
      returns = warm ? returns : MAX_RETURNS;
      soon(
          () -> {
            cold = false;
            host.enter(attempt);
          });
    }

    @Override
    public void unseat() {
      returns++;
      soon(
          () -> {
            cold = true;
            host.unseat(attempt);
            instances.awaitWarm(this);
          });
    }

    @Override
    public void handBack() {
      soon(() -> host.handBack(attempt));
    }

    @Override
    public void refused(String reason) {
      soon(() -> host.cannotRun(attempt, reason));
    }

    @Override
    public void served(Lease given) {
      lease = given;
      if (durable) {
        loop.later(this::launch);
      } else {
        journalStart();
      }
      journalAhead();
    }

    private void journalStart() {
      unjournalled.remove(this);
      if (journalled.add(this)) {
        journal.starting(
            attempt,
            () -> {
              durable = true;
              launch();
            });
      }
    }

    private void launch() {
      Lease given = lease;
      if (given == null || !unstarted.containsKey(attempt)) {
        return;
      }
      if (loop.nowMicros() > dropAtMicros) {
        host.tooLate(attempt);
      } else {
        settle();
        host.launch(
            attempt,
            listener -> {
              given.start(listener::ended);
              return new Running(attempt, given);
            });
      }
    }

    private void settle() {
      unjournalled.remove(this);
      journalled.remove(this);
      unstarted.remove(attempt);
      Optional.ofNullable(deadline).ifPresent(Loop.Alarm::cancel);
    }

    // Deferred, since these steps reschedule the slots, which leads back into the instances.
    private void soon(Runnable step) {
      loop.later(
          () -> {
            if (unstarted.containsKey(attempt)) {
              step.run();
            }
          });
    }
  }

  /** A call is never paused, since the next would then need an instance of its own. */
  private final class Running implements Driver.Task {
    private final Attempt attempt;
    private final Call.Lease lease;

    Running(Attempt attempt, Call.Lease lease) {
      this.attempt = attempt;
      this.lease = lease;
    }

    @Override
    public void pause() {}

    @Override
    public void resume() {}

    @Override
    public void stop() {
      lease.abort(attempt.hasTimedOut());
    }

    @Override
    public void usage(Reply<ResourceUsage> reply) {
      loop.later(() -> reply.ok(ResourceUsage.UNKNOWN));
    }
  }
}
