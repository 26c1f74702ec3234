package dev.edgewise.loadtests.stale;

import dev.edgewise.loadtests.trace.Formats;
import dev.edgewise.tables.input.BadInputException;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** How a home chooses. Under each, servers run the highest residual density first. */
public enum DispatchRule {
  /** What live nodes do. */
  ONDISC,
  /** The same, except that a worker takes whatever it is sent. */
  NO_DECLINES,
  /**
   * Believes each summary as it stands, without aging it or adding its own dispatches. Ties go at
   * random.
   */
  CHEAPEST_QUOTE,
  /** Any server that can run the job, with equal chances. */
  RANDOM;

  public String label() {
    return Formats.label(this);
  }

  public static DispatchRule named(String name) {
    for (DispatchRule each : values()) {
      if (each.label().equalsIgnoreCase(name)) {
        return each;
      }
    }
    throw new BadInputException(
        "with --board-delay, --noise, --slowdown or --caution the policies are %s, not %s"
            .formatted(
                Stream.of(values()).map(DispatchRule::label).collect(Collectors.joining(", ")),
                BadInputException.quote(name)));
  }
}
