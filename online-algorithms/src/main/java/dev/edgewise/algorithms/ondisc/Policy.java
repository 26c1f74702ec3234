package dev.edgewise.algorithms.ondisc;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** A rule for choosing a job's server, paired with the order in which each server runs its jobs. */
public enum Policy {
  /** Least added weighted response time; highest residual density first. */
  ONDISC,
  /** Least whole backlog plus the job's own time and delays; highest residual density first. */
  EARLIEST_FINISH,
  /** Least backlog; first come, first served. */
  LEAST_LOADED,
  /** Least upload plus download delay; first come, first served. */
  NEAREST,
  /** Each server in turn; first come, first served. */
  ROUND_ROBIN,
  /** OnDisc's quote, with one queue for each node, learned ranks, and waiting jobs that move. */
  ONDISC_PLUS,
  /** Least response time of the job itself; the queues of {@link #ONDISC_PLUS}, but no moves. */
  OWN_FINISH,
  /** One queue for all servers, first come, first served. */
  CENTRAL_FIFO,
  /** One queue for all servers, highest weight first. */
  CENTRAL_PRIORITY;

  /** Whether nodes can run it. A fleet has no central queue, so those exist in replay alone. */
  public boolean isLive() {
    return this != CENTRAL_FIFO && this != CENTRAL_PRIORITY;
  }

  /** Whether a server's slots share one queue. Otherwise a job is bound to its slot. */
  public boolean sharesSlots() {
    return this == ONDISC_PLUS || this == OWN_FINISH;
  }

  /** The name users type and see. */
  public String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /**
   * The policy with this label, in any letter case.
   *
   * @throws IllegalArgumentException if there is none; the message lists the valid names
   */
  public static Policy named(String name) {
    return among(List.of(values()), name);
  }

  /** Like {@link #named}, among the policies that nodes can run. */
  public static Policy live(String name) {
    return among(Arrays.stream(values()).filter(Policy::isLive).toList(), name);
  }

  private static Policy among(List<Policy> policies, String name) {
    for (Policy policy : policies) {
      if (policy.label().equalsIgnoreCase(name)) {
        return policy;
      }
    }
    String valid = policies.stream().map(Policy::label).collect(Collectors.joining(", "));
    throw new IllegalArgumentException(
        "unknown policy '%s'; choose from %s".formatted(name, valid));
  }

  public Dispatcher newDispatcher() {
    return switch (this) {
      case ONDISC, ONDISC_PLUS -> new LeastScore(Quote::cost);
      case OWN_FINISH, CENTRAL_FIFO, CENTRAL_PRIORITY -> new LeastScore(Quote::responseTime);
      case EARLIEST_FINISH ->
          new LeastScore(
              quote ->
                  Saturating.add(Saturating.add(quote.backlog(), quote.run()), roundTrip(quote)));
      case LEAST_LOADED -> new LeastScore(Quote::backlog);
      case NEAREST -> new LeastScore(Policy::roundTrip);
      case ROUND_ROBIN -> new RoundRobin();
    };
  }

  /**
   * An empty queue for a server of one slot that knows all sizes. The simple baselines ignore
   * {@code fairness}.
   */
  public <J> ServerQueue<J> newQueue(Fairness fairness) {
    return switch (this) {
      case ONDISC, ONDISC_PLUS, OWN_FINISH ->
          new ServerQueue<>(Discipline.HIGHEST_RESIDUAL_DENSITY, fairness);
      case EARLIEST_FINISH -> new ServerQueue<>(Discipline.HIGHEST_RESIDUAL_DENSITY, Fairness.NONE);
      case LEAST_LOADED, NEAREST, ROUND_ROBIN, CENTRAL_FIFO, CENTRAL_PRIORITY ->
          new ServerQueue<>(Discipline.FIRST_COME, Fairness.NONE);
    };
  }

  private static long roundTrip(Quote quote) {
    return Saturating.add(quote.upload(), quote.download());
  }
}
