package dev.edgewise.cli.replay;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.learning.forecast.Prediction;
import dev.edgewise.loadtests.stale.Conditions;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that take perfect knowledge away from a replay of jobs. */
final class KnowledgeOptions {
  @Option(
      names = "--board-delay",
      paramLabel = "D",
      description =
          "Homes see others' queues D mean job sizes late. This and the next three flags change the policies to ondisc, no-declines, cheapest-quote and random.")
  @Nullable Double boardDelay;

  @Option(
      names = "--noise",
      paramLabel = "SIGMA",
      description = "Blur each estimate by a log-normal factor of this deviation.")
  @Nullable Double noise;

  @Option(
      names = "--slowdown",
      paramLabel = "F",
      description =
          "The first server runs F times slower for a quarter of the time. Gives no bounds.")
  @Nullable Double slowdown;

  @Option(
      names = "--caution",
      paramLabel = "K",
      description = "Quotes count a run time's mean plus K deviations. Default: 1.")
  @Nullable Double caution;

  /** Is empty if none was given. */
  Optional<Conditions> conditions(long seed) {
    return Stream.of(boardDelay, noise, slowdown, caution).allMatch(Objects::isNull)
        ? Optional.empty()
        : Optional.of(
            new Conditions(
                requireNonNullElse(boardDelay, 0.0),
                requireNonNullElse(noise, 0.0),
                requireNonNullElse(slowdown, 1.0),
                requireNonNullElse(caution, Prediction.DEFAULT_CAUTION),
                seed));
  }
}
