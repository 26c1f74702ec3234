package dev.edgewise.api.internal;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.ByteSize;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Every VM or service that a host runs, and how busy each is.
 *
 * @param at when they were listed; the time of arrival if null
 */
public record HostReport(String host, @Nullable Instant at, List<Sample> vms) {
  public static final int MAX_VMS = 2_000;

  private static final int MAX_CPUS = 10_000;
  private static final ByteSize MAX_MEMORY = ByteSize.parse("65536GiB");

  /**
   * A bad utilisation passes here, since the sample still shows where the VM is.
   *
   * @param utilisation a share of its own CPUs
   */
  public record Sample(
      String name, @Nullable Double utilisation, Double cpus, ByteSize memory, boolean pinned) {
    public Sample {
      check(name != null, "each VM needs a name");
      // Names become arguments, so none may look like an option or mean something to a remote
      // shell.
      Admin.checkName("a VM's name", name);
      check(
          cpus != null && cpus > 0 && cpus <= MAX_CPUS,
          name + " needs cpus, above 0 and at most " + MAX_CPUS);
      memory = requireNonNullElse(memory, new ByteSize(0));
      check(memory.bytes() <= MAX_MEMORY.bytes(), name + " has more memory than " + MAX_MEMORY);
    }
  }

  /** How many readings were learned from, and why each of the others was not. */
  public record Receipt(int accepted, List<String> refused) {}

  public HostReport {
    check(host != null, "a report needs its host");
    Admin.checkName("host", host);
    check(vms != null, "a report needs vms; [] says that the host is empty");
    check(vms.size() <= MAX_VMS, "a report has at most " + MAX_VMS + " VMs");
    Set<String> names = new HashSet<>();
    vms.forEach(vm -> check(names.add(vm.name()), "the report lists " + vm.name() + " twice"));
  }

  private static void check(boolean holds, String complaint) {
    if (!holds) {
      throw new IllegalArgumentException(complaint);
    }
  }
}
