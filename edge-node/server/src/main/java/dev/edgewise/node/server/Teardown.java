package dev.edgewise.node.server;

import java.util.ArrayDeque;
import java.util.Deque;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The parts of a node that have been opened, to be closed in reverse order. */
final class Teardown {
  private static final Logger LOG = LoggerFactory.getLogger(Teardown.class);

  private final Deque<AutoCloseable> opened = new ArrayDeque<>();

  <T extends AutoCloseable> T keep(T part) {
    opened.push(part);
    return part;
  }

  boolean isDone() {
    return opened.isEmpty();
  }

  void run() {
    while (!opened.isEmpty()) {
      try {
        opened.pop().close();
      } catch (Exception e) {
        LOG.warn("Could not close part of the node: {}", e.toString());
      }
    }
  }
}
