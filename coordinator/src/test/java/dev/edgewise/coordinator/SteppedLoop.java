package dev.edgewise.coordinator;

import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.server.Coordination;
import dev.edgewise.node.server.Node;
import dev.edgewise.node.server.TestNode;
import dev.edgewise.node.server.config.NodeSettings;
import dev.edgewise.node.server.feature.Feature;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Supplier;

/** A loop whose wall clock is ahead by what the test says. */
record SteppedLoop(Loop loop, Supplier<Duration> offset) implements Loop {
  /** Starts a coordinator whose consolidation runs on such a loop. */
  static Node startCoordinator(NodeSettings config, Supplier<Duration> offset) {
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
                    if (method.getName().equals("install")) {
                      arguments[0] = stepped((Feature.Parts) arguments[0], offset);
                    }
                    try {
                      return method.invoke(real, arguments);
                    } catch (InvocationTargetException e) {
                      throw e.getCause();
                    }
                  });
        });
  }

  private static Feature.Parts stepped(Feature.Parts real, Supplier<Duration> offset) {
    return new Feature.Parts(
        new SteppedLoop(real.loop(), offset),
        real.context(),
        real.journal(),
        real.notes(),
        real.peers(),
        real.calls(),
        real.models(),
        real.fleet());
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
