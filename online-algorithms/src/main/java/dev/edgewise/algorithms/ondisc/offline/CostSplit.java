package dev.edgewise.algorithms.ondisc.offline;

import java.util.Collection;

/**
 * A total weighted response time, in parts that add up to it exactly. The first three are measured
 * in a replay in which the policy is told every size.
 *
 * @param running the time for which jobs ran
 * @param queueing the time for which they waited, were paused, or moved between queues
 * @param transfer upload to and download from the server that ran them
 * @param misjudgedSize the replay with what the policy knew of sizes, less that with exact sizes
 * @param overhead the observed cost, less the replay with what the policy knew
 */
public record CostSplit(
    long running, long queueing, long transfer, long misjudgedSize, long overhead) {

  public static CostSplit sum(Collection<CostSplit> splits) {
    return splits.stream().reduce(new CostSplit(0, 0, 0, 0, 0), CostSplit::plus);
  }

  public long total() {
    return running + queueing + transfer + misjudgedSize + overhead;
  }

  CostSplit plus(CostSplit other) {
    return new CostSplit(
        Math.addExact(running, other.running),
        Math.addExact(queueing, other.queueing),
        Math.addExact(transfer, other.transfer),
        Math.addExact(misjudgedSize, other.misjudgedSize),
        Math.addExact(overhead, other.overhead));
  }
}
