package dev.edgewise.loadtests.uplink;

import static dev.edgewise.loadtests.uplink.UplinkResult.rounded;

import dev.edgewise.learning.uplink.Cell;
import dev.edgewise.learning.uplink.Controller;
import dev.edgewise.learning.uplink.Grant;
import dev.edgewise.learning.uplink.LeasedCell;
import dev.edgewise.learning.uplink.Pico;
import dev.edgewise.learning.uplink.Radio;
import dev.edgewise.learning.uplink.Scenario;
import dev.edgewise.learning.uplink.SynchronousCell;
import dev.edgewise.learning.uplink.Tally;
import dev.edgewise.learning.uplink.UplinkPolicy;
import dev.edgewise.learning.uplink.Yardstick;
import dev.edgewise.tables.input.Progress;
import java.io.IOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.OptionalDouble;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Plays one workload under each policy, with the same arrivals, channels and drain.
 *
 * @param lease in slots; with one, every policy gets its permits as live picos do
 */
public record UplinkReplay(
    UplinkWorkload workload, long seed, @Nullable Integer lease, Progress progress) {

  public UplinkResult compare(List<UplinkPolicy> policies, boolean withBounds) {
    Scenario scenario = workload.scenario();
    Yardstick best = withBounds ? Yardstick.of(scenario).orElse(null) : null;
    BigDecimal bound =
        best == null ? null : BigDecimal.valueOf(best.lowerBound()).setScale(4, RoundingMode.FLOOR);
    return new UplinkResult(
        workload.slots(),
        workload.skipped(),
        scenario.stations().size(),
        scenario.picos().stream().mapToInt(Pico::users).sum(),
        scenario.permits(),
        lease,
        bound,
        best != null && best.isOptimum() ? bound : null,
        best == null ? Yardstick.obstacle(scenario).orElse("none was asked for") : null,
        policies.stream().map(policy -> measure(policy, best)).toList());
  }

  /** Writes a row for each slot of each pico. The costs add up to the run's. */
  public void writeSchedule(UplinkPolicy policy, Writer out) throws IOException {
    Radio radio = new Radio(workload.scenario(), seed);
    Cell cell = cell(controllers(policy));
    out.write("slot,pico,queues,backhaul,dropped,mode,user,packets,cost\n");
    for (int slot = 0; slot < workload.slots(); slot++) {
      int pico = 0;
      for (Radio.Outcome outcome : radio.play(cell)) {
        Grant grant = outcome.grant();
        out.write(
            Stream.of(
                    slot,
                    pico++,
                    outcome.report().users().stream()
                        .map(user -> Integer.toString(user.queue()))
                        .collect(Collectors.joining(" ")),
                    outcome.report().backhaul(),
                    outcome.dropped(),
                    grant.mode().label(),
                    grant.mode() == Grant.Mode.IDLE ? "" : grant.user(),
                    grant.packets(),
                    outcome.cost())
                .map(String::valueOf)
                .collect(Collectors.joining(",", "", "\n")));
      }
      progress.report("schedule", slot, workload.slots());
    }
  }

  private UplinkResult.Line measure(UplinkPolicy policy, @Nullable Yardstick best) {
    List<Controller> controllers = controllers(policy);
    Radio radio = new Radio(workload.scenario(), seed);
    Cell cell = cell(controllers);
    Tally tally = new Tally(workload.slots());
    String stage = policy.label();
    for (int slot = 0; slot < workload.slots(); slot++) {
      tally.add(radio.play(cell));
      progress.report(stage, slot, workload.slots());
    }
    BigDecimal cost = rounded(tally.meanCost());
    BigDecimal frozen =
        best == null ? null : roundedIfAny(Yardstick.frozenCost(workload.scenario(), controllers));
    return new UplinkResult.Line(
        policy.label(),
        cost,
        roundedIfAny(tally.margin()),
        ratio(cost, best),
        rounded(tally.delay()),
        rounded(tally.power()),
        rounded(tally.drops()),
        frozen,
        ratio(frozen, best),
        tally.curve().stream()
            .map(point -> new UplinkResult.Point(point.slot(), rounded(point.cost())))
            .toList());
  }

  private List<Controller> controllers(UplinkPolicy policy) {
    return workload.scenario().picos().stream().map(policy::create).toList();
  }

  private Cell cell(List<Controller> controllers) {
    int permits = workload.scenario().permits();
    return lease == null
        ? new SynchronousCell(controllers, permits)
        : new LeasedCell(controllers, permits, lease);
  }

  private static @Nullable BigDecimal ratio(@Nullable BigDecimal cost, @Nullable Yardstick best) {
    return cost == null || best == null || best.lowerBound() < 0.0001
        ? null
        : rounded(cost.doubleValue() / best.lowerBound());
  }

  private static @Nullable BigDecimal roundedIfAny(OptionalDouble value) {
    return value.isPresent() ? rounded(value.getAsDouble()) : null;
  }
}
