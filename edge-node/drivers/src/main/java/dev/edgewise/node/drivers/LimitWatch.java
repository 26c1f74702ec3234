package dev.edgewise.node.drivers;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.ByteSize;
import dev.edgewise.api.JobSpec;
import dev.edgewise.node.core.port.Driver;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Sees whether one attempt has gone past a limit. The kernel enforces memory, processes and the
 * size of each file; the directory as a whole has to be measured. One thread at a time asks it.
 */
final class LimitWatch implements FreeDiskGuard.Writer {
  static final Duration CHECK_INTERVAL = Duration.ofMillis(50);

  private static final long LEAST_NANOS_BETWEEN_WALKS = 2_000_000_000;
  private static final int PAUSE_PER_WALK_TIME = 20;
  private static final long MEBIBYTE = 1 << 20;

  private final IsolationSettings settings;
  private final JobSpec job;
  private final Path directory;
  private final RunningCommand command;

  private final FreeDiskGuard freeDisk;
  private final long bytesAtStart;
  private final AtomicLong peakBytes = new AtomicLong();
  private long bytes;
  private long mostFreeSinceWalk;
  private long nextWalkNanos = System.nanoTime() + LEAST_NANOS_BETWEEN_WALKS;

  /** What was on the disk before the command started. */
  record Baseline(long directoryBytes, long freeBytes) {
    static Baseline of(Path directory) throws IOException {
      return new Baseline(
          DirectoryUse.bytesOf(directory, List.of()), directory.toFile().getUsableSpace());
    }
  }

  LimitWatch(
      IsolationSettings settings,
      JobSpec job,
      Path directory,
      Baseline baseline,
      RunningCommand command,
      FreeDiskGuard freeDisk) {
    this.settings = settings;
    this.job = job;
    this.directory = directory;
    this.command = command;
    this.freeDisk = freeDisk;
    bytesAtStart = baseline.directoryBytes();
    bytes = bytesAtStart;
    mostFreeSinceWalk = baseline.freeBytes();
  }

  /** Says which limit a running attempt is past, if any. */
  Optional<String> breach() throws IOException {
    Optional<String> byKernel = stoppedByKernel();
    if (byKernel.isPresent()) {
      return byKernel;
    }
    long free = freeDisk.freeBytes();
    if (freeDisk.blames(this, free)) {
      return Optional.of(filledTheDisk());
    }
    mostFreeSinceWalk = Math.max(mostFreeSinceWalk, free);
    // A walk is costly, and the disk's free space says cheaply whether one could find anything.
    long began = System.nanoTime();
    if (bytes + mostFreeSinceWalk - free > settings.workDir().bytes()
        || began - nextWalkNanos > 0) {
      mostFreeSinceWalk = free;
      bytes = bytesAtStart + grownBytes();
      long ended = System.nanoTime();
      nextWalkNanos =
          ended + Math.max(LEAST_NANOS_BETWEEN_WALKS, PAUSE_PER_WALK_TIME * (ended - began));
    }
    return tooLarge();
  }

  /** Says which limit an attempt went past, once its command has ended. */
  Optional<String> lastBreach(Driver.Ending ending) throws IOException {
    Optional<String> byKernel = stoppedByKernel();
    if (byKernel.isPresent()) {
      return byKernel;
    }
    grownBytes();
    Optional<String> tooLarge = tooLarge();
    return tooLarge.isEmpty()
            && !ending.equals(new Driver.Exited(0))
            && freeDisk.blames(this, freeDisk.freeBytes())
        ? Optional.of(filledTheDisk())
        : tooLarge;
  }

  @Override
  public long grownBytes() throws IOException {
    long now = DirectoryUse.bytesOf(directory, command.processes());
    peakBytes.accumulateAndGet(now, Math::max);
    return now - bytesAtStart;
  }

  private Optional<String> stoppedByKernel() {
    if (command.ranOutOfMemory(requireNonNullElse(job.memory(), settings.memory()))) {
      return Optional.of(outOfMemory());
    }
    return command.ranOutOfProcesses(settings.processes())
        ? Optional.of(
            "it went past the limit of %d processes and threads (limits.processes); its peak was %1$d"
                .formatted(settings.processes()))
        : Optional.empty();
  }

  private String outOfMemory() {
    ByteSize peak = command.usage().memory();
    ByteSize declared = job.memory();
    boolean metOwnLimit = declared != null && (peak == null || isNear(peak, declared));
    return (metOwnLimit
            ? "it went past its memory limit of " + declared
            : "it was killed when the node ran out of the %s of memory that its jobs share"
                .formatted(settings.memory()))
        + (peak == null ? "" : "; its peak was " + rounded(peak.bytes()));
  }

  /** A process that needs many pages at once is killed with its peak a little below the limit. */
  static boolean isNear(ByteSize peak, ByteSize limit) {
    return peak.bytes() > limit.bytes() / 10 * 9;
  }

  private Optional<String> tooLarge() {
    return peakBytes.get() > settings.workDir().bytes()
        ? Optional.of(
            "it went past the limit of %s of disk for its working directory (limits.workDir); its peak was %s"
                .formatted(settings.workDir(), rounded(peakBytes.get())))
        : Optional.empty();
  }

  private String filledTheDisk() {
    return "it was filling the node's disk (limits.minFreeDisk); the peak of its working directory was "
        + rounded(peakBytes.get());
  }

  private static ByteSize rounded(long bytes) {
    long unit = bytes < 10 * MEBIBYTE ? 1_024 : MEBIBYTE;
    return new ByteSize((bytes + unit - 1) / unit * unit);
  }
}
