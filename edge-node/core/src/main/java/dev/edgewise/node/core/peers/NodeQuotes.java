package dev.edgewise.node.core.peers;

import dev.edgewise.algorithms.ondisc.Demand;
import dev.edgewise.algorithms.ondisc.Quote;
import dev.edgewise.algorithms.ondisc.internal.GpuQueue;
import dev.edgewise.algorithms.ondisc.internal.JobLoad;
import dev.edgewise.algorithms.ondisc.internal.NodeSummary;
import dev.edgewise.api.JobSpec;
import dev.edgewise.node.model.node.NodeLoad;
import dev.edgewise.node.model.node.Rental;
import dev.edgewise.node.model.run.Sizes;

/** Prices a job on one node, for its home and for the node itself. */
public final class NodeQuotes {
  private NodeQuotes() {}

  /** Quotes a node whose slots share a queue, which is given as it is expected to be. */
  public static Quote shared(
      NodeView node, NodeSummary queue, JobSpec job, JobLoad load, Demand demand) {
    return completed(
        queue.quote(load.taking(demand.work()), demand.upload(), demand.download()), node, job, 0);
  }

  /** Quotes one slot as a server of its own. */
  public static Quote ofSlot(NodeView node, int slot, JobSpec job, Demand demand) {
    return completed(
        node.quote(slot, demand),
        node,
        job,
        Math.max(node.gangMicros(slot), node.pinnedMicros(slot)));
  }

  /** Adds what a queue does not show: a hold on its slot, a lack of memory or GPUs, and money. */
  private static Quote completed(Quote quote, NodeView node, JobSpec job, long heldMicros) {
    NodeLoad.MemoryUse memory = node.memory();
    long blocked =
        Sizes.declaredMemory(job) <= node.profile().memoryBytes() - memory.heldBytes()
            ? 0
            : memory.waitMicros();
    if (job.gpus() != null && node.queue().isEmpty()) {
      blocked = Math.max(blocked, new GpuQueue(node.gpuMicros()).waitFor(job.gpus()));
    }
    Rental rental = node.profile().rental();
    return new Quote(
        quote.weight(),
        quote.upload(),
        Math.max(quote.waiting() + heldMicros, blocked),
        quote.run(),
        quote.download(),
        quote.delayToOthers(),
        Math.max(quote.backlog() + heldMicros, blocked),
        rental == null ? 0 : rental.surchargeFor(quote.run() * job.slotsEach()));
  }
}
