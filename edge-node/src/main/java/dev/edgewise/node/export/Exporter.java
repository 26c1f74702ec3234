package dev.edgewise.node.export;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.node.calls.Query;
import dev.edgewise.node.protocol.NodeProfile;
import dev.edgewise.node.service.JobList;
import dev.edgewise.node.service.Services;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Gathers the latest finished jobs of every reachable home into an {@link Instance}. */
public final class Exporter {
  private static final int PAGE = 500;
  private static final long MAX_JOB_SERVER_PAIRS = 400_000;

  private final Services services;
  private final Context context;
  private boolean busy;

  public Exporter(Services services, Context context) {
    this.services = services;
    this.context = context;
  }

  /** Returns the instance as JSON. A null tenant means all. */
  public Future<byte[]> export(@Nullable String tenant, int limit) {
    List<NodeProfile> nodes = services.nodes().profiles();
    long slots = nodes.stream().mapToLong(NodeProfile::slots).sum();
    if (limit * slots > MAX_JOB_SERVER_PAIRS) {
      throw new EdgewiseException(
          400,
          "with %d slots, limit can be at most %d".formatted(slots, MAX_JOB_SERVER_PAIRS / slots));
    }
    if (busy) {
      throw new EdgewiseException(429, "the node makes one export at a time");
    }
    busy = true;
    InstanceBuilder builder = new InstanceBuilder(nodes);
    Set<String> unreachable = new TreeSet<>();
    return collect(
            builder, new JobList.Selection(tenant, null, null, PAGE, null), limit, unreachable)
        .compose(collected -> delays())
        .compose(
            delays ->
                context.executeBlocking(
                    () -> Wire.bytes(builder.build(delays, List.copyOf(unreachable))), false))
        .andThen(done -> busy = false);
  }

  /** Returns the newest jobs that succeeded, from one page, so that the effort is bounded. */
  Future<Instance> sample(@Nullable String tenant, int limit) {
    InstanceBuilder builder = new InstanceBuilder(services.nodes().profiles());
    return services
        .jobList()
        .page(new JobList.Selection(tenant, null, JobState.SUCCEEDED, limit, null))
        .compose(
            page -> {
              page.items().forEach(builder::offer);
              return delays()
                  .compose(
                      delays ->
                          context.executeBlocking(
                              () -> builder.build(delays, page.unreachable()), false));
            });
  }

  private Future<Void> collect(
      InstanceBuilder builder, JobList.Selection selection, int limit, Set<String> unreachable) {
    return services
        .jobList()
        .page(selection)
        .compose(
            page -> {
              unreachable.addAll(page.unreachable());
              page.items().stream()
                  .takeWhile(job -> builder.size() < limit)
                  .forEachOrdered(builder::offer);
              return page.next() == null || builder.size() == limit
                  ? Future.succeededFuture()
                  : collect(
                      builder,
                      new JobList.Selection(selection.tenant(), null, null, PAGE, page.next()),
                      limit,
                      unreachable);
            });
  }

  private Future<Map<String, Query.Delays>> delays() {
    return services
        .calls()
        .askEach(services.admin().homes(services.core()), home -> new Query.GetDelays())
        .map(
            answers ->
                answers.entrySet().stream()
                    .filter(answer -> answer.getValue().succeeded())
                    .collect(
                        Collectors.toMap(Map.Entry::getKey, answer -> answer.getValue().result())));
  }
}
