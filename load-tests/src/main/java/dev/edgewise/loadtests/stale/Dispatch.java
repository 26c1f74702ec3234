package dev.edgewise.loadtests.stale;

import dev.edgewise.loadtests.trace.BadInputException;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** How a home chooses. Under each, servers run the highest residual density first. */
public enum Dispatch {
  /** What live nodes do. */
  ONDISC("ondisc"),
  /** The same, except that a worker takes whatever it is sent. */
  NO_DECLINES("no-declines"),
  /**
   * Believes each summary as it stands, without aging it or adding its own dispatches. Ties go at
   * random.
   */
  CHEAPEST_QUOTE("cheapest-quote"),
  /** Any server that can run the job, with equal chances. */
  RANDOM("random");

  private final String label;

  Dispatch(String label) {
    this.label = label;
  }

  public String label() {
    return label;
  }

  public static Dispatch named(String name) {
    for (Dispatch each : values()) {
      if (each.label.equalsIgnoreCase(name)) {
        return each;
      }
    }
    throw new BadInputException(
        "with --board-delay, --noise, --slowdown or --caution the policies are %s, not %s"
            .formatted(
                Stream.of(values()).map(Dispatch::label).collect(Collectors.joining(", ")),
                BadInputException.quote(name)));
  }
}
