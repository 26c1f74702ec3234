package dev.edgewise.loadtests.colocation;

import dev.edgewise.learning.colocation.Usage;
import dev.edgewise.tables.input.BadInputException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.stream.IntStream;

/**
 * Equal nodes that work off a batch of jobs, all of which wait from the start. No slot idles while
 * one does.
 */
public record ColocationCluster(int nodes, int slots) {
  private static final double SAMPLE_SECONDS = 60;

  /**
   * Picks jobs by their place in the batch, and hears what the nodes read. It never sees a
   * duration.
   */
  interface Scheduler {
    int next(List<Integer> running);

    default void read(List<Integer> running, Usage usage) {}
  }

  /** Where and when one job ran. */
  public record Span(int job, int node, double start, double end) {}

  public ColocationCluster {
    if (nodes < 1 || nodes > 1_000 || slots < 1 || slots > 64) {
      throw new BadInputException("--nodes must be from 1 to 1000, and --slots from 1 to 64");
    }
  }

  /** Returns the jobs in the order in which they end. */
  List<Span> run(List<Profile> jobs, Scheduler scheduler) {
    List<Node> all = IntStream.range(0, nodes).mapToObj(index -> new Node(index, jobs)).toList();
    int started = 0;
    for (; started < Math.min(jobs.size(), nodes * slots); started++) {
      all.get(started % nodes).start(scheduler);
    }
    Queue<Node> due =
        new PriorityQueue<>(
            Comparator.<Node>comparingDouble(node -> node.nextEventAt)
                .thenComparingInt(node -> node.index));
    all.stream().filter(node -> !node.running.isEmpty()).forEach(due::add);
    List<Span> ended = new ArrayList<>();
    for (Node node = due.poll(); node != null; node = due.poll()) {
      node.advance(scheduler).ifPresent(ended::add);
      if (node.running.size() < slots && started < jobs.size()) {
        started++;
        node.start(scheduler);
      }
      if (!node.running.isEmpty()) {
        due.add(node);
      }
    }
    return ended;
  }

  private static final class Running {
    final int job;
    final double start;
    double left;
    double speed;

    Running(int job, double start, double left) {
      this.job = job;
      this.start = start;
      this.left = left;
    }
  }

  private static final class Node {
    final int index;
    final List<Profile> jobs;
    final List<Running> running = new ArrayList<>();
    Interference interference = new Interference(List.of());
    double now;
    double sampleAt = SAMPLE_SECONDS;
    double nextEventAt;

    Node(int index, List<Profile> jobs) {
      this.index = index;
      this.jobs = jobs;
    }

    void start(Scheduler scheduler) {
      int job = scheduler.next(ids());
      running.add(new Running(job, now, jobs.get(job).seconds()));
      changed();
    }

    Optional<Span> advance(Scheduler scheduler) {
      Running first = firstToEnd();
      running.forEach(job -> job.left = Math.max(0, job.left - (nextEventAt - now) * job.speed));
      now = nextEventAt;
      if (now == sampleAt) {
        scheduler.read(ids(), interference.usage());
        sampleAt += SAMPLE_SECONDS;
        plan();
        return Optional.empty();
      }
      running.remove(first);
      changed();
      return Optional.of(new Span(first.job, index, first.start, now));
    }

    private void changed() {
      interference = new Interference(running.stream().map(each -> jobs.get(each.job)).toList());
      running.forEach(each -> each.speed = interference.speedOf(jobs.get(each.job)));
      if (!running.isEmpty()) {
        plan();
      }
    }

    private void plan() {
      Running first = firstToEnd();
      nextEventAt = Math.min(sampleAt, now + first.left / first.speed);
    }

    private Running firstToEnd() {
      return Collections.min(running, Comparator.comparingDouble(job -> job.left / job.speed));
    }

    private List<Integer> ids() {
      return running.stream().map(each -> each.job).toList();
    }
  }
}
