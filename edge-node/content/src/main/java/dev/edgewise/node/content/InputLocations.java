package dev.edgewise.node.content;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.edgewise.api.JobInput;
import dev.edgewise.api.JobSpec;
import dev.edgewise.cache.store.ObjectId;
import dev.edgewise.learning.forecast.Outlook;
import dev.edgewise.node.core.peers.Peers;
import dev.edgewise.node.model.node.NodeProfile;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Where jobs' inputs are, and so how long they take to reach a worker. On the node's loop. */
final class InputLocations {
  private static final int MAKERS_REMEMBERED = 20_000;
  private static final int SAMPLES_REMEMBERED = 64;

  private final Peers peers;
  private final CacheDirectory directory;
  private final ReadThrough cache;
  private final StoredObjects objects;

  /** The worker that each output came from. It keeps its copy for as long as it has room. */
  private final Cache<ObjectId, String> makers =
      Caffeine.newBuilder().executor(Runnable::run).maximumSize(MAKERS_REMEMBERED).build();

  /** By the identity of a list of inputs, which is quoted on one node after another. */
  private final Cache<List<JobInput>, InputSample> samples =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .weakKeys()
          .maximumSize(SAMPLES_REMEMBERED)
          .build();

  InputLocations(Peers peers, CacheDirectory directory, ReadThrough cache, StoredObjects objects) {
    this.peers = peers;
    this.directory = directory;
    this.cache = cache;
    this.objects = objects;
  }

  void madeAt(ObjectId output, String worker) {
    makers.put(output, worker);
  }

  /** Forecasts how long the inputs would take to reach the worker. */
  Outlook transferMicros(String tenant, JobSpec job, String home, NodeProfile worker) {
    if (job.inputs().size() <= InputSample.MAX_PRICED) {
      return transferMicros(tenant, job.inputs(), home, worker);
    }
    InputSample sample =
        samples.get(
            job.inputs(),
            all ->
                InputSample.of(
                    all,
                    input ->
                        input.job() == null
                            ? cache.knownLength(ContentSource.of(input, tenant, home))
                            : 0));
    return transferMicros(tenant, sample.exact(), home, worker)
        .plus(transferMicros(tenant, sample.typical(), home, worker).times(sample.scale()));
  }

  private Outlook transferMicros(
      String tenant, List<JobInput> files, String home, NodeProfile worker) {
    Outlook micros = Outlook.assumed(0);
    Map<String, String> nearby = nearby(tenant, files, worker.name());
    for (JobInput input : files) {
      if (input.job() != null) {
        continue; // Nothing is known of it until it has been made.
      }
      ContentSource source =
          ContentSource.of(
                  input, tenant, nearby.getOrDefault(requireNonNullElse(input.sha256(), ""), home))
              .asReadBy(worker.origins());
      if (source instanceof ContentSource.Stored stored
          && worker.name().equals(peers.self().name())
          && objects.size(stored.object()).isPresent()) {
        continue;
      }
      micros = micros.plus(directory.transferMicros(source, cache.knownLength(source), worker));
    }
    return micros;
  }

  /** Names, by checksum, the nodes that made some of the inputs and are nearer than the home. */
  Map<String, String> nearby(String tenant, JobSpec job, String worker) {
    return nearby(tenant, job.inputs(), worker);
  }

  private Map<String, String> nearby(String tenant, List<JobInput> files, String worker) {
    if (files.isEmpty()) {
      return Map.of();
    }
    Optional<String> site = peers.profileOf(worker).map(NodeProfile::site);
    Map<String, String> byChecksum = new HashMap<>();
    uploadsOf(tenant, files)
        .forEach(
            object -> {
              String maker = makers.getIfPresent(object);
              if (maker == null) {
                return;
              }
              // Within its own site the home is as near, and is sure to have it.
              boolean nearer =
                  maker.equals(worker)
                      || (!site.equals(Optional.of(peers.self().site()))
                          && site.equals(peers.profileOf(maker).map(NodeProfile::site)));
              if (nearer && !peers.isDown(maker)) {
                byChecksum.put(object.sha256(), maker);
              }
            });
    return byChecksum;
  }

  /** Returns the inputs that are stored objects, and neither URLs nor outputs yet to be made. */
  static Stream<ObjectId> uploadsOf(String tenant, List<JobInput> files) {
    return files.stream()
        .filter(input -> input.url() == null && input.job() == null)
        .map(input -> new ObjectId(tenant, requireNonNull(input.sha256())));
  }
}
