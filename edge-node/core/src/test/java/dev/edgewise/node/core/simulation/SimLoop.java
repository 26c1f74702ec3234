package dev.edgewise.node.core.simulation;

import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.core.port.BackgroundExecutor;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Reply;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/** The loop of one process. Its tasks die with it, and wait while it is frozen. */
final class SimLoop implements Loop, BackgroundExecutor {
  private static final Instant EPOCH = Instant.parse("2030-01-01T00:00:00Z");

  private final Timeline time;
  private final SimNode.Settings settings;
  private final Runnable afterEachTask;
  private final Deque<Runnable> heldUp = new ArrayDeque<>();
  private boolean alive = true;
  private boolean frozen;

  SimLoop(Timeline time, SimNode.Settings settings, Runnable afterEachTask) {
    this.time = time;
    this.settings = settings;
    this.afterEachTask = afterEachTask;
  }

  boolean isAlive() {
    return alive;
  }

  void kill() {
    alive = false;
  }

  void freeze() {
    frozen = true;
  }

  void thaw() {
    frozen = false;
    while (!heldUp.isEmpty()) {
      run(heldUp.remove());
    }
  }

  @Override
  public long nowMicros() {
    return time.now();
  }

  @Override
  public Instant wallTime() {
    return EPOCH.plus(Durations.ofMicros(time.now() + settings.clockSkewMicros));
  }

  @Override
  public int stepsPerTurn() {
    return settings.stepsPerTurn;
  }

  @Override
  public void later(Runnable task) {
    time.after(0, () -> run(task));
  }

  @Override
  public Alarm after(long delayMicros, Runnable task) {
    AtomicBoolean cancelled = new AtomicBoolean();
    time.after(
        Math.max(1, delayMicros),
        () ->
            run(
                () -> {
                  if (!cancelled.get()) {
                    task.run();
                  }
                }));
    return () -> cancelled.set(true);
  }

  void run(Runnable task) {
    if (alive && frozen) {
      heldUp.add(task);
    } else if (alive) {
      task.run();
      afterEachTask.run();
    }
  }

  @Override
  public <T> void run(Supplier<T> work, Reply<T> reply) {
    T result = work.get();
    after(2_000, () -> reply.ok(result));
  }
}
