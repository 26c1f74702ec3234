package dev.edgewise.node.home;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobState;
import dev.edgewise.node.protocol.Outcome;
import dev.edgewise.node.protocol.PeerMessage;
import dev.edgewise.node.protocol.RunId;
import dev.edgewise.node.protocol.Sizes;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A job that its home holds in memory, from submission until its final state is durable. */
public final class OpenJob {
  private final String home;
  private final long bytes;
  private JobRecord decided;
  private @Nullable JobRecord durable;
  private PeerMessage.@Nullable Progress progress;
  private @Nullable Set<Runnable> watchers;

  OpenJob(String home, JobRecord record) {
    this.home = home;
    this.decided = record;
    this.bytes = Sizes.of(record.spec());
  }

  /** Returns what a restart would find. Users see nothing newer, so a crash takes nothing back. */
  public JobRecord durable() {
    return requireNonNull(durable, "the job is not accepted yet");
  }

  public Job toJob() {
    return durable().toJob(home, progress);
  }

  /** Runs the watcher once the job is final. The result withdraws it. */
  public Runnable onceFinal(Runnable watcher) {
    Set<Runnable> all = watchers == null ? new LinkedHashSet<>() : watchers;
    watchers = all;
    all.add(watcher);
    return () -> all.remove(watcher);
  }

  /** Returns the node that a leaving job is promised to. */
  public String heir() {
    return ((Stage.Leaving) durable().history().stage()).heir();
  }

  JobRecord decided() {
    return decided;
  }

  Stage stage() {
    return decided.history().stage();
  }

  long bytes() {
    return bytes;
  }

  boolean isAccepted() {
    return durable != null;
  }

  /** Returns whether the latest decision would survive a crash. */
  boolean isSettled() {
    return durable != null && durable.history().equals(decided.history());
  }

  boolean hasRetryLeft() {
    return decided.history().attempt() <= decided.spec().retries();
  }

  /** Returns whether this is the run that the job is waiting for. */
  boolean isCurrent(RunId run) {
    return stage() instanceof Stage.Dispatched out && out.run().equals(run);
  }

  /** Returns the outcome of cancelling it now, with what its worker last said. */
  Outcome cancelled() {
    return progress != null && isCurrent(progress.run())
        ? new Outcome(
            JobState.CANCELLED,
            null,
            null,
            null,
            progress.slot(),
            progress.startedAt(),
            null,
            progress.preemptions(),
            List.of())
        : new Outcome(JobState.CANCELLED, null, null, null, null, null, null, 0, List.of());
  }

  void decide(History next) {
    decided = decided.with(next);
  }

  void madeDurable(JobRecord record) {
    durable = record;
  }

  void heard(PeerMessage.Progress latest) {
    progress = latest;
  }

  void tellWatchers() {
    if (watchers != null) {
      List.copyOf(watchers).forEach(Runnable::run);
    }
  }
}
