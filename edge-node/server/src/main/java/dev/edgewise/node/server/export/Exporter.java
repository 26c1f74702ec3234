package dev.edgewise.node.server.export;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.node.core.peers.Peers;
import dev.edgewise.node.model.job.Queries;
import dev.edgewise.node.model.node.NodeProfile;
import dev.edgewise.node.server.service.JobListService;
import dev.edgewise.node.server.service.NodeService;
import dev.edgewise.node.support.Calls;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Gathers the latest finished jobs of every reachable home into an {@link ExportedInstance}. */
public final class Exporter {
  private static final int PAGE = 500;
  private static final long MAX_JOB_SERVER_PAIRS = 400_000;

  private final NodeService nodes;
  private final JobListService lists;
  private final Peers peers;
  private final Calls calls;
  private final Context context;
  private boolean busy;

  public Exporter(
      NodeService nodes, JobListService lists, Peers peers, Calls calls, Context context) {
    this.nodes = nodes;
    this.lists = lists;
    this.peers = peers;
    this.calls = calls;
    this.context = context;
  }

  /** Returns the instance as JSON. A null tenant means all. */
  public Future<byte[]> export(@Nullable String tenant, int limit) {
    long slots = slots();
    if (limit * slots > MAX_JOB_SERVER_PAIRS) {
      throw new EdgewiseException(
          400,
          "with %d slots, limit can be at most %d".formatted(slots, MAX_JOB_SERVER_PAIRS / slots));
    }
    if (busy) {
      throw new EdgewiseException(429, "the node makes one export at a time");
    }
    busy = true;
    InstanceBuilder builder = new InstanceBuilder(nodes.profiles());
    Set<String> unreachable = new TreeSet<>();
    return collect(
            builder,
            new JobListService.Selection(tenant, null, null, PAGE, null),
            limit,
            unreachable)
        .compose(collected -> delays())
        .compose(
            delays ->
                context.executeBlocking(
                    () -> Wire.bytes(builder.build(delays, List.copyOf(unreachable))), false))
        .andThen(done -> busy = false);
  }

  /** Returns the newest jobs that succeeded, from one page, so that the effort is bounded. */
  Future<ExportedInstance> sample(@Nullable String tenant, int limit) {
    InstanceBuilder builder = new InstanceBuilder(nodes.profiles());
    return lists
        .page(new JobListService.Selection(tenant, null, JobState.SUCCEEDED, limit, null))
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

  int slots() {
    return nodes.profiles().stream().mapToInt(NodeProfile::slots).sum();
  }

  private Future<Void> collect(
      InstanceBuilder builder,
      JobListService.Selection selection,
      int limit,
      Set<String> unreachable) {
    return lists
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
                      new JobListService.Selection(
                          selection.tenant(), null, null, PAGE, page.next()),
                      limit,
                      unreachable);
            });
  }

  private Future<Map<String, Queries.Delays>> delays() {
    return calls
        .askEach(peers.homes(), home -> new Queries.GetDelays())
        .map(
            answers ->
                answers.entrySet().stream()
                    .filter(answer -> answer.getValue().succeeded())
                    .collect(
                        Collectors.toMap(Map.Entry::getKey, answer -> answer.getValue().result())));
  }
}
