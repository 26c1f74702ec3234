package dev.edgewise.node.core.worker;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.core.port.JobFiles;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.node.NodeProfile;
import dev.edgewise.node.model.run.Assignment;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Gets attempts their inputs before they queue for a slot, as OnDisc's upload delay has it. Each
 * has its own copy on disk, so only the few that would run next get theirs.
 */
final class InputStaging {
  private static final long FIRST_RETRY_MICROS = 1_000_000;
  private static final int MAX_DOUBLINGS = 5;

  /** So that a stream of dense jobs cannot keep an old one from ever getting its inputs. */
  private static final int OLDEST_GOES_EVERY = 10;

  /** How many times the usual number may hold inputs, when denser jobs keep arriving. */
  private static final int OVERTAKING_FACTOR = 4;

  /** Hears what became of an attempt's inputs. */
  interface Listener {
    void staged(Attempt attempt);

    void failed(Attempt attempt, String reason);
  }

  private static final class Ticket {
    final Attempt attempt;
    final long work;
    final long transferMicros;
    int setbacks;
    @Nullable String lastSetback;
    Loop.@Nullable Alarm retry;

    Ticket(Attempt attempt, long transferMicros) {
      this.attempt = attempt;
      this.work = attempt.remainingMicros();
      this.transferMicros = transferMicros;
    }
  }

  private static final Comparator<Ticket> DENSEST_FIRST =
      Comparator.<Ticket>comparingDouble(
              ticket -> (double) ticket.work / ticket.attempt.spec.weight())
          .thenComparingLong(ticket -> ticket.attempt.arrival);

  private final NodeProfile node;
  private final Loop loop;
  private final JobFiles jobFiles;
  private final Listener listener;
  private final int usualHolders;

  /** Every attempt whose inputs are not all here. */
  private final Map<Attempt, Ticket> unstaged = new HashMap<>();

  private final NavigableSet<Ticket> densestWaiting = new TreeSet<>(DENSEST_FIRST);
  private final Set<Ticket> oldestWaiting = new LinkedHashSet<>();
  private final NavigableSet<Ticket> awaitingRetry = new TreeSet<>(DENSEST_FIRST);

  /** Those that have inputs on the disk, or on their way there, and have not started. */
  private final Map<Attempt, Ticket> holders = new HashMap<>();

  private long unstagedWork;
  private long begun;

  InputStaging(NodeProfile node, Loop loop, JobFiles jobFiles, Listener listener) {
    this.node = node;
    this.loop = loop;
    this.jobFiles = jobFiles;
    this.listener = listener;
    this.usualHolders = 2 * node.slots() + 2;
  }

  /** Returns how long a new attempt would be kept from its slot. */
  long delayMicros(Assignment assignment) {
    return assignment.spec().inputs().isEmpty()
        ? 0
        : hiddenWorkMicros() + transferMicros(assignment);
  }

  private long transferMicros(Assignment assignment) {
    return Math.round(
        jobFiles
            .transferMicros(assignment.tenant(), assignment.spec(), assignment.home(), node)
            .mean());
  }

  /** Returns the work, for each slot, that the slots' own quotes do not show yet. */
  long hiddenWorkMicros() {
    return unstagedWork / Math.max(1, node.slots());
  }

  boolean awaitsInputs(Attempt attempt) {
    return unstaged.containsKey(attempt);
  }

  void add(Attempt attempt) {
    Ticket ticket = new Ticket(attempt, transferMicros(attempt.assignment()));
    unstaged.put(attempt, ticket);
    unstagedWork += ticket.work;
    enqueue(ticket);
  }

  /** The driver has taken the attempt's inputs, if it has any. */
  void launched(Attempt attempt) {
    if (holders.remove(attempt) != null) {
      beginNext();
    }
  }

  void remove(Attempt attempt) {
    settle(attempt);
    if (holders.remove(attempt) != null) {
      jobFiles.discard(attempt.assignment());
      loop.later(this::beginNext);
    }
    if (!attempt.spec.inputs().isEmpty() && !awaitingRetry.isEmpty()) {
      // Its inputs leave the disk, which may be what the others wait for.
      loop.later(() -> awaitingRetry.stream().limit(usualHolders).toList().forEach(this::retry));
    }
  }

  String whyWaiting(Attempt attempt) {
    Ticket ticket = requireNonNull(unstaged.get(attempt));
    if (ticket.lastSetback != null) {
      return "to try again for its inputs: " + ticket.lastSetback;
    }
    return holders.containsKey(attempt)
        ? "for its inputs, which should take about "
            + Durations.approximate(Durations.ofMicros(ticket.transferMicros))
        : "for its turn to get its inputs, which %d jobs there have or are getting"
            .formatted(holders.size());
  }

  private void enqueue(Ticket ticket) {
    if (awaitsInputs(ticket.attempt) && ticket.attempt.run.ofGangWorker()) {
      // It has its slot already, so the jobs that hold inputs may be waiting for it.
      begin(ticket);
    } else if (awaitsInputs(ticket.attempt)) {
      densestWaiting.add(ticket);
      oldestWaiting.add(ticket);
    }
    beginNext();
  }

  private void beginNext() {
    while (!densestWaiting.isEmpty() && mayBegin(densestWaiting.first())) {
      Ticket next =
          ++begun % OLDEST_GOES_EVERY == 0
              ? oldestWaiting.iterator().next()
              : densestWaiting.first();
      densestWaiting.remove(next);
      oldestWaiting.remove(next);
      begin(next);
    }
  }

  private void begin(Ticket ticket) {
    holders.put(ticket.attempt, ticket);
    jobFiles.stage(
        ticket.attempt.assignment(),
        Reply.of(
            staged -> {
              settle(ticket.attempt);
              listener.staged(ticket.attempt);
            },
            refusal -> refused(ticket, refusal)));
  }

  private boolean mayBegin(Ticket ticket) {
    return holders.size() < OVERTAKING_FACTOR * usualHolders
        && holders.values().stream().filter(held -> DENSEST_FIRST.compare(held, ticket) < 0).count()
            < usualHolders;
  }

  private void refused(Ticket ticket, EdgewiseException refusal) {
    holders.remove(ticket.attempt);
    if (refusal.isRetryable()) {
      ticket.lastSetback = refusal.getMessage();
      awaitingRetry.add(ticket);
      ticket.retry =
          loop.after(
              FIRST_RETRY_MICROS << Math.min(ticket.setbacks++, MAX_DOUBLINGS),
              () -> retry(ticket));
    } else {
      listener.failed(ticket.attempt, refusal.getMessage());
    }
    beginNext();
  }

  private void retry(Ticket ticket) {
    if (awaitingRetry.remove(ticket)) {
      requireNonNull(ticket.retry).cancel();
      enqueue(ticket);
    }
  }

  private void settle(Attempt attempt) {
    Ticket ticket = unstaged.remove(attempt);
    if (ticket != null) {
      unstagedWork -= ticket.work;
      densestWaiting.remove(ticket);
      oldestWaiting.remove(ticket);
      awaitingRetry.remove(ticket);
    }
  }
}
