package dev.edgewise.cli.verbs;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.Spend;
import dev.edgewise.cli.options.Flags;
import dev.edgewise.cli.options.UsageException;
import dev.edgewise.learning.advice.Configuration;
import dev.edgewise.learning.advice.MachineType;
import java.util.List;

/**
 * The configurations of a tier on which a job can be tried, and the job that tries each.
 *
 * @param nodes the numbers of machines for a gang; empty for a job that is no gang
 */
record TrialChoices(Spend.Tier tier, JobSpec template, List<Integer> nodes) {
  TrialChoices {
    if (nodes.stream().anyMatch(count -> count < 1 || count > tier.cap())) {
      throw new UsageException(
          "--nodes must be from 1 to %d, the cap of the tier %s"
              .formatted(tier.cap(), tier.name()));
    }
  }

  List<Configuration> candidates() {
    List<Spend.Type> types = tier.types().stream().filter(this::fits).toList();
    if (types.isEmpty()
        || types.stream()
            .anyMatch(type -> type.price().signum() == 0 || type.memory().bytes() == 0)) {
      throw new UsageException(
          "trials need machine types with the job's memory and cpus, each with a price above 0");
    }
    List<Integer> counts = nodes.isEmpty() ? List.of(1) : nodes.stream().sorted().toList();
    List<Configuration> candidates =
        types.stream()
            .map(
                type ->
                    MachineType.inTier(
                        tier.name(),
                        type.name(),
                        type.slots() * type.speed(),
                        type.memory().bytes(),
                        type.price().doubleValue()))
            .flatMap(machine -> counts.stream().map(count -> new Configuration(machine, count)))
            .toList();
    // A gang that is too wide is refused now, and not after other trials have been paid for.
    candidates.forEach(each -> Flags.accepted(() -> job("trial", each)));
    return candidates;
  }

  /** Its id says where it runs, so that a repeated command finds the trials that it has made. */
  JobSpec job(String search, Configuration on) {
    String type = on.machine().name();
    String id = String.join(".", search, tier.name(), type);
    JobSpec.Builder job =
        template.toBuilder().id(id).require("tier", tier.name()).require("machine", type);
    if (!nodes.isEmpty()) {
      Spend.Type machine =
          tier.types().stream().filter(each -> each.name().equals(type)).findFirst().orElseThrow();
      int cpus = cpusEach(machine);
      int workers = on.nodes() * (machine.slots() / cpus);
      job.id("%s.%dx%d".formatted(id, workers, cpus)).workers(workers).cpus(cpus);
    }
    return job.build();
  }

  String label(Configuration on) {
    return nodes.isEmpty() ? on.machine().name() : on.label();
  }

  // A gang's worker has only its slots' share of the memory.
  private boolean fits(Spend.Type type) {
    long memory = type.memory().bytes();
    return type.slots() >= template.slotsEach()
        && (template.memory() == null
            || template.memory().bytes()
                <= (nodes.isEmpty() ? memory : memory / type.slots() * cpusEach(type)));
  }

  private int cpusEach(Spend.Type type) {
    return requireNonNullElse(template.cpus(), type.slots());
  }
}
