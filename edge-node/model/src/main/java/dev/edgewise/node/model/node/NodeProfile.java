package dev.edgewise.node.model.node;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.ByteSize;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.format.ImageName;
import dev.edgewise.node.model.run.Sizes;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What stays the same while a node runs.
 *
 * @param store identifies its journal; a new one under an old name remembers none of the old runs
 * @param incarnation rises with each start
 * @param labels includes {@code node} and {@code site}
 * @param rental only for a cloud machine
 */
public record NodeProfile(
    String name,
    String site,
    String store,
    long incarnation,
    String url,
    int bridgePort,
    int slots,
    List<Integer> gpus,
    double speed,
    Map<String, String> labels,
    boolean commands,
    List<String> handlers,
    long memoryBytes,
    int cacheSlots,
    AllowList origins,
    @Nullable Rental rental,
    Protocol protocol,
    Containment containment) {
  private static final int SERIAL_BITS_PER_INCARNATION = 20;

  public NodeProfile {
    containment = requireNonNullElse(containment, Containment.NONE); // Protocol 2 has none.
  }

  /**
   * Returns where this process begins to count its calls, copies and epochs. That is above the
   * numbers of every earlier start, also after a restore, since an incarnation is about the
   * millisecond of its start.
   */
  public long firstSerial() {
    return incarnation << SERIAL_BITS_PER_INCARNATION;
  }

  /** Turns a number that this process uses once into an id that no other process makes. */
  public String uniqueId(long serial) {
    return store + "-" + incarnation + "-" + serial;
  }

  /** Returns it with the protocol that its latest session began with. */
  public NodeProfile speaking(Protocol latest) {
    return latest.equals(protocol)
        ? this
        : new NodeProfile(
            name,
            site,
            store,
            incarnation,
            url,
            bridgePort,
            slots,
            gpus,
            speed,
            labels,
            commands,
            handlers,
            memoryBytes,
            cacheSlots,
            origins,
            rental,
            latest,
            containment);
  }

  /** Returns what it offers to gangs: its GPUs, or else its slots. The k-th goes with slot k. */
  public List<Integer> devices() {
    return gpus.isEmpty() ? IntStream.range(0, slots).boxed().toList() : gpus;
  }

  /** Returns whether an image is in its stock, or it may pull it. */
  public boolean canGet(ImageName image, ImageStock stock) {
    return containment.mayPull(image) || stock.bytesOf(image).isPresent();
  }

  /** Says why this node could never run the job, if so. */
  public Optional<String> objection(JobSpec job) {
    return job.workers() == null || isSingleGpuWorker(job)
        ? basicObjection(job)
        : gangObjection(job);
  }

  /** Returns whether the job is one worker with GPUs and no priority, which needs only one node. */
  public static boolean isSingleGpuWorker(JobSpec job) {
    return job.worldSize() == 1 && job.gpus() != null && job.priority() == null;
  }

  /** Says why a gang controller could never put one of the gang's workers here, if so. */
  public Optional<String> gangObjection(JobSpec gang) {
    return basicObjection(gang).or(() -> shareObjection(gang));
  }

  /** Returns how many of the gang's workers it could run at once. */
  public int roomFor(JobSpec gang) {
    return gangObjection(gang).isEmpty() ? devices().size() / gang.devicesEach() : 0;
  }

  // With no more than their devices' share, any gangs that are placed here fit together.
  private Optional<String> shareObjection(JobSpec gang) {
    int devices = devices().size();
    if (devices < gang.devicesEach()) {
      return Optional.of("has too few GPUs: a worker without gpus takes one for each of its cpus");
    }
    if (Sizes.declaredMemory(gang) > memoryBytes / devices * gang.devicesEach()) {
      return Optional.of(
          "has only " + new ByteSize(memoryBytes / devices) + " of memory for each device");
    }
    int share = slots * gang.devicesEach() / devices;
    return gang.slotsEach() > share
        ? Optional.of(
            "has only %d of its slots for a worker with %d of its GPUs"
                .formatted(share, gang.devicesEach()))
        : Optional.empty();
  }

  /** Returns whether it is at the edge, or a cloud machine that this tenant pays for. */
  public boolean isOpenTo(String tenant) {
    return rental == null || rental.tenant().equals(tenant);
  }

  private Optional<String> cloudObjection(JobSpec job) {
    if (job.stay() != null) {
      return Optional.of("is in the cloud, and the job must stay at the edge");
    }
    if (job.workers() == null) {
      return Optional.empty();
    }
    if (!job.requires().containsKey(Rental.TIER_LABEL)
        || !job.requires().containsKey(Rental.TYPE_LABEL)) {
      return Optional.of("is in the cloud, where a gang must require a tier and a machine");
    }
    return protocol.capabilities().contains(Protocol.CLOUD_GANGS)
        ? Optional.empty()
        : Optional.of("needs an upgrade to run gangs in the cloud");
  }

  private Optional<String> basicObjection(JobSpec job) {
    for (Map.Entry<String, String> wanted : job.requires().entrySet()) {
      if (!wanted.getValue().equals(labels.get(wanted.getKey()))) {
        return Optional.of("lacks the label " + wanted.getKey() + "=" + wanted.getValue());
      }
    }
    Optional<String> asRented = rental == null ? Optional.empty() : cloudObjection(job);
    if (asRented.isPresent()) {
      return asRented;
    }
    if (slots == 0) {
      return Optional.of("has no slots");
    }
    if (slots < job.slotsEach()) {
      return Optional.of(slots == 1 ? "has only 1 slot" : "has only " + slots + " slots");
    }
    if ((job.handler() == null || job.function() != null) && !commands) {
      return Optional.of("runs no commands");
    }
    if (job.handler() != null && job.function() == null && !handlers.contains(job.handler())) {
      return Optional.of("has no handler " + job.handler());
    }
    if (Sizes.declaredMemory(job) > memoryBytes) {
      return Optional.of("has only " + new ByteSize(memoryBytes) + " of memory");
    }
    if (job.gpus() != null && gpus.size() < job.gpus()) {
      return Optional.of(gpus.isEmpty() ? "has no GPUs" : "has too few GPUs");
    }
    return origins
        .firstRefused(job)
        .map(url -> "may not read " + url + " (cache.origins)")
        .or(() -> protocol.objection(job))
        .or(() -> containment.objection(job));
  }
}
