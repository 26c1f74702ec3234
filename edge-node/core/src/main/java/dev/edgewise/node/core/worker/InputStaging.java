package dev.edgewise.node.core.worker;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.api.internal.format.ImageName;
import dev.edgewise.node.core.peers.RunOwners;
import dev.edgewise.node.core.port.Images;
import dev.edgewise.node.core.port.JobFiles;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.node.NodeProfile;
import dev.edgewise.node.model.run.Assignment;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Gets attempts their images and inputs before they queue for a slot, as OnDisc's upload delay has
 * it. Each has its own copy of its inputs, so only the few of each tenant that would run next get
 * theirs.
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

  private static final class Entry {
    final Attempt attempt;
    final long workMicros;
    final long transferMicros;
    int failures;
    @Nullable String lastFailure;
    Loop.@Nullable Alarm retry;

    Entry(Attempt attempt, long transferMicros) {
      this.attempt = attempt;
      this.workMicros = attempt.remainingMicros();
      this.transferMicros = transferMicros;
    }
  }

  /** One tenant's attempts that wait for their turn. Weights do not count across tenants. */
  private static final class Line {
    final NavigableSet<Entry> densest = new TreeSet<>(DENSEST_FIRST);
    final Set<Entry> oldest = new LinkedHashSet<>();
    long begun;
  }

  private static final Comparator<Entry> DENSEST_FIRST =
      Comparator.<Entry>comparingDouble(
              entry -> (double) entry.workMicros / entry.attempt.spec.weight())
          .thenComparingLong(entry -> entry.attempt.arrival);

  private final NodeProfile node;
  private final Loop loop;
  private final JobFiles jobFiles;
  private final Images images;
  private final RunOwners owners;
  private final Listener listener;
  private final int usualHolders;

  /** Every attempt whose inputs are not all here. */
  private final Map<Attempt, Entry> unstaged = new HashMap<>();

  private final Map<String, Line> linesByTenant = new LinkedHashMap<>();
  private final NavigableSet<Entry> awaitingRetry = new TreeSet<>(DENSEST_FIRST);

  /** Those that have inputs on the disk, or on their way there, and have not started. */
  private final Map<Attempt, Entry> holders = new HashMap<>();

  private long unstagedWorkMicros;

  InputStaging(
      NodeProfile node,
      Loop loop,
      JobFiles jobFiles,
      Images images,
      RunOwners owners,
      Listener listener) {
    this.owners = owners;
    this.node = node;
    this.loop = loop;
    this.jobFiles = jobFiles;
    this.images = images;
    this.listener = listener;
    this.usualHolders = 2 * node.slots() + 2;
  }

  long transferMicros(Assignment assignment) {
    String image = assignment.spec().image();
    return (image == null ? 0 : images.stock().pullMicros(ImageName.parse(image), Optional.empty()))
        + Math.round(
            jobFiles
                .transferMicros(assignment.tenant(), assignment.spec(), assignment.home(), node)
                .mean());
  }

  /** Returns the work, for each slot, that the slots' own quotes do not show yet. */
  long hiddenWorkMicros() {
    return unstagedWorkMicros / Math.max(1, node.slots());
  }

  /**
   * Returns how long an attempt's own inputs should still take. A transfer under way counts as
   * done.
   */
  long transferLeftMicros(Attempt attempt) {
    Entry entry = unstaged.get(attempt);
    return entry == null || holders.containsKey(attempt) ? 0 : entry.transferMicros;
  }

  boolean awaitsInputs(Attempt attempt) {
    return unstaged.containsKey(attempt);
  }

  void add(Attempt attempt) {
    Entry entry = new Entry(attempt, transferMicros(attempt.assignment()));
    unstaged.put(attempt, entry);
    unstagedWorkMicros += entry.workMicros;
    enqueue(entry);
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
    Entry entry = requireNonNull(unstaged.get(attempt));
    if (entry.lastFailure != null) {
      return "to try again for its inputs: " + entry.lastFailure;
    }
    return holders.containsKey(attempt)
        ? "for its "
            + (entry.attempt.spec.image() == null ? "" : "image and ")
            + "inputs, which should take about "
            + Durations.approximate(Durations.ofMicros(entry.transferMicros))
        : "for its turn to get its inputs, which %d jobs there have or are getting"
            .formatted(holders.size());
  }

  private void enqueue(Entry entry) {
    if (awaitsInputs(entry.attempt) && entry.attempt.run.ofGangWorker()) {
      // It has its slot already, so the jobs that hold inputs may be waiting for it.
      begin(entry);
    } else if (awaitsInputs(entry.attempt)) {
      Line line =
          linesByTenant.computeIfAbsent(entry.attempt.request.tenant(), unused -> new Line());
      line.densest.add(entry);
      line.oldest.add(entry);
    }
    beginNext();
  }

  private void leaveLine(Entry entry) {
    linesByTenant.computeIfPresent(
        entry.attempt.request.tenant(),
        (tenant, line) -> {
          line.densest.remove(entry);
          line.oldest.remove(entry);
          return line.oldest.isEmpty() ? null : line;
        });
  }

  private void beginNext() {
    for (Line line : List.copyOf(linesByTenant.values())) {
      while (!line.densest.isEmpty() && mayBegin(line.densest.first())) {
        Entry next =
            ++line.begun % OLDEST_GOES_EVERY == 0
                ? line.oldest.iterator().next()
                : line.densest.first();
        leaveLine(next);
        begin(next);
      }
    }
  }

  private boolean mayBegin(Entry entry) {
    List<Entry> ofTenant =
        holders.values().stream()
            .filter(held -> held.attempt.request.tenant().equals(entry.attempt.request.tenant()))
            .toList();
    return ofTenant.size() < OVERTAKING_FACTOR * usualHolders
        && ofTenant.stream().filter(held -> DENSEST_FIRST.compare(held, entry) < 0).count()
            < usualHolders;
  }

  private void begin(Entry entry) {
    holders.put(entry.attempt, entry);
    String image = entry.attempt.spec.image();
    if (image == null) {
      stageFiles(entry);
      return;
    }
    // Other jobs may wait for the same pull, so it goes on when this one leaves.
    images.fetch(
        ImageName.parse(image),
        Reply.of(
            here -> {
              if (awaitsInputs(entry.attempt)) {
                stageFiles(entry);
              }
            },
            refusal -> {
              if (awaitsInputs(entry.attempt)) {
                refused(entry, refusal);
              }
            }));
  }

  private void stageFiles(Entry entry) {
    Assignment assignment = entry.attempt.assignment();
    jobFiles.stage(
        assignment.ownedBy(owners.nameOf(assignment.jobRun())),
        Reply.of(
            staged -> {
              settle(entry.attempt);
              listener.staged(entry.attempt);
            },
            refusal -> refused(entry, refusal)));
  }

  private void refused(Entry entry, EdgewiseException refusal) {
    holders.remove(entry.attempt);
    if (refusal.isRetryable()) {
      entry.lastFailure = refusal.getMessage();
      awaitingRetry.add(entry);
      entry.retry =
          loop.after(
              FIRST_RETRY_MICROS << Math.min(entry.failures++, MAX_DOUBLINGS), () -> retry(entry));
    } else {
      listener.failed(entry.attempt, refusal.getMessage());
    }
    beginNext();
  }

  private void retry(Entry entry) {
    if (awaitingRetry.remove(entry)) {
      requireNonNull(entry.retry).cancel();
      enqueue(entry);
    }
  }

  private void settle(Attempt attempt) {
    Entry entry = unstaged.remove(attempt);
    if (entry != null) {
      unstagedWorkMicros -= entry.workMicros;
      leaveLine(entry);
      awaitingRetry.remove(entry);
    }
  }
}
