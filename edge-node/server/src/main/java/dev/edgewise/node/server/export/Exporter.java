package dev.edgewise.node.server.export;

import dev.edgewise.algorithms.ondisc.Policy;
import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.JobState;
import dev.edgewise.api.NodeInfo;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.node.core.peers.Peers;
import dev.edgewise.node.model.job.JobFilter;
import dev.edgewise.node.model.job.Queries;
import dev.edgewise.node.server.service.JobListService;
import dev.edgewise.node.server.service.NodeService;
import dev.edgewise.node.support.Answers;
import dev.edgewise.node.support.Calls;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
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
  private final double fairness;
  private boolean busy;

  public Exporter(
      NodeService nodes,
      JobListService lists,
      Peers peers,
      Calls calls,
      Context context,
      double fairness) {
    this.fairness = fairness;
    this.nodes = nodes;
    this.lists = lists;
    this.peers = peers;
    this.calls = calls;
    this.context = context;
  }

  /** Returns the instance as JSON. A null tenant means all. */
  public Future<byte[]> export(@Nullable String tenant, int limit) {
    long servers = servers();
    if (limit * servers > MAX_JOB_SERVER_PAIRS) {
      throw new EdgewiseException(
          400,
          "with %d nodes, limit can be at most %d"
              .formatted(servers, MAX_JOB_SERVER_PAIRS / servers));
    }
    if (busy) {
      throw new EdgewiseException(429, "the node makes one export at a time");
    }
    busy = true;
    InstanceBuilder builder = newBuilder();
    Set<String> unreachable = new TreeSet<>();
    return collect(builder, selection(tenant, null, PAGE, null), limit, unreachable)
        .compose(collected -> delays())
        .compose(
            delays ->
                context.executeBlocking(
                    () -> Wire.bytes(builder.build(delays, List.copyOf(unreachable))), false))
        .andThen(done -> busy = false);
  }

  /** Returns the newest jobs that succeeded, from one page, so that the effort is bounded. */
  Future<ExportedInstance> sample(@Nullable String tenant, int limit) {
    InstanceBuilder builder = newBuilder();
    return lists
        .page(selection(tenant, JobState.SUCCEEDED, limit, null))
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

  private static JobListService.Selection selection(
      @Nullable String tenant, @Nullable JobState state, int limit, @Nullable String cursor) {
    return new JobListService.Selection(
        tenant, null, state, limit, cursor, JobFilter.Criteria.WITH_TASKS);
  }

  int servers() {
    return (int) nodes.profiles().stream().filter(node -> node.slots() > 0).count();
  }

  private InstanceBuilder newBuilder() {
    List<String> running =
        nodes.page(Integer.MAX_VALUE, null).items().stream().map(NodeInfo::policy).toList();
    // Nodes may differ, and a replay has one policy.
    String policy =
        Stream.of(Policy.values())
            .map(Policy::label)
            .max(Comparator.comparingInt(label -> Collections.frequency(running, label)))
            .orElseThrow();
    return new InstanceBuilder(nodes.profiles(), policy, fairness);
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
                      selection(selection.tenant(), null, PAGE, page.next()),
                      limit,
                      unreachable);
            });
  }

  private Future<Map<String, Queries.Delays>> delays() {
    return calls
        .askEach(peers.homes(), home -> new Queries.GetDelays())
        .map(Answers::resultsByNode);
  }
}
