package dev.edgewise.coordinator;

import dev.edgewise.node.Node;
import dev.edgewise.node.TestNode;
import dev.edgewise.node.config.NodeConfig;
import dev.edgewise.node.fleet.Coordination;
import dev.edgewise.node.protocol.Loop;
import dev.edgewise.node.service.Services;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Supplier;

/** A loop whose wall clock is ahead by what the test says. */
record SteppedLoop(Loop loop, Supplier<Duration> offset) implements Loop {
  /** Starts a coordinator whose cloud tiers and consolidation run on such a loop. */
  static Node startCoordinator(NodeConfig config, Supplier<Duration> offset) {
    return Node.start(
        config,
        TestNode.TOKEN,
        files -> {
          Coordinator real = new Coordinator(files, config);
          return (Coordination)
              Proxy.newProxyInstance(
                  Coordination.class.getClassLoader(),
                  new Class<?>[] {Coordination.class},
                  (proxy, method, arguments) -> {
                    if (method.getName().equals("recover")) {
                      arguments[0] = stepped((Services) arguments[0], offset);
                    }
                    try {
                      return method.invoke(real, arguments);
                    } catch (InvocationTargetException e) {
                      throw e.getCause();
                    }
                  });
        });
  }

  private static Services stepped(Services real, Supplier<Duration> offset) {
    return new Services(
        real.core(),
        new SteppedLoop(real.loop(), offset),
        real.calls(),
        real.jobs(),
        real.jobList(),
        real.nodes(),
        real.admin(),
        real.content(),
        real.gangWorkers(),
        real.models(),
        real.picos(),
        real.notebook(),
        real.logs());
  }

  @Override
  public Instant wallTime() {
    return loop.wallTime().plus(offset.get());
  }

  @Override
  public long nowMicros() {
    return loop.nowMicros();
  }

  @Override
  public void later(Runnable task) {
    loop.later(task);
  }

  @Override
  public Alarm after(long delayMicros, Runnable task) {
    return loop.after(delayMicros, task);
  }
}
