package dev.edgewise.node.core.home;

import dev.edgewise.algorithms.ondisc.Demand;
import dev.edgewise.algorithms.ondisc.Quote;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.Batch;
import dev.edgewise.learning.forecast.Split;
import dev.edgewise.node.core.peers.NodeView;
import dev.edgewise.node.model.run.Sizes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.IntStream;

/** Shares out a batch among slots, by when each could start a part and how fast it would be. */
final class BatchPlan {
  /** Each part carries a copy of the job, so a large job is cut into fewer. */
  private static final long MAX_BYTES_OF_ALL_PARTS = 16 << 20;

  private record Place(String node, Split.Lane lane, double evenEnd) {}

  private final JobSpec whole;
  private final long units;
  private final long maxParts;
  private final long evenParts;
  private final List<Place> places = new ArrayList<>();

  BatchPlan(JobSpec whole, long units, List<NodeView> servers) {
    this.whole = whole;
    this.units = units;
    int slots = servers.stream().mapToInt(server -> server.profile().slots()).sum();
    this.maxParts =
        Math.max(1, Math.min(Batch.MAX_PARTS, MAX_BYTES_OF_ALL_PARTS / Sizes.of(whole)));
    this.evenParts = Math.max(1, Math.min(units, Math.min(slots, maxParts)));
  }

  /** What runs ahead of a part depends on its size, so each slot is asked about an even share. */
  void consider(NodeView server, Demand all, BiFunction<Integer, Demand, Quote> quotes) {
    Demand part =
        new Demand(all.weight(), Math.max(1, all.work() / evenParts), all.upload(), all.download());
    long memory = Sizes.declaredMemory(whole);
    IntStream.range(0, server.profile().slots())
        .mapToObj(slot -> quotes.apply(slot, part))
        .sorted(Comparator.comparingLong(Quote::responseTime))
        .limit(server.profile().slots() / whole.slotsEach())
        .limit(memory == 0 ? Long.MAX_VALUE : server.profile().memoryBytes() / memory)
        .forEach(
            quote ->
                places.add(
                    new Place(
                        server.profile().name(),
                        new Split.Lane(
                            (double) (quote.responseTime() - quote.run()),
                            (double) all.work() / (double) units),
                        (double) quote.responseTime())));
  }

  /** Returns the largest first, so that a node gives each the slot that it was sized for. */
  List<Batch.Share> shares() {
    List<Place> best =
        places.stream().sorted(Comparator.comparingDouble(Place::evenEnd)).limit(maxParts).toList();
    if (best.isEmpty()) {
      return List.of();
    }
    long[] shares = Split.of(units, best.stream().map(Place::lane).toList());
    return IntStream.range(0, shares.length)
        .filter(index -> shares[index] > 0)
        .mapToObj(index -> new Batch.Share(best.get(index).node(), shares[index]))
        .sorted(Comparator.comparingLong(Batch.Share::units).reversed())
        .toList();
  }
}
