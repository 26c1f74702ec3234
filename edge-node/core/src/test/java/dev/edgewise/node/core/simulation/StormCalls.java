package dev.edgewise.node.core.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.FunctionSpec;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.core.port.Reply;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** The functions of a {@link Storm}: versions that come and break, and calls of every kind. */
final class StormCalls {
  private static final long SECOND = 1_000_000;

  /**
   * What a worker may misjudge of its home's clock: one trip, and the doubt about the round trip.
   */
  private static final long LATE_MICROS = SECOND / 2;

  private final SimFleet fleet;
  private final Random random;
  private final List<SimNode> nodes;
  private final Map<String, Long> latestStarts = new HashMap<>();
  private final List<JobSpec> calls = new ArrayList<>();

  StormCalls(SimFleet fleet, Random random, List<SimNode> nodes) {
    this.fleet = fleet;
    this.random = random;
    this.nodes = nodes;
  }

  void plan(long lengthMicros) {
    boolean brief = random.nextBoolean();
    List<String> names = List.of("plain", "large", "gpu");
    for (String name : names) {
      long memory = 300L + random.nextInt(500);
      for (int version = random.nextInt(4); version >= 0; version--) {
        SimInstances.Draft draft = new SimInstances.Draft();
        draft.start = Durations.ofMicros(random.nextLong(2 * SECOND));
        draft.brokenOn =
            version > 0 && random.nextBoolean() ? random.nextBoolean() ? ".*" : anyNode().name : "";
        draft.memory = name.equals("large") ? memory : null;
        draft.measuredBytes = random.nextInt(300);
        draft.gpus = name.equals("gpu") ? 1 : null;
        draft.minimum = random.nextInt(3);
        draft.inputs = random.nextBoolean() ? List.of(SimJobFiles.INPUT) : List.of();
        fleet.time.after(
            version == 0 ? SECOND : random.nextLong(lengthMicros),
            () -> deploy(anyNode(), name, draft.spec()));
      }
    }
    for (int i = random.nextInt(40); i > 0; i--) {
      SimInstances.Act act =
          random.nextInt(4) > 0
              ? SimInstances.Act.ANSWER
              : List.of(SimInstances.Act.values()).get(random.nextInt(4));
      JobSpec call =
          SimInstances.call(
                  names.get(random.nextInt(3)),
                  "call-" + i,
                  Durations.ofMicros(random.nextLong(brief ? 5_000 : SECOND / 2)),
                  act)
              .retries(random.nextInt(3))
              .weight(1 + random.nextInt(10))
              .timeout(Duration.ofSeconds(2))
              .deadline(
                  random.nextInt(3) == 0 ? Duration.ofMillis(1 + random.nextInt(3_000)) : null)
              .journal(random.nextInt(3) == 0 ? false : null)
              .build();
      SimNode home = anyNode();
      calls.add(call);
      // Brief calls come in bursts, so that some wait with their starts journalled.
      long at = random.nextLong(lengthMicros);
      fleet.time.after(brief ? at - at % (lengthMicros / 4) : at, () -> submit(home, call));
      if (random.nextInt(10) == 0) {
        fleet.time.after(random.nextLong(lengthMicros), () -> home.cancel(call.id()));
      }
    }
  }

  private void deploy(SimNode node, String name, FunctionSpec spec) {
    node.loop.run(
        () -> {
          try {
            node.core.functions().deploy("default", name, spec, Reply.ignored());
          } catch (EdgewiseException refusal) {
            assertThat(refusal.status()).isIn(429, 503);
          }
        });
  }

  private void submit(SimNode home, JobSpec call) {
    home.submit(
        call,
        status -> {
          assertThat(status).isIn(202, 404, 429, 503);
          if (status == 202 && call.deadline() != null) {
            latestStarts.put(
                call.id(), fleet.time.now() + Durations.toMicros(call.deadline()) + LATE_MICROS);
          }
        });
  }

  /** Checks the calls once all is over, and returns how many attempts of them started. */
  int check() {
    for (JobSpec call : calls) {
      SimNode home = fleet.promises.homeOf(call.id());
      Job job = home == null ? null : home.job(call.id());
      // An heir, or a home that restarts, can only tell a call's age by a wall clock.
      if (job != null
          && home.stored(call.id()).history().homesBefore().isEmpty()
          && nodes.stream().allMatch(node -> node.starts == 1)
          && latestStarts.containsKey(call.id())) {
        assertThat(fleet.starts(call.id()))
            .as("starts of %s", job)
            .allMatch(start -> start.atMicros() <= latestStarts.get(call.id()));
      }
    }
    return calls.stream().mapToInt(call -> fleet.starts(call.id()).size()).sum();
  }

  private SimNode anyNode() {
    return nodes.get(random.nextInt(nodes.size()));
  }
}
