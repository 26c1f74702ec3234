package dev.edgewise.node.core.worker;

import dev.edgewise.algorithms.ondisc.Demand;
import dev.edgewise.algorithms.ondisc.QueueSummary;
import dev.edgewise.algorithms.ondisc.Quote;
import dev.edgewise.algorithms.ondisc.internal.NodeSummary;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;

/**
 * The order in which a node's jobs get its slots. {@link Slots} makes what really runs follow it.
 */
interface RunQueue {
  /** The predicate holds for the slots that the job should have, if it is bound to any. */
  void add(Attempt job, IntPredicate preferred);

  /** Hears of a job that will be added once it has its inputs, or has been chosen. */
  void expect(Attempt job);

  /** Takes a job out, if it is here. */
  void remove(Attempt job);

  /** Hears that an attempt has given back its memory and GPUs, or a gang its slots. */
  void freed();

  /** Hears that this node has learned from a job that succeeded. */
  void learnedFrom(Attempt job);

  /** Returns the jobs that should run now, all of which the allocator has room for. */
  List<Attempt> plan();

  /** Returns when the latest plan may change by itself, or {@link Long#MAX_VALUE}. */
  long nextChangeAt();

  /** Returns the slots that a job must have, or none if any will do. */
  List<Integer> boundSlots(Attempt job);

  /**
   * Returns whether the jobs that came up to some arrival still have use for these claimed slots.
   */
  boolean needs(List<Integer> slots, long arrivedBy);

  Quote quote(int slot, Demand demand);

  /** Returns one for each slot, or none if they share a queue. */
  List<QueueSummary> summaries();

  /** Returns the queue that the slots share, if they do, without gangs and GPUs. */
  Optional<NodeSummary> shared();

  /** Returns some of the jobs that would start next and may move, best first. */
  List<Attempt> nextToStart(int limit);

  /** Says what a job that is not running waits for, if the allocator has room for it. */
  String whyWaiting(Attempt job);
}
