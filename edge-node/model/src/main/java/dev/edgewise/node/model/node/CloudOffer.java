package dev.edgewise.node.model.node;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.edgewise.algorithms.ondisc.Quote;
import dev.edgewise.api.ByteSize;
import dev.edgewise.api.JobSpec;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The coordinator's standing offer to run jobs on one type of machine that it has yet to start.
 *
 * @param machine what such a machine would be; its name is the cloud offer's id
 * @param takesFiles whether jobs there can have inputs, outputs and secrets; if not, the whole job
 *     travels in a process's environment, which limits its size
 * @param queues false where each job gets a machine to itself
 * @param room how many more machines the tier may start
 * @param starting for each tenant, the work promised to each slot of its machines that are starting
 * @param solvent whether each tenant can pay for one more, where that differs from {@code
 *     othersSolvent}
 * @param trouble why the tier takes no jobs for now
 */
public record CloudOffer(
    NodeProfile machine,
    long startupMicros,
    long delayMicros,
    boolean takesFiles,
    boolean queues,
    int room,
    Map<String, List<Long>> starting,
    Map<String, Boolean> solvent,
    boolean othersSolvent,
    @Nullable String trouble) {
  private static final int MAX_COMMAND_BYTES = 128 << 10;

  /** The slot is an index into the tenant's starting ones, or their number for a new machine. */
  public record Choice(int slot, Quote quote) {}

  public String id() {
    return machine.name();
  }

  public Optional<String> objection(String tenant, JobSpec job) {
    if (!takesFiles && job.function() != null) {
      return Optional.of("keeps no instances of functions");
    }
    if (!takesFiles && !(job.inputs().isEmpty() && job.outputs().isEmpty())) {
      return Optional.of("takes no inputs or outputs");
    }
    if (!takesFiles && !job.secrets().isEmpty()) {
      return Optional.of("takes no secrets, since its scheduler would store and show them");
    }
    if (!takesFiles && commandBytes(job) > MAX_COMMAND_BYTES) {
      return Optional.of(
          "takes at most " + new ByteSize(MAX_COMMAND_BYTES) + " of command and env");
    }
    return machine
        .objection(job)
        .or(() -> slotsOf(tenant).isEmpty() ? whyNoNewMachine(tenant) : Optional.empty());
  }

  /**
   * Prices a job that has no objection: a turn on a machine that is starting, or a new one. It
   * takes {@code cpus} slots of that machine, from the chosen one on.
   */
  public Choice cheapest(String tenant, long weight, long workMicros, int cpus) {
    List<Long> slots = slotsOf(tenant);
    Rental rental = requireNonNull(machine.rental());
    return IntStream.range(0, slots.size() + (whyNoNewMachine(tenant).isEmpty() ? 1 : 0))
        .filter(slot -> slot == slots.size() || slot % machine.slots() + cpus <= machine.slots())
        .mapToObj(
            slot -> {
              long ahead = slots.stream().skip(slot).limit(cpus).reduce(0L, Math::max);
              long paidMicros =
                  workMicros * cpus + (slot < slots.size() ? 0 : startupMicros * machine.slots());
              return new Choice(
                  slot,
                  new Quote(
                          weight,
                          delayMicros,
                          startupMicros + ahead,
                          workMicros,
                          delayMicros,
                          0,
                          ahead)
                      .charging(rental.surchargeFor(paidMicros)));
            })
        .min(Comparator.comparingLong(choice -> choice.quote().cost()))
        .orElseThrow();
  }

  /** Returns the cloud offer as it will be once that choice is taken. */
  public CloudOffer after(String tenant, int slot, long workMicros, int cpus) {
    List<Long> slots = new ArrayList<>(slotsOf(tenant));
    boolean isNew = slot == slots.size();
    Map<String, List<Long>> next = new HashMap<>(starting);
    if (queues) {
      slots.addAll(Collections.nCopies(isNew ? machine.slots() : 0, 0L));
      slots
          .subList(slot, Math.min(slots.size(), slot + cpus))
          .replaceAll(work -> work + workMicros);
      next.put(tenant, slots);
    }
    return new CloudOffer(
        machine,
        startupMicros,
        delayMicros,
        takesFiles,
        queues,
        room - (isNew ? 1 : 0),
        next,
        solvent,
        othersSolvent,
        trouble);
  }

  /** As Linux counts them, with one byte that ends each argument, name and value. */
  private static long commandBytes(JobSpec job) {
    return Stream.of(job.command(), job.env().keySet(), job.env().values())
        .flatMap(Collection::stream)
        .mapToLong(word -> word.getBytes(UTF_8).length + 1L)
        .sum();
  }

  private List<Long> slotsOf(String tenant) {
    return starting.getOrDefault(tenant, List.of());
  }

  private Optional<String> whyNoNewMachine(String tenant) {
    if (trouble != null) {
      return Optional.of(trouble);
    }
    if (room <= 0) {
      return Optional.of("is at its tier's cap");
    }
    return solvent.getOrDefault(tenant, othersSolvent)
        ? Optional.empty()
        : Optional.of("costs more than is left of today's budget for " + tenant);
  }
}
