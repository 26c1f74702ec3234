package dev.edgewise.benchmarks;

import dev.edgewise.api.JobSpec;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** A real command that emulates work by waiting. Its size is in its environment alone. */
final class WaitingCommand {
  static final Duration TICK = Duration.ofMillis(10);
  static final String TICKS_VARIABLE = "TICKS";

  // Not sleep(1), whose time would run on while it is paused, and so cost no slot.
  static final List<String> COMMAND =
      List.of(
          "perl",
          "-e",
          """
          open my $tally, '>>', $ENV{TALLY} // '/dev/null' or die $!;
          for (1 .. $ENV{%s}) { select undef, undef, undef, %d / 1000; syswrite $tally, '.' }
          """
              .formatted(TICKS_VARIABLE, TICK.toMillis()));

  private WaitingCommand() {}

  static JobSpec.Builder job(Duration work) {
    return JobSpec.command(COMMAND).env(TICKS_VARIABLE, String.valueOf(ticks(work)));
  }

  /** The job adds a byte to the file for each tick that it has run. */
  static JobSpec.Builder job(Duration work, Path tally) {
    return job(work).env("TALLY", tally.toString());
  }

  static long ticks(Duration work) {
    return Math.max(1, work.dividedBy(TICK));
  }

  /** Draws sizes from an exponential distribution. */
  static List<Duration> unevenSizes(int count, Duration mean, int seed) {
    SplittableRandom random = new SplittableRandom(seed);
    return Stream.generate(
            () -> Duration.ofNanos(Math.round(random.nextExponential() * (double) mean.toNanos())))
        .limit(count)
        .toList();
  }
}
