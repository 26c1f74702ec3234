package dev.edgewise.node.core.drain;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.client.Failover;
import dev.edgewise.node.core.home.Submissions;
import dev.edgewise.node.core.port.Reply;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Turns away clients' new jobs while a node drains for a restart. The home itself stays open, so
 * that its schedules go on firing.
 */
public final class ClientGate {
  private final String name;
  private final Submissions submissions;
  private @Nullable String closedBecause;
  private int underWay;

  ClientGate(String name, Submissions submissions) {
    this.name = name;
    this.submissions = submissions;
  }

  /** Takes the step, unless the gate is closed and one of the jobs is new. */
  public <T> void pass(String tenant, List<JobSpec> jobs, Reply<T> reply, Consumer<Reply<T>> step) {
    if (closedBecause == null) {
      underWay++;
      step.accept(reply.following(() -> underWay--));
    } else if (underWay > 0) {
      // One of them may be this very job, which a refusal would send to another node as well.
      reply.refuse(new EdgewiseException(429, name + " is finishing earlier submissions"));
    } else {
      EdgewiseException closed = new EdgewiseException(503, name + Failover.CLOSED + closedBecause);
      Reply<Boolean> each =
          reply.<Boolean>after(all -> step.accept(reply)).afterAll(jobs.size(), true);
      for (JobSpec job : jobs) {
        submissions.earlierSpec(
            tenant,
            requireNonNullElse(job.id(), ""),
            each.after(
                known -> known.ifPresentOrElse(same -> each.ok(true), () -> each.refuse(closed))));
      }
    }
  }

  /** Says why clients' new jobs are refused for now, a full queue aside. */
  public Optional<String> obstacle() {
    return submissions.obstacle().or(() -> Optional.ofNullable(closedBecause));
  }

  void close(String reason) {
    closedBecause = reason;
  }
}
