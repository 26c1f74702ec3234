package dev.edgewise.node.core.simulation;

import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.node.core.cloud.CloudTask;
import dev.edgewise.node.core.port.Driver;
import dev.edgewise.node.core.port.Driver.Listener;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.run.Assignment;
import dev.edgewise.node.model.run.ResourceUsage;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Another scheduler, such as Nomad, whose pretend tasks run on while the coordinator is down. */
final class SimScheduler {
  private static final long POLL_MICROS = 400_000;
  private static final long PLACING_MICROS = 1_000_000;

  private final SimFleet fleet;
  private final Map<String, Long> registeredAt = new HashMap<>();

  SimScheduler(SimFleet fleet) {
    this.fleet = fleet;
  }

  boolean isEmpty() {
    return registeredAt.isEmpty();
  }

  Driver<CloudTask> driverFor(String coordinator, Loop loop) {
    return new Driver<>() {
      @Override
      public Task start(CloudTask attempt, Listener listener) {
        loop.after(POLL_MICROS / 2, () -> register(attempt, coordinator));
        return new Polled(attempt, listener, coordinator, loop);
      }

      @Override
      public Map<CloudTask, Task> recover(Map<CloudTask, Listener> survivors) {
        Map<CloudTask, Task> tasks = new LinkedHashMap<>();
        survivors.forEach(
            (attempt, listener) ->
                tasks.put(attempt, new Polled(attempt, listener, coordinator, loop)));
        return tasks;
      }
    };
  }

  private void register(CloudTask attempt, String node) {
    Assignment assignment = attempt.assignment();
    registeredAt.put(attempt.id(), fleet.time.now());
    fleet.promises.started(
        new SimDriver.Start(
            assignment.spec().id(),
            assignment.attempt(),
            0,
            node,
            fleet.time.now(),
            List.of(),
            Map.of(),
            List.of()));
    attempt.registered();
  }

  private final class Polled implements Driver.Task {
    private final CloudTask attempt;
    private final Driver.Listener listener;
    private final Loop process;
    private final String signature;
    private boolean stopping;

    Polled(CloudTask attempt, Driver.Listener listener, String coordinator, Loop loop) {
      this.attempt = attempt;
      this.listener = listener;
      this.process = loop;
      this.signature = SimDriver.signature(coordinator, attempt.assignment().attempt());
      process.after(POLL_MICROS, this::poll);
    }

    @Override
    public void pause() {}

    @Override
    public void resume() {}

    @Override
    public void stop() {
      stopping = true;
    }

    @Override
    public void usage(Reply<ResourceUsage> reply) {
      process.later(() -> reply.ok(ResourceUsage.UNKNOWN));
    }

    private void poll() {
      Long since = registeredAt.get(attempt.id());
      JobSpec job = attempt.assignment().spec();
      if (stopping) {
        end(JobState.CANCELLED, null);
      } else if (since == null && attempt.isRegistered()) {
        end(JobState.LOST, "the scheduler no longer has it");
      } else if (since == null) {
        attempt.declined();
        end(JobState.CANCELLED, null);
      } else if (process.nowMicros() - since > PLACING_MICROS + SimDriver.workMicros(job)) {
        attempt.started();
        end(
            attempt.assignment().attempt() <= SimDriver.failingAttempts(job)
                ? JobState.FAILED
                : JobState.SUCCEEDED,
            signature);
      } else {
        if (process.nowMicros() - since > PLACING_MICROS) {
          attempt.started();
        }
        attempt.seen();
        process.after(POLL_MICROS, this::poll);
      }
    }

    private void end(JobState state, String reason) {
      listener.ended(new Driver.Reported(state, null, reason));
      process.after(POLL_MICROS, this::release);
    }

    private void release() {
      if (attempt.mayRelease()) {
        registeredAt.remove(attempt.id());
        attempt.released();
      } else {
        process.after(POLL_MICROS, this::release);
      }
    }
  }
}
