package dev.edgewise.node.drivers;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.ByteSize;
import dev.edgewise.api.JobSpec;
import dev.edgewise.node.core.port.Driver;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Sees whether one attempt has gone past a limit. The kernel enforces memory, processes and the
 * size of each file; the directory as a whole has to be measured. One thread at a time calls it.
 */
final class LimitWatch implements AutoCloseable {
  static final Duration EVERY = Duration.ofMillis(50);

  /** As a shell exits when a file has reached its limit. */
  private static final int FILE_TOO_LARGE = 128 + 25;

  private static final long LEAST_NANOS_BETWEEN_WALKS = 2_000_000_000;
  private static final int WAIT_OVER_WALK = 20;
  private static final long MEBIBYTE = 1 << 20;

  private final IsolationSettings settings;
  private final JobSpec job;
  private final Path directory;
  private final RunningCommand command;

  /** How much each attempt's directory has grown, for the whole node. */
  private final Map<LimitWatch, Long> growth;

  private final File disk;
  private final long bytesAtStart;
  private long bytes;
  private long peakBytes;
  private long mostFreeSinceWalk;
  private long nextWalkNanos = System.nanoTime() + LEAST_NANOS_BETWEEN_WALKS;

  /** What was on the disk before the command started. */
  record Baseline(long directoryBytes, long freeBytes) {
    static Baseline of(Path directory) throws IOException {
      return new Baseline(
          DirectoryUse.of(directory, List.of()).bytes(), directory.toFile().getUsableSpace());
    }
  }

  LimitWatch(
      IsolationSettings settings,
      JobSpec job,
      Path directory,
      Baseline baseline,
      RunningCommand command,
      Map<LimitWatch, Long> growth) {
    this.settings = settings;
    this.job = job;
    this.directory = directory;
    this.command = command;
    this.growth = growth;
    disk = requireNonNull(directory.getParent()).toFile();
    bytesAtStart = baseline.directoryBytes();
    bytes = bytesAtStart;
    mostFreeSinceWalk = baseline.freeBytes();
    growth.put(this, 0L);
  }

  /** Says which limit a running attempt is past, if any. */
  Optional<String> breach() throws IOException {
    Optional<String> byKernel = stoppedByKernel();
    if (byKernel.isPresent()) {
      return byKernel;
    }
    long free = disk.getUsableSpace();
    mostFreeSinceWalk = Math.max(mostFreeSinceWalk, free);
    long taken = mostFreeSinceWalk - free;
    boolean isLow = free < settings.minFreeDisk().bytes() * 3 / 2;
    // A walk is costly, and the disk's free space says cheaply whether one could find anything.
    if (bytes + taken > settings.workDir().bytes()
        || (isLow && taken > 0)
        || System.nanoTime() - nextWalkNanos > 0) {
      mostFreeSinceWalk = free;
      boolean whole = walk(command.processes());
      growth.put(this, whole || bytes > bytesAtStart ? bytes - bytesAtStart : taken);
      return tooLarge();
    }
    return isLow && isLargestWriter() ? Optional.of(filledTheDisk()) : Optional.empty();
  }

  /** Says which limit an attempt went past, once its command has ended. */
  Optional<String> lastBreach(Driver.Ending ending) throws IOException {
    Optional<String> byKernel = stoppedByKernel();
    if (byKernel.isPresent()) {
      return byKernel;
    }
    walk(List.of());
    if (ending.equals(new Driver.Exited(FILE_TOO_LARGE))) {
      peakBytes = Math.max(peakBytes, settings.workDir().bytes() + 1);
    }
    growth.put(this, bytes - bytesAtStart);
    boolean failedOnFullDisk =
        !ending.equals(new Driver.Exited(0))
            && disk.getUsableSpace() < MEBIBYTE
            && isLargestWriter();
    return tooLarge().or(() -> failedOnFullDisk ? Optional.of(filledTheDisk()) : Optional.empty());
  }

  private boolean walk(List<Long> processes) throws IOException {
    long began = System.nanoTime();
    DirectoryUse use = DirectoryUse.of(directory, processes);
    long ended = System.nanoTime();
    nextWalkNanos = ended + Math.max(LEAST_NANOS_BETWEEN_WALKS, WAIT_OVER_WALK * (ended - began));
    bytes = use.bytes();
    peakBytes = Math.max(peakBytes, bytes);
    return use.whole();
  }

  // A job that has written little is not to blame for a disk that something else has filled.
  private boolean isLargestWriter() {
    long own = growth.getOrDefault(this, 0L);
    return own > Math.max(MEBIBYTE, settings.minFreeDisk().bytes() / 4)
        && growth.values().stream().allMatch(other -> other <= own);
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

  /** The kernel gives up a little before the limit when it must find many pages at once. */
  static boolean isNear(ByteSize peak, ByteSize limit) {
    return peak.bytes() > limit.bytes() / 10 * 9;
  }

  private Optional<String> tooLarge() {
    return peakBytes > settings.workDir().bytes()
        ? Optional.of(
            "it went past the limit of %s of disk for its working directory (limits.workDir); its peak was %s"
                .formatted(settings.workDir(), rounded(peakBytes)))
        : Optional.empty();
  }

  private String filledTheDisk() {
    return "it was filling the node's disk (limits.minFreeDisk); the peak of its working directory was "
        + rounded(peakBytes);
  }

  private static ByteSize rounded(long bytes) {
    long unit = bytes < 10 * MEBIBYTE ? 1_024 : MEBIBYTE;
    return new ByteSize((bytes + unit - 1) / unit * unit);
  }

  @Override
  public void close() {
    growth.remove(this);
  }
}
