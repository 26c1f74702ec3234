package dev.edgewise.algorithms.ondisc;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * A server's unfinished jobs in running order. Immutable, so looking ahead needs no copy and no
 * undo. Every operation takes expected O(log n) time.
 */
final class OrderedBacklog {
  /*
   * A persistent treap whose nodes carry their subtree's job count, work and weight. Heap ranks are
   * a hash of the arrival number, which keeps the tree balanced without a random source.
   */
  private record Node(
      Entry entry, @Nullable Node left, @Nullable Node right, int jobs, long work, long weight) {}

  /** Sums over a run of jobs. */
  record Totals(int jobs, long work, long weight) {}

  private final Discipline discipline;
  private final @Nullable Node root;
  private final long arrivals;

  OrderedBacklog(Discipline discipline) {
    this(discipline, null, 0);
  }

  private OrderedBacklog(Discipline discipline, @Nullable Node root, long arrivals) {
    this.discipline = discipline;
    this.root = root;
    this.arrivals = arrivals;
  }

  Discipline discipline() {
    return discipline;
  }

  long work() {
    return workOf(root);
  }

  long weight() {
    return weightOf(root);
  }

  /** The entry of a job that would arrive next. */
  Entry newcomer(long weight, long work) {
    return new Entry(weight, work, arrivals);
  }

  /** Throws {@link ArithmeticException} if the total work or weight would not fit a long. */
  OrderedBacklog plus(Entry entry) {
    return new OrderedBacklog(
        discipline, insert(root, entry), Math.max(arrivals, entry.arrival() + 1));
  }

  OrderedBacklog minus(Entry entry) {
    return new OrderedBacklog(discipline, delete(requireNonNull(root), entry), arrivals);
  }

  /** What is left once the server has worked for this long. */
  OrderedBacklog after(long elapsed) {
    return elapsed == 0 || root == null
        ? this
        : new OrderedBacklog(discipline, drain(root, elapsed), arrivals);
  }

  /** The job that runs first. The backlog must not be empty. */
  Entry first() {
    Node node = requireNonNull(root);
    while (node.left() != null) {
      node = node.left();
    }
    return node.entry();
  }

  /** The jobs that run before this one, which need not be in the backlog. */
  Totals ahead(Entry entry) {
    int jobs = 0;
    long work = 0;
    long weight = 0;
    Node node = root;
    while (node != null) {
      if (discipline.compare(node.entry(), entry) < 0) {
        jobs += node.jobs() - jobsOf(node.right());
        work += node.work() - workOf(node.right());
        weight += node.weight() - weightOf(node.right());
        node = node.right();
      } else {
        node = node.left();
      }
    }
    return new Totals(jobs, work, weight);
  }

  /** The quote for a job that arrives at this moment, when no other job arrives after it. */
  Quote quoteOnArrival(Demand demand, long reportedBacklog) {
    Totals ahead = ahead(newcomer(demand.weight(), demand.work()));
    long delayToOthers = Saturating.multiply(demand.work(), weight() - ahead.weight());
    return Quote.of(demand, ahead.work(), delayToOthers, reportedBacklog);
  }

  private Node insert(@Nullable Node node, Entry entry) {
    if (node == null) {
      return node(entry, null, null);
    }
    if (discipline.compare(entry, node.entry()) < 0) {
      Node left = insert(node.left(), entry);
      return rank(left) > rank(node)
          ? node(left.entry(), left.left(), node(node.entry(), left.right(), node.right()))
          : node(node.entry(), left, node.right());
    }
    Node right = insert(node.right(), entry);
    return rank(right) > rank(node)
        ? node(right.entry(), node(node.entry(), node.left(), right.left()), right.right())
        : node(node.entry(), node.left(), right);
  }

  private @Nullable Node delete(Node node, Entry entry) {
    int side = discipline.compare(entry, node.entry());
    if (side == 0) {
      return join(node.left(), node.right());
    }
    return side < 0
        ? node(node.entry(), delete(requireNonNull(node.left()), entry), node.right())
        : node(node.entry(), node.left(), delete(requireNonNull(node.right()), entry));
  }

  private static @Nullable Node join(@Nullable Node left, @Nullable Node right) {
    if (left == null || right == null) {
      return left == null ? right : left;
    }
    return rank(left) > rank(right)
        ? node(left.entry(), left.left(), join(left.right(), right))
        : node(right.entry(), join(left, right.left()), right.right());
  }

  private static @Nullable Node drain(@Nullable Node node, long work) {
    if (node == null || work >= node.work()) {
      return null;
    }
    long intoEntry = work - workOf(node.left());
    long remaining = node.entry().remaining();
    if (intoEntry < 0) {
      return node(node.entry(), drain(node.left(), work), node.right());
    }
    return intoEntry < remaining
        ? node(node.entry().withRemaining(remaining - intoEntry), null, node.right())
        : drain(node.right(), intoEntry - remaining);
  }

  private static Node node(Entry entry, @Nullable Node left, @Nullable Node right) {
    return new Node(
        entry,
        left,
        right,
        jobsOf(left) + 1 + jobsOf(right),
        Math.addExact(entry.remaining(), Math.addExact(workOf(left), workOf(right))),
        Math.addExact(entry.weight(), Math.addExact(weightOf(left), weightOf(right))));
  }

  /** The SplitMix64 finalizer. */
  private static long rank(Node node) {
    long bits = node.entry().arrival() * 0x9E3779B97F4A7C15L;
    bits = (bits ^ (bits >>> 30)) * 0xBF58476D1CE4E5B9L;
    bits = (bits ^ (bits >>> 27)) * 0x94D049BB133111EBL;
    return bits ^ (bits >>> 31);
  }

  private static int jobsOf(@Nullable Node node) {
    return node == null ? 0 : node.jobs();
  }

  private static long workOf(@Nullable Node node) {
    return node == null ? 0 : node.work();
  }

  private static long weightOf(@Nullable Node node) {
    return node == null ? 0 : node.weight();
  }
}
