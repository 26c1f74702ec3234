package dev.edgewise.node.support;

import io.vertx.core.Future;
import java.util.Collection;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * What several nodes answered to a query, in the order of their names. Every future is complete.
 */
public record Answers<T>(SortedMap<String, Future<T>> byNode) {
  /** Completes when every node has answered or failed to, and never fails itself. */
  public static <T> Future<Answers<T>> gather(
      Collection<String> nodes, Function<String, Future<T>> ask) {
    SortedMap<String, Future<T>> byNode = new TreeMap<>();
    nodes.forEach(node -> byNode.put(node, ask.apply(node)));
    return Future.join(List.copyOf(byNode.values())).otherwiseEmpty().map(new Answers<>(byNode));
  }

  /** Returns the answers of the nodes that gave one. */
  public Stream<T> results() {
    return resultsByNode().values().stream();
  }

  public SortedMap<String, T> resultsByNode() {
    SortedMap<String, T> results = new TreeMap<>();
    byNode.forEach(
        (node, answer) -> {
          if (answer.succeeded()) {
            results.put(node, answer.result());
          }
        });
    return results;
  }

  /** Returns why each of the other nodes gave none. */
  public SortedMap<String, Throwable> failuresByNode() {
    SortedMap<String, Throwable> failures = new TreeMap<>();
    byNode.forEach(
        (node, answer) -> {
          if (answer.failed()) {
            failures.put(node, answer.cause());
          }
        });
    return failures;
  }

  public List<String> failedNodes() {
    return List.copyOf(failuresByNode().keySet());
  }
}
